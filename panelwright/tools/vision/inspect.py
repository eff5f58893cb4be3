"""Audit & Repair 3.1: matches a panel's figures to their sheets, and verifies every mismatch twice."""

from collections.abc import Iterator

import numpy as np
from PIL import Image, ImageOps
from scipy.spatial.distance import cdist
from torch import Tensor

from panelwright.tools.bench import Bench
from panelwright.tools.briefs import Target
from panelwright.tools.requests import Inspected, Inspection
from panelwright.tools.vision import compare, masks, references
from panelwright.tools.vision.colours import colour_name, lab
from panelwright.tools.vision.compare import Difference, Study
from panelwright.tools.vision.features import features
from panelwright.tools.vision.locate import Located, match
from panelwright.tools.vision.masks import Mask
from panelwright.tools.vision.memo import remembered
from panelwright.tools.vision.scale import reduced
from panelwright.values import Box, Fault, File

WHOLE = Box(left=0, top=0, right=1, bottom=1)
INDEX_SIZE = (224, 224)
GLIMPSE = (32, 32)
ANOTHER_PLACE = 0.5
"""Another angle brings new colours into view. In another place, this share of each side's is unknown to the other."""


def _region(difference: Difference, figure: Mask) -> Box:
    """From the centred cut-out back to the panel."""
    left, top, right, _ = masks.square_around(figure, compare.FILL)
    part, (height, width), side = masks.bounds(difference.mask), figure.shape, right - left
    return Box(
        left=round(max(0, left + part.left * side) / width, 4),
        top=round(max(0, top + part.top * side) / height, 4),
        right=round(min(width, left + part.right * side) / width, 4),
        bottom=round(min(height, top + part.bottom * side) / height, 4),
    )


def _doubt(difference: Difference, lost: bool, request: Inspection) -> str | None:
    """The paper's two checks: is the difference what the story asks for, and is it really there to be seen?"""
    if lost and request.cropped and difference.where != "upper part":
        return "the shot cuts that part off"
    if difference.anywhere:
        return "the colour is there, and the pose has moved it"
    return None


def _colour_faults(
    bench: Bench, request: Inspection, target: Target, found: Located, seen: Study, sheet: Study
) -> Iterator[tuple[Fault, float, str | None]]:
    """Each mismatch, its share of the figure, and any reason to let it pass."""
    settings = bench.profile.audit
    for lost, pair in ((False, (seen, sheet)), (True, (sheet, seen))):
        for one in compare.differences(*pair, settings.colour_tolerance):
            expected, shown = (one.colour, one.instead) if lost else (one.instead, one.colour)
            lacks = f"{target.name}'s {one.where} lacks the {expected} that the sheet has"
            fault = Fault(
                subject=target.id,
                kind="lost" if lost else "gained",
                problem=lacks if lost else f"{target.name}'s {one.where} is {shown} where the sheet has {expected}",
                expected=expected,
                seen=shown,
                region=masks.bounds(found.mask) if lost else _region(one, found.mask),
                confidence=round(min(1, one.share / settings.smallest_fault / 3), 2),
            )
            yield fault, one.share, _doubt(one, lost, request)


def _repeats(fault: Fault, earlier: list[Fault]) -> bool:
    """A dress that has turned green also lacks its red, and that is one finding."""
    return fault.kind == "lost" and any(
        (one.subject, one.expected) == (fault.subject, fault.expected) for one in earlier
    )


