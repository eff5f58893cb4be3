"""The vision-language model, which is local or on the profile's server."""

import base64
import json
from collections.abc import Callable, Sequence
from typing import Any, Protocol

import json_repair
import torch
import transformers
from PIL import Image

from panelwright.tools.bench import Bench, png
from panelwright.tools.language.ask import form
from panelwright.tools.language.question import Task
from panelwright.tools.vision import masks
from panelwright.tools.vision.masks import Mask
from panelwright.tools.vision.networks import load_network, load_processor

SIDE = 256
MOST_TOKENS = 400


class Viewer(Protocol):
    def chances(self, picture: Image.Image, questions: Sequence[str]) -> list[float]:
        """That the answer to each is yes. It is 0.5 where there was no answer."""

    def reply(
        self, pictures: Sequence[Image.Image], prompt: str, schema: dict[str, Any], check: Callable[[], None]
    ) -> Any:
        """Whatever JSON could be read in its answer, which may not fit the schema."""


class LocalViewer:
    def __init__(self, name: str) -> None:
        self.model = load_network(transformers.AutoModelForImageTextToText, name, half=True)
        self.processor = load_processor(name, transformers.AutoProcessor)

    def _text(self, pictures: int, words: str) -> str:
        content = [*[{"type": "image"}] * pictures, {"type": "text", "text": words}]
        return str(
            self.processor.apply_chat_template([{"role": "user", "content": content}], add_generation_prompt=True)
        )

    def inputs(self, pictures: Sequence[Image.Image], words: str) -> Any:
        text = self._text(len(pictures), words)
        inputs = self.processor(text=text, images=list(pictures), do_image_splitting=False, return_tensors="pt")
        return inputs.to(self.model.device, self.model.dtype)

    def yes(self, logits: torch.Tensor) -> float:
        encode = self.processor.tokenizer.encode
        words = [[encode(form, add_special_tokens=False)[0] for form in (word, f" {word}")] for word in ("Yes", "No")]
        return float(logits.float().cpu()[torch.tensor(words)].logsumexp(1).softmax(0)[0])

    def chances(self, picture: Image.Image, questions: Sequence[str]) -> list[float]:
        """The picture is read once, and each question goes on from there."""
        tokenizer, mark = self.processor.tokenizer, "QUESTION"
        inputs, ending = self.inputs([picture], mark), self._text(1, mark).partition(mark)[2]
        length = inputs.input_ids.shape[1]
        shared = length - len(tokenizer.encode(mark + ending, add_special_tokens=False))
        opening = {k: v[:, :shared] if v.shape == (1, length) else v for k, v in inputs.items()}
        cache, chances = self.model(**opening, use_cache=True, logits_to_keep=1).cache, []
        for question in questions:
            ids = tokenizer.encode(f"{question} Answer yes or no.{ending}", add_special_tokens=False)
            asked = torch.tensor([ids], device=self.model.device)
            logits = self.model(input_ids=asked, cache=cache, logits_to_keep=1).logits[0, -1]
            chances.append(self.yes(logits))
            cache.crop(-len(ids))
        return chances

    def reply(
        self, pictures: Sequence[Image.Image], prompt: str, schema: dict[str, Any], check: Callable[[], None]
    ) -> Any:
        def stop(*_: Any, **__: Any) -> bool:
            check()
            return False

        inputs = self.inputs(pictures, f"{prompt} Reply with JSON only, by this schema: {json.dumps(schema)}")
        ids = self.model.generate(**inputs, max_new_tokens=MOST_TOKENS, do_sample=False, stopping_criteria=[stop])
        return json_repair.loads(self.processor.decode(ids[0, inputs.input_ids.shape[1] :], skip_special_tokens=True))


class ServerViewer:
    def __init__(self, name: str, url: str, timeout: float) -> None:
        from panelwright.tools.language.server import ServerChat

        self._chat = ServerChat(name, url, timeout)

    def chances(self, picture: Image.Image, questions: Sequence[str]) -> list[float]:
        keys = {f"q{number}": question for number, question in enumerate(questions, 1)}
        schema = form(dict.fromkeys(keys, bool)).model_json_schema()
        said = self.reply([picture], f"Answer each with true or false: {json.dumps(keys)}", schema, lambda: None)
        answers = [said.get(key) if isinstance(said, dict) else None for key in keys]
        return [float(answer) if isinstance(answer, bool) else 0.5 for answer in answers]

    def reply(
        self, pictures: Sequence[Image.Image], prompt: str, schema: dict[str, Any], check: Callable[[], None]
    ) -> Any:
        urls = [f"data:image/png;base64,{base64.b64encode(png(picture)).decode()}" for picture in pictures]
        content = [
            *({"type": "image_url", "image_url": {"url": url}} for url in urls),
            {"type": "text", "text": prompt},
        ]
        asked: Any = {"role": "user", "content": content}
        return json_repair.loads(self._chat.reply(Task("You look closely at pictures."), [asked], schema, 0, check))


def viewer(bench: Bench) -> Viewer:
    bench.check()
    server, name = bench.profile.language, bench.profile.vision.viewer
    if server.url and server.viewer:
        return bench.models.get(server.viewer, ServerViewer, server.viewer, server.url, server.timeout)
    return bench.models.get(name, LocalViewer, name)


def answers_to(bench: Bench, picture: Image.Image, mask: Mask, label: str) -> float:
    """From 0 to 1. It takes seconds on a CPU, so ask about few."""
    return viewer(bench).chances(masks.cut_out(picture, mask, SIDE, 0.85, "white")[0], [f"Is this a {label}?"])[0]
