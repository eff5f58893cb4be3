"""Before a repair: frees only the faulty part, and starts a faulty head from the sheet's own."""

import numpy as np
from PIL import Image

from panelwright.tools.bench import Bench
from panelwright.tools.diffusion.edit_work import BEYOND, Work
from panelwright.tools.requests import Mending
from panelwright.tools.vision import masks, references
from panelwright.tools.vision.align import Figure, Pose, align, around, carried
from panelwright.tools.vision.colours import distances
from panelwright.tools.vision.masks import Mask

FITS = 0.5
SETTLING = 0.25
"""The share of the schedule that blends a graft in."""


def _grafted(work: Work, sheet: Figure, head: Pose, region: Mask, lines: bool, paper: str) -> tuple[Image.Image, Mask]:
    """Takes over what plainly differs. Unless that is the whole face, the mouth stays, and with it the mood."""
    side, size = work.cell.size, work.start.size
    alone = Image.composite(sheet.picture, Image.new("RGB", sheet.picture.size, paper), masks.as_picture(sheet.mask))
    laid = carried(alone, sheet.head, head, size, paper)
    covered = masks.from_picture(carried(masks.as_picture(sheet.mask), sheet.head, head, size, "black"))
    across, down = around(head, size)
    # An arm may be raised beside the head, and must not be taken for hair.
    rigid = (
        (down < -0.2) | (np.hypot(across, down) < 1.5) | covered & (down < 1) | (np.abs(across) < 0.9) & (down < 2.2)
    )
    differs = (distances(laid, work.start) > 9) & rigid
    if differs[np.hypot(across, down) < 0.9].mean() < 0.5:
        differs &= np.hypot(across, 1.6 * (down - 0.6)) > 0.45
    thick = masks.grow(masks.shrink(differs, side / 128), side / 128)
    graft = masks.touching(thick, region) | (differs & region & (down < 0.55) & lines)
    graft |= masks.touching(differs & ~covered, graft)
    graft = masks.solid(masks.grow(graft, side / 64)) & rigid
    return Image.composite(laid, work.start, masks.feather(graft, side / 128)), graft


def confine(bench: Bench, work: Work, mending: Mending, label: str) -> None:
    if work.figure is None:
        return
    side, sheet = work.cell.size, references.figure(bench, mending.sheet, label)
    boxes = masks.union(
        (masks.from_box(f.region, work.cell.picture.size) for f in mending.faults), work.cell.picture.size
    )
    region, zones = masks.grow(work.cell.crop_mask(boxes), side / 64), {fault.zone for fault in mending.faults}
    head, fit = align(sheet, Figure(work.start, work.figure))
    if fit < FITS or "whole" in zones:
        work.parts = work.free = work.free & (masks.grow(region, BEYOND * side) | ("whole" in zones))
        return
    across, down = around(head, work.start.size)
    body = work.free & (down > 0.75) & (np.hypot(across, down) > 0.95) & ("body" in zones)
    if mending.graft and zones != {"body"}:
        lines, paper = "face" in zones or "neck" in zones, bench.profile.diffusion.paper
        work.begun, graft = _grafted(work, sheet, head, region & ~body, lines, paper)
        # Beside a body that is drawn anew, a freed graft would be drawn anew too.
        work.parts, work.free = graft | body, body if body.any() else graft
        work.strength = None if body.any() else SETTLING
    else:
        work.parts = work.free = body | work.free & masks.grow(region, BEYOND * side) & (zones != {"body"})