def _scene_fault(
    bench: Bench, request: Inspection, picture: Image.Image, figures: Mask
) -> tuple[Fault, str | None] | None:
    """Whatever the camera does, the colours of the backdrop should be the plate's. Also any reason to let it pass."""
    backdrop = ~np.asarray(Image.fromarray(masks.grow(figures, max(4, min(picture.size) / 64))).resize(GLIMPSE))
    seen = lab(picture.resize(GLIMPSE))[backdrop]
    wanted = remembered(
        bench, "plates", request.plate, lambda: lab(bench.picture(request.plate).resize(GLIMPSE)).reshape(-1, 3)
    )
    apart = cdist(seen, wanted) > bench.profile.audit.scene_tolerance
    gained, lost = apart.all(1), apart.all(0)
    if gained.sum() < 0.25 * max(len(seen), 256):
        return None
    shown, expected = colour_name(seen[gained]), colour_name(wanted)
    problem = f"the place is {shown} where its plate is mostly {expected}"
    confidence = round(float(gained.mean()), 2)
    fault = Fault(
        subject=None, kind="scene", problem=problem, expected=expected, seen=shown, region=WHOLE, confidence=confidence
    )
    if request.relit:
        return fault, "the story changes the light"
    # With nobody in it, nothing says that the panel was drawn from its plate.
    free_camera = not request.cast or any(target.foreign for target in request.cast)
    if free_camera and min(gained.mean(), lost.mean()) < ANOTHER_PLACE:
        return fault, "it may be the same place from another angle"
    return fault, None


def _side_by_side(bench: Bench, sheets: tuple[File, ...]) -> Tensor:
    row = Image.new("RGB", (INDEX_SIZE[0] * len(sheets), INDEX_SIZE[1]))
    for index, sheet in enumerate(sheets):
        row.paste(ImageOps.fit(bench.picture(sheet), INDEX_SIZE), (index * INDEX_SIZE[0], 0))
    return features(bench, ImageOps.pad(row, INDEX_SIZE, color="white")).whole


def _likeness(bench: Bench, picture: Image.Image, request: Inspection) -> float:
    """The paper's DINO(I, R), where R shows the panel's cast side by side."""
    sheets = tuple(target.sheet for target in request.cast if target.sheet) or (request.plate,)
    reference = remembered(bench, "casts", sheets, lambda: _side_by_side(bench, sheets))
    return round(float(features(bench, picture.resize(INDEX_SIZE)).whole @ reference), 4)


def inspect_panel(bench: Bench, request: Inspection) -> Inspected:
    """Is everyone there, once, and on model? Is it the right place?"""
    picture, settings = reduced(bench.picture(request.picture)), bench.profile.audit
    located, strangers = match(bench, picture, request.cast)
    faults, dismissed, mismatch = [], [], {}
    for target, found in zip(request.cast, located, strict=True):
        bench.check()
        if target.sheet is None:
            continue
        if found is None:
            problem, region = f"{target.name} is missing", target.box or WHOLE
            faults.append(Fault(subject=target.id, kind="missing", problem=problem, region=region, confidence=1))
            mismatch[target.id] = 1.0
            continue
        seen, sheet = compare.study(bench, picture, found.mask), references.study(bench, target.sheet, target.label)
        mismatch[target.id] = 0.0
        if (likeness := float(seen.features.whole @ sheet.features.whole)) < settings.least_likeness:
            problem, region = f"{target.name} does not look like the sheet", masks.bounds(found.mask)
            confidence = round(min(1, 1 - likeness), 2)
            faults.append(
                Fault(subject=target.id, kind="identity", problem=problem, region=region, confidence=confidence)
            )
        for fault, share, doubt in _colour_faults(bench, request, target, found, seen, sheet):
            mismatch[target.id] = round(mismatch[target.id] + share * (doubt is None) / 2, 4)
            if share >= settings.smallest_fault and doubt:
                dismissed.append(f"{fault.problem}, but {doubt}")
            elif share >= settings.smallest_fault and not _repeats(fault, faults):
                faults.append(fault)
    faults += [
        Fault(
            subject=None, kind="extra", problem="someone is there twice", region=masks.bounds(one.mask), confidence=0.5
        )
        for one in strangers
    ]
    figures = np.any([np.zeros(picture.size[::-1], bool), *(one.with_held for one in located if one)], axis=0)
    if scene := _scene_fault(bench, request, picture, figures):
        fault, doubt = scene
        if doubt:
            dismissed.append(f"{fault.problem}, but {doubt}")
        else:
            faults.append(fault)
    likeness = _likeness(bench, picture, request)
    return Inspected(faults=tuple(faults), dismissed=tuple(dismissed), mismatch=mismatch, likeness=likeness)
