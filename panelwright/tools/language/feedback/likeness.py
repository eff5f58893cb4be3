"""Closeness in meaning, for wording that no cue covers. The embedder is loaded only when it is first needed."""

from collections.abc import Sequence
from dataclasses import dataclass

from panelwright.tools.bench import Bench
from panelwright.tools.language.feedback.english import table
from panelwright.tools.language.feedback.tokens import Tokens
from panelwright.tools.language.vocabulary import Embedder

_STAND_INS = {"PANEL": "this panel", "WHO": "the character"}
_LEAST, _LEAD = 0.68, 0.06


@dataclass
class Likeness:
    bench: Bench

    def cosines(self, text: str, others: Sequence[str]) -> list[float]:
        name = self.bench.profile.language.embedder
        embedder = self.bench.models.get(name, Embedder, name)
        return list((embedder.embed(tuple(others)) @ embedder.embed((text,))[0]).tolist())

    def intent(self, tokens: Tokens, about: str, least: float = _LEAST) -> str | None:
        """The class of the nearest examples in examples.toml, if it is near and no other class is nearly as near."""
        classes = {example: name for name, examples in table(about, "examples").items() for example in examples}
        text = " ".join(_STAND_INS.get(token.kind, token.text.lower()) for token in tokens)
        best: dict[str, float] = {}
        for name, cosine in zip(classes.values(), self.cosines(text, list(classes)), strict=True):
            best[name] = max(cosine, best.get(name, -1))
        first, second = sorted(best, key=lambda name: -best[name])[:2]
        return first if best[first] >= least and best[first] - best[second] >= _LEAD else None
