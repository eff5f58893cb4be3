"""The cheap signals: everything about one figure that may be a fault, and how strongly it shows."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from PIL import Image

from panelwright.tools.audit import compare
from panelwright.tools.audit.compare import Difference, Study
from panelwright.tools.audit.overlay import Mark, Overlay
from panelwright.tools.bench import Bench
from panelwright.tools.briefs import Target
from panelwright.tools.vision import masks, references
from panelwright.tools.vision.align import Figure
from panelwright.tools.vision.colours import lab
from panelwright.tools.vision.masks import Mask
from panelwright.tools.vision.memo import remembered
from panelwright.values import Box, Fault, Part, Trait, Zone

WORN: dict[Zone, tuple[Part, ...]] = {
    "head": ("hat", "hair", "coat", "skin"),
    "face": ("glasses", "beard", "skin", "coat", "hair"),
    "neck": ("scarf", "top", "cape", "beard", "coat"),
    "body": ("top", "cape", "bottom", "scarf", "coat", "skin", "other"),
    "whole": (),
}
SAME_VIEW = 0.8
"""A head that fits its sheet this well is seen from the same side, so the two can be compared point by point."""
ENOUGH = {"colour": 0.36, "line": 0.15, "ink": 0.07, "neckline": 0.04, "outline": 0.18}
"""The area that makes each sign a finding, in squared head radii."""
MISFIT = 0.27
DARKEST = {True: 0.5, False: 0.9}
"""The share to which a colour may be dimmed, by whether the story has put the panel in another light than day."""


class Suspicion(NamedTuple):
    fault: Fault
    zone: Zone
    strength: float
    """From 1 it needs no second opinion."""
    hidden: str = ""
    """Why it is let pass."""
    shape: bool = False
    """Whether it is of lines or of the outline, which cannot be named as a colour can."""


class Model(NamedTuple):
    figure: Figure
    study: Study


def model(bench: Bench, target: Target) -> Model:
    def work() -> Model:
        figure = references.figure(bench, target.sheet or "", target.label)
        return Model(figure, compare.studies(bench, [figure])[0])

    return remembered(bench, "models", (target.sheet, target.label), work)


@dataclass(eq=False)
class Sighting:
    """One appearance, beside its sheet."""

    bench: Bench
    target: Target
    figure: Figure
    hiding: Mask
    dim: bool
    cropped: bool
    frontal: bool
    """Whether heads are always drawn from the front, so that one which does not fit its sheet is at fault."""

    @cached_property
    def sheet(self) -> Model:
        return model(self.bench, self.target)

    @cached_property
    def overlay(self) -> Overlay:
        return Overlay(self.sheet.figure, self.figure, DARKEST[self.dim], self.hiding)

    @property
    def settled(self) -> bool:
        """Whether the overlay can be trusted to show a change of shape."""
        headed = not (self.target.covered or self.target.prop)
        return headed and self.overlay.fit > (0.5 if self.frontal else SAME_VIEW)

    @cached_property
    def upright(self) -> Figure:
        return self.overlay.as_on_the_sheet(self.figure) if self.settled else self.figure

    def worn(self, zone: Zone, colour: str) -> Trait | None:
        """What the look has there in that colour."""
        traits = self.target.look.traits if self.target.look else ()
        return next((t for part in WORN[zone] for t in traits if t.part == part and t.colour == colour), None)

    def fault(self, kind: str, trait: str, problem: str, region: Box | None = None, **more: object) -> Fault:
        region = region or masks.bounds(self.figure.mask)
        known = {"subject": self.target.id, "kind": kind, "trait": trait, "problem": problem, "region": region}
        return Fault.model_validate({"confidence": 0} | known | more)

    def _recoloured(self, zone: Zone, expected: str, seen: str, region: Box | None) -> Fault:
        worn = self.worn(zone, expected)
        trait = (worn.part if worn.part == "hair" else worn.item or worn.part) if worn else zone
        seen = f"another {seen}" if seen == expected else seen
        verb = "are" if trait.endswith("s") and not trait.endswith("ss") else "is"
        problem = f"{self.target.name}'s {trait} {verb} {seen} where the sheet has {expected}"
        return self.fault("gained", trait, problem, region, expected=expected, seen=seen)

    def _marked(self, mark: Mark) -> Suspicion:
        zone: Zone = mark.where
        name, region = self.target.name, self.overlay.region(mark.mask)
        if mark.sign == "colour" or mark.solid:
            fault = self._recoloured(zone, mark.sheet_colour, mark.seen_colour, region)
        else:
            what = "outline" if mark.sign == "outline" else "lines"
            expected, seen = (f"the sheet's {what}", "less") if mark.lost else (f"the sheet's {what}", "more")
            has = "lacks something that the sheet has" if mark.lost else "has something that the sheet has not"
            kind = "lost" if mark.lost else "gained"
            fault = self.fault(kind, zone, f"{name}'s {zone} {has}", region, expected=expected, seen=seen)
        # What shows at the neck may be a whole garment.
        worn = self.worn(zone, fault.expected)
        zone = "body" if worn and worn.part in ("top", "cape") else zone
        return Suspicion(fault, zone, mark.area / ENOUGH[mark.sign], shape=fault.seen in ("less", "more"))

    def _in_panel(self, difference: Difference) -> Box | None:
        """From the centred cut-out back to the panel, unless the figure has been turned."""
        if self.upright.mask is not self.figure.mask:
            return None
        left, top, right, _ = masks.square_around(self.figure.mask, compare.FILL)
        part, side = masks.bounds(difference.mask), right - left
        edges = np.array([part.left, part.top, part.right, part.bottom]) * side + [left, top] * 2
        return masks.box_of(edges / (self.figure.picture.size * 2))

    def _colours(self, seen: Study) -> Iterator[Suspicion]:
        settings, sheet, name = self.bench.profile.audit, self.sheet.study, self.target.name
        tolerance = settings.colour_tolerance * (0.85 if self.frontal else np.clip(sheet.vividness / 55, 0.6, 1))
        ring = masks.grow(self.figure.mask, min(self.figure.picture.size) / 50) & ~self.figure.mask
        around = np.asarray(self.figure.picture)[ring][None, :: max(1, ring.sum() // 500)] / self.overlay.light
        backdrop = lab(Image.fromarray(around.clip(0, 255).astype(np.uint8)))[0] if ring.any() else None
        for lost, pair in ((False, (seen, sheet)), (True, (sheet, seen))):
            for one in compare.differences(*pair, tolerance, None if lost else backdrop):
                zone: Zone = "head" if one.high and not self.target.prop else "body"
                if lost:
                    trait = worn.item or worn.part if (worn := self.worn(zone, one.colour)) else zone
                    problem = f"{name} lacks the {one.colour} that the sheet's {trait} has"
                    fault = self.fault("lost", trait, problem, expected=one.colour, seen=one.instead)
                else:
                    fault = self._recoloured(zone, one.instead, one.colour, self._in_panel(one))
                hidden = "the colour is there, and the pose has moved it" * one.anywhere
                hidden = "the shot cuts that part off" if lost and self.cropped and not one.high else hidden
                behind = self.target.covered or (self.target.holding_label and not one.high)
                hidden = "that part is out of sight" if lost and behind else hidden
                hidden = "a prop is drawn too small to show all its parts" if lost and self.target.prop else hidden
                least = settings.smallest_fault * (1 if lost else 1.5) * (0.5 if self.frontal else 1)
                yield Suspicion(fault, zone, one.share / least, hidden)

    def _allowing_for_hair(self, one: Suspicion) -> Suspicion:
        hair = self.target.look and self.target.look.trait("hair")
        shows = hair and self.target.turned and one.zone != "body" and one.fault.seen == hair.colour
        return one._replace(hidden="more of the hair shows from this side") if shows else one

    def suspicions(self, seen: Study) -> Iterator[Suspicion]:
        likeness, settings = float(seen.features.whole @ self.sheet.study.features.whole), self.bench.profile.audit
        # Hair turned from black to fair spoils the fit too, but DINO barely notices it.
        misfit = self.frontal * min((1 - self.overlay.fit) / 0.5, (1 - likeness) / 0.17)
        unlike = max((1 - likeness) / (1 - settings.least_likeness), misfit)
        if unlike >= 1:
            problem = f"{self.target.name} does not look like the sheet"
            yield Suspicion(self.fault("identity", "", problem, expected=self.target.label), "whole", unlike)
        marked = list(map(self._marked, self.overlay.marks(settings.colour_tolerance / 2))) if self.settled else []
        marked += self._colours(seen)
        yield from map(self._allowing_for_hair, marked)
        # Another collar spoils the fit too, and is no fault of the head's.
        if self.frontal and not any(
            one.strength >= 1 and one.zone in ("neck", "body") and not one.hidden for one in marked
        ):
            problem = f"{self.target.name}'s head is not drawn as on the sheet"
            fault = self.fault("gained", "head", problem, self.overlay.region(None), expected="the sheet's head")
            yield Suspicion(fault, "head", (1 - self.overlay.fit) / MISFIT)
