"""Is everyone there, once, with what they hold, and is anyone else?"""

from collections.abc import Iterator, Sequence

from PIL import Image

from panelwright.tools.bench import Bench
from panelwright.tools.briefs import Target
from panelwright.tools.vision import masks, references
from panelwright.tools.vision.finder import Found, finder
from panelwright.tools.vision.likeness import likenesses
from panelwright.tools.vision.locate import SAME_FIGURE, Located, figures
from panelwright.values import WHOLE, Fault

A_FIGURE = 0.5
"""DINO's cosine to a character's sheet that scenery and props do not reach."""
SAME_COLOURS = 0.45


def absent(target: Target) -> Fault:
    problem, region = f"{target.name} is missing", target.box or WHOLE
    return Fault(subject=target.id, kind="missing", problem=problem, expected=target.label, region=region, confidence=1)


def strangers(
    bench: Bench, picture: Image.Image, cast: Sequence[Target], located: Sequence[Located | None], spare: list[Found]
) -> Iterator[Fault]:
    """`spare` answers to the cast's own names. Where someone is missing, a figure of any kind may have their place."""
    known, there = [target for target in cast if target.sheet], [one.with_held for one in located if one]
    if not all(located) and finder(bench).knows(picture):
        taken = masks.union(there, picture.size)
        spare = [one for one in figures(bench, picture, cast) if taken[one.mask].mean() < 0.5]
    large = [one.mask for one in spare if one.mask.sum() > 0.15 * min((mask.sum() for mask in there), default=0)]
    for mask, seen in zip(large, likenesses(bench, picture, large) if known else (), strict=False):
        sheets = {target: references.likeness(bench, target.sheet or "", target.label) for target in known}
        twin = max(known, key=lambda target: sheets[target].to(seen))
        doubled = sheets[twin].to(seen) >= SAME_FIGURE and located[cast.index(twin)] is not None
        if (shape := max(float(sheet.shape @ seen.shape) for sheet in sheets.values())) >= A_FIGURE - 0.2 * (
            not all(located)
        ):
            yield Fault(
                subject=twin.id if doubled else None,
                kind="extra",
                problem=f"{twin.name} is there twice" if doubled else "someone is there who should not be",
                expected="nobody",
                seen=twin.name if doubled else "a stranger",
                region=masks.bounds(mask),
                confidence=round(shape, 2),
            )


def held(bench: Bench, picture: Image.Image, target: Target, found: Located) -> Fault | None:
    """A prop in a hand is too small to be laid over its sheet, so only its colours are compared, and only if seen."""
    if not (target.holding and target.holding_label):
        return None
    near = masks.grow(found.with_held, picture.width / 16)
    if (thing := masks.shrink(finder(bench).outline(picture, target.holding_label) & near, 1)).mean() < 0.002:
        return None
    wanted, [seen] = (
        references.likeness(bench, target.holding, target.holding_label),
        likenesses(bench, picture, [thing]),
    )
    if (alike := float(wanted.palette @ seen.palette)) >= SAME_COLOURS:
        return None
    return Fault(
        subject=target.id,
        kind="prop",
        trait=target.holding_label,
        problem=f"{target.name}'s {target.holding_label} has other colours than its sheet",
        expected="the sheet's colours",
        seen="others",
        region=masks.bounds(thing),
        confidence=round(1 - alike, 2),
    )
