"""Asks a small vision-language model whether a cut-out is what its label says."""

import transformers
from PIL import Image

from panelwright.tools.bench import Bench
from panelwright.tools.vision import masks
from panelwright.tools.vision.masks import Mask
from panelwright.tools.vision.networks import load_network, load_processor

SIDE = 256


class Namer:
    def __init__(self, name: str) -> None:
        self.model = load_network(transformers.AutoModelForImageTextToText, name)
        self.processor = load_processor(name, transformers.AutoProcessor)

    def chance(self, picture: Image.Image, question: str) -> float:
        """That the answer is yes."""
        content = [{"type": "image"}, {"type": "text", "text": f"{question} Answer yes or no."}]
        text = self.processor.apply_chat_template([{"role": "user", "content": content}], add_generation_prompt=True)
        inputs = self.processor(text=text, images=[picture], do_image_splitting=False, return_tensors="pt")
        logits = self.model(**inputs.to(self.model.device), logits_to_keep=1).logits[0, -1]
        answers = [self.processor.tokenizer.encode(word, add_special_tokens=False)[0] for word in (" Yes", " No")]
        return float(logits[answers].softmax(0)[0])


def answers_to(bench: Bench, picture: Image.Image, mask: Mask, label: str) -> float:
    """From 0 to 1. It takes seconds on a CPU, so ask about few."""
    bench.check()
    name = bench.profile.vision.namer
    cutout, _ = masks.cut_out(picture, mask, SIDE, 0.85, "white")
    return bench.models.get(name, Namer, name).chance(cutout, f"Is this a {label}?")
