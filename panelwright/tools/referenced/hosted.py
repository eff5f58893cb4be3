"""The Images API as an illustrator. It has no seed, so the same request never gives the same picture."""

import base64
import hashlib
import io
import math
import os
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import openai
from openai.types import ImagesResponse
from PIL import Image, ImageOps

from panelwright.configs.safeguards import Prices
from panelwright.errors import Mistake, RunFailed
from panelwright.tools.bench import Bench, png
from panelwright.tools.servers import Client, key_variable
from panelwright.tools.vision import masks
from panelwright.tools.vision.masks import Mask

OPENAI = "https://api.openai.com/"
STEP, LONGEST, WIDEST = 16, 3840, 3
LEAST_AREA, MOST_AREA = 655_360, 8_294_400
REFERENCE = (1024, 1024)
"""Larger references would cost more."""
OUT_OF_CREDIT = ("insufficient_quota", "billing_hard_limit_reached")


def allowed_size(size: tuple[int, int]) -> tuple[int, int]:
    """The size nearest to this that the API will draw."""
    short, long = sorted(size)
    ratio = min(long / short, WIDEST)

    def with_short_side(side: int) -> tuple[int, int]:
        return side, round(side * ratio / STEP) * STEP

    sizes = map(with_short_side, range(STEP, LONGEST, STEP))
    allowed = (one for one in sizes if one[1] <= LONGEST and LEAST_AREA <= math.prod(one) <= MOST_AREA)
    best = min(allowed, key=lambda one: abs(one[0] - short))
    return best if size[0] <= size[1] else (best[1], best[0])


def key_for(url: str) -> str:
    official = f"{url}/".startswith(OPENAI)
    key = os.environ.get(key_variable(url)) or (os.environ.get("OPENAI_API_KEY") if official else "none")
    if not key:
        raise Mistake(
            f"OpenAI's Images API needs a key. Put yours in {key_variable(url)} or OPENAI_API_KEY, and resume."
        )
    return key


def _client(url: str, timeout: float, key: str) -> Client:
    # The SDK's own retries would send again a request that timed out, which may have been paid for.
    return Client(
        base_url=url,
        api_key=key,
        admin_api_key="",
        timeout=openai.Timeout(timeout, connect=10),
        max_retries=0,
        http_client=openai.DefaultHttpxClient(follow_redirects=False),
    )


def _cost(reply: ImagesResponse, prices: Prices) -> float | None:
    """None where the reply does not say. The SDK does not check a reply against its types."""
    try:
        usage: Any = reply.usage
        text = usage.input_tokens_details.text_tokens
        dollars = (
            text * prices.text_in + (usage.input_tokens - text) * prices.image_in + usage.output_tokens * prices.out
        )
        return float(dollars / 1e6) if 0 < dollars < math.inf else None
    except (AttributeError, TypeError):
        return None


def _file(name: object, picture: Image.Image) -> tuple[str, bytes, str]:
    return f"{name}.png", png(picture), "image/png"


def _small(reference: Image.Image) -> Image.Image:
    return ImageOps.contain(reference, REFERENCE) if max(reference.size) > max(REFERENCE) else reference


