"""Audit & Repair 3.1: matches a panel's figures to their sheets, and verifies every mismatch twice."""

from collections.abc import Sequence

from PIL import Image, ImageOps
from torch import Tensor

from panelwright.tools.audit import company, compare, opinions, place
from panelwright.tools.audit.figure import Sighting, Suspicion
from panelwright.tools.bench import Bench
from panelwright.tools.requests import Inspected, Inspection
from panelwright.tools.vision import masks
from panelwright.tools.vision.align import Figure
from panelwright.tools.vision.features import features
from panelwright.tools.vision.finder import finder
from panelwright.tools.vision.locate import match
from panelwright.tools.vision.memo import remembered
from panelwright.tools.vision.scale import reduced
from panelwright.values import Fault, File, Part, Zone

GLANCE = (224, 224)
FAINT = 0.8
"""A suspicion weaker than this is not worth a question."""
CERTAIN = 1.5
"""Nor is one stronger than this."""
COVERS: dict[Part, tuple[Zone, ...]] = {"hat": ("head", "face"), "glasses": ("face",), "scarf": ("neck", "body")}
FIXES = {
    "missing": "draw {name} into the panel",
    "identity": "draw {name} again in the same place",
    "action": "draw {name} again in the same place",
    "prop": "draw {name} again in the same place",
    "extra": "erase the figure in the region",
    "scene": "put the plate behind the figures",
    "gained": "redraw {name}'s {trait} in the region, as on the sheet",
    "lost": "redraw {name}'s {trait} in the region, as on the sheet",
}


def _side_by_side(bench: Bench, sheets: tuple[File, ...]) -> Tensor:
    row = Image.new("RGB", (GLANCE[0] * len(sheets), GLANCE[1]))
    for index, sheet in enumerate(sheets):
        row.paste(ImageOps.fit(bench.picture(sheet), GLANCE), (index * GLANCE[0], 0))
    return features(bench, ImageOps.pad(row, GLANCE, color="white")).whole


def _reference(bench: Bench, request: Inspection) -> Tensor:
    """The paper's R, which shows the panel's cast side by side."""
    sheets = tuple(target.sheet for target in request.cast if target.sheet) or (request.plate,)
    return remembered(bench, "casts", sheets, lambda: _side_by_side(bench, sheets))


def _verified(one: Sighting, screened: list[Suspicion], page: str) -> list[Suspicion]:
    """The paper's two checks: does the story intend it, and is it really there to be seen? Strongest first."""
    excused = {zone for part in one.target.excused for zone in COVERS.get(part, ("body", "neck"))}

    def checked(suspicions: Sequence[Suspicion]) -> list[Suspicion]:
        told = [s._replace(hidden="the story has changed it") if s.zone in excused else s for s in suspicions]
        return sorted(told, key=lambda suspicion: -suspicion.strength)

    screened, asks = checked(screened), one.bench.profile.audit.asks
    doubts = [suspicion for suspicion in screened if suspicion.strength >= FAINT and not suspicion.hidden]
    if asks == "nothing" or any(doubt.strength >= CERTAIN for doubt in doubts):
        return screened
    if asks == "comparison":
        return checked([*screened, *opinions.comparison(one, page)]) if doubts or not one.settled else screened
    return checked([opinions.closed_question(one, s) if s in doubts else s for s in screened])


def _merged(suspicions: Sequence[Suspicion]) -> list[Fault]:
    """A dress that has turned green also lacks its red. That is one finding."""
    kept: list[Suspicion] = []
    # Someone else differs in everything, and what can be named says most.
    for one in sorted(suspicions, key=lambda s: (s.fault.kind != "identity", s.fault.trait == s.zone, s.fault.kind)):
        same = (k for k in kept if k.zone in ("whole", one.zone))
        if first := next(same, None):
            wider = first.fault.but(region=first.fault.region.joined(one.fault.region))
            kept[kept.index(first)] = first._replace(fault=wider, strength=max(first.strength, one.strength))
        else:
            kept.append(one)
    return [one.fault.but(zone=one.zone, confidence=round(one.strength / (one.strength + 1), 2)) for one in kept]


def inspect_panel(bench: Bench, request: Inspection) -> Inspected:
    """Is everyone there, once, on model and doing what the page says? Is it the right place?"""
    picture, cast, settings = reduced(bench.picture(request.picture)), request.cast, bench.profile.audit
    located, spare = match(bench, picture, cast)
    frontal = settings.frontal and (not any(target.foreign for target in cast) or finder(bench).knows(picture))
    everyone = masks.union([*(one.with_held for one in located if one), *(one.mask for one in spare)], picture.size)
    faults = [company.absent(target) for target, found in zip(cast, located, strict=True) if target.sheet and not found]
    mismatch = {fault.subject or "": 1.0 for fault in faults}
    faults += company.strangers(bench, picture, cast, located, spare)
    present = [(target, found) for target, found in zip(cast, located, strict=True) if target.sheet and found]
    faults += filter(None, (company.held(bench, picture, target, found) for target, found in present))
    sightings = [
        Sighting(
            bench,
            target,
            Figure(picture, found.mask),
            everyone,
            request.dim,
            request.cropped,
            frontal and not (target.prop or target.turned or target.covered),
        )
        for target, found in present
    ]
    suspected = []
    for one, seen in zip(sightings, compare.studies(bench, [one.upright for one in sightings]), strict=True):
        bench.check()
        suspected.append(own := _verified(one, list(one.suspicions(seen)), request.page))
        strongest = max((suspicion.strength for suspicion in own if not suspicion.hidden), default=0)
        mismatch[one.target.id] = round(strongest / (strongest + 1), 4) * (strongest >= FAINT)
    suspected.append(list(filter(None, [place.suspect(bench, request, picture, everyone, frontal)])))
    faults += [fault for own in suspected for fault in _merged([s for s in own if s.strength >= 1 and not s.hidden])]
    faults += opinions.actions(bench, picture, sightings) if settings.asks == "comparison" else ()
    names = {target.id: target.name for target in cast}
    dismissed = [f"{s.fault.problem}, but {s.hidden}" for own in suspected for s in own if s.strength >= 1 and s.hidden]
    return Inspected(
        faults=tuple(f.but(fix=FIXES[f.kind].format(name=names.get(f.subject or ""), trait=f.trait)) for f in faults),
        dismissed=tuple(dict.fromkeys(dismissed)),
        mismatch=mismatch,
        likeness=round(float(features(bench, picture.resize(GLANCE)).whole @ _reference(bench, request)), 4),
    )