class HostedIllustrator:
    def __init__(self, bench: Bench) -> None:
        self._bench, self._settings, self._model = bench, bench.profile.hosted, bench.profile.diffusion.model
        url = self._settings.url
        self._client = bench.models.get(url, _client, url, self._settings.timeout, key_for(url))

    @property
    def weights_hash(self) -> str:
        return hashlib.sha256(f"{self._settings.url} {self._model}".encode()).hexdigest()

    def draw(self, prompt: str, references: Sequence[Image.Image], size: tuple[int, int], seed: int) -> Image.Image:
        return self._picture(prompt, list(map(_small, references)), None, size)

    def edit(
        self, picture: Image.Image, mask: Mask | None, prompt: str, references: Sequence[Image.Image], seed: int
    ) -> Image.Image:
        sent, stencil = picture.resize(allowed_size(picture.size), Image.Resampling.LANCZOS), None
        if mask is not None:
            stencil = Image.new("RGBA", sent.size)
            stencil.putalpha(masks.as_picture(~mask).resize(sent.size, Image.Resampling.NEAREST))
        return self._picture(prompt, [sent, *map(_small, references)], stencil, picture.size)

    def _picture(
        self, prompt: str, images: list[Image.Image], stencil: Image.Image | None, size: tuple[int, int]
    ) -> Image.Image:
        """The stencil is clear where the first image may change."""
        api = self._client.images
        asked: dict[str, Any] = {"model": self._model, "prompt": prompt, "quality": self._settings.quality, "n": 1}
        asked |= {"size": "{}x{}".format(*allowed_size(size)), "background": "opaque", "output_format": "png"}
        if images:
            asked |= {"image": [_file(*one) for one in enumerate(images, 1)], "store": False}
            asked |= {"mask": _file("mask", stencil)} if stencil else {}
        reply = self._patiently(partial(api.edit, **asked) if images else partial(api.generate, **asked))
        self._bench.cost = _cost(reply, self._settings.prices)
        try:
            [drawn] = reply.data or []
            picture = Image.open(io.BytesIO(base64.b64decode(drawn.b64_json or "")), formats=["PNG", "JPEG", "WEBP"])
            return picture.convert("RGB").resize(size, Image.Resampling.LANCZOS)
        except (AttributeError, OSError, TypeError, ValueError, Image.DecompressionBombError):
            raise self._no_picture() from None

    def _patiently(self, send: Callable[[], ImagesResponse]) -> ImagesResponse:
        """Sends again only after an answer which says that nothing was drawn, and that it is worth waiting."""
        bench, pause, deadline = self._bench, 0.5, time.monotonic() + self._settings.patience
        if bench.cost != 0:  # a call is run again when memory runs out, but only one picture is reserved for it
            raise RunFailed("Memory ran out after a picture had been paid for. Free some, then resume.")
        while True:
            bench.check()
            bench.cost = None
            try:
                return send()
            except openai.APIStatusError as error:
                if error.status_code in (408, 504):
                    raise self._silence(error) from None
                bench.cost = 0
                passing = error.status_code in (429, 500, 502, 503) and error.code not in OUT_OF_CREDIT
                due = time.monotonic() + max(0, self._client.delay_asked(error) or 0, pause)
                if not passing or error.response.headers.get("x-should-retry") == "false" or due > deadline:
                    raise self._refusal(error) from None
            except openai.APIConnectionError as error:
                raise self._silence(error) from None
            except (openai.APIError, ValueError):
                raise self._no_picture() from None
            pause = min(2 * pause, 30)
            while (left := due - time.monotonic()) > 0:
                bench.check()
                time.sleep(min(left, 0.1))

    def _silence(self, error: openai.APIError) -> RunFailed:
        if type(error.__cause__).__name__ in ("ConnectError", "ConnectTimeout"):
            self._bench.cost = 0
            return self._failure("cannot be reached", "Check your connection, then resume")
        return self._failure("did not answer", "It may have drawn the picture, which is counted as paid for. Resume")

    def _refusal(self, error: openai.APIStatusError) -> RunFailed:
        # A server may quote the key that it turns down.
        said = str(error.body.get("message", "") if isinstance(error.body, dict) else "")
        said = said.replace(self._client.api_key, "...")[:300].rstrip(". ") or "it gave no reason"
        if error.code == "moderation_blocked":
            return self._failure(
                f"refused to draw a picture, under its content rules ({said})",
                "It was not asked again. Change the words, or the picture that you gave, with: panelwright feedback",
            )
        if error.code in OUT_OF_CREDIT:
            return self._failure(f"says that your account is out of credit ({said})", "Add some, then resume")
        if error.status_code == 401:
            return self._failure("refused the key", f"Put its key in {key_variable(self._settings.url)}, then resume")
        if error.status_code == 403:
            return self._failure(f"denies you {self._model} ({said})", "Your organisation may need to be verified")
        if error.status_code == 429 or error.status_code >= 500:
            wait = f"{math.ceil(delay)} s" if 0 < (delay := self._client.delay_asked(error) or 0) < 1e9 else "a while"
            return self._failure(f"is too busy ({error.status_code}: {said})", f"Wait {wait}, then resume")
        return self._failure(f"answered {error.status_code} ({said})", f"Check that it serves {self._model}")

    def _no_picture(self) -> RunFailed:
        return self._failure("sent no picture", "Check hosted.url, which usually ends in /v1")

    def _failure(self, cause: str, cure: str) -> RunFailed:
        return RunFailed(f"The image server at {self._settings.url} {cause}. {cure}.")
