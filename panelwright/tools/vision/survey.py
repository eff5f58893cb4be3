"""Takes stock of panels made elsewhere: where everyone stands, and the sheets and plates that most panels agree on."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from PIL import Image
from scipy import ndimage
from torch import Tensor

from panelwright.tools.bench import Bench
from panelwright.tools.briefs import Target
from panelwright.tools.requests import Shown, Survey, Surveyed
from panelwright.tools.vision import masks, paper
from panelwright.tools.vision.colours import lab
from panelwright.tools.vision.discover import companions, discover
from panelwright.tools.vision.likeness import palette
from panelwright.tools.vision.locate import Located, match
from panelwright.tools.vision.masks import Mask
from panelwright.tools.vision.plates import without_figures
from panelwright.tools.vision.scale import reduced, resized
from panelwright.values import Box, File

GLIMPSE = (48, 48)


@dataclass
class Sighting:
    """One view of a subject or a place. It holds no pixels, so that a long story fits in memory."""

    picture: File
    packed: bytes
    """The subject's mask, or for a place the figures', at a bit to a pixel."""
    palette: Tensor
    flaws: float
    """From 0, for a view that would make a perfect sheet, to about 1."""
    sure: bool = True
    """Whether the outline can be trusted to hold the subject and nothing else."""

    def reopen(self, bench: Bench) -> tuple[Image.Image, Mask]:
        picture = reduced(bench.picture(self.picture))
        return picture, np.asarray(Image.frombytes("1", picture.size, self.packed))


def _sighting(panel: Shown, picture: Image.Image, found: Located, others: Mask) -> Sighting:
    mask, box = found.mask, masks.bounds(found.mask)
    cutout, inside = masks.cut_out(picture, mask, GLIMPSE[0] * 2, 1, "gray")
    core = masks.shrink(inside, 1)
    left, top, right, bottom = box.pixels(picture.size)
    pieces = np.bincount(ndimage.label(inside)[0].ravel(), minlength=2)[1:]
    flaws = (
        0.6 * (min(box.left, box.top, 1 - box.right, 1 - box.bottom) < 0.005)  # cut off by the frame
        + 0.3 * (ndimage.binary_dilation(mask, iterations=3) & (others | found.with_held) & ~mask).any()
        + 0.3 * min(1, (right - left) / (bottom - top))  # lying, sitting or flung out, and not standing
        + 0.2 * max(0, 1 - 2 * (box.bottom - box.top))  # far away
        + (1 - pieces.max() / max(1, pieces.sum()))
        + 0.5 * (1 - found.score)
    )
    colours = lab(cutout)[core | ~core.any()][::3]
    return Sighting(panel.picture, Image.fromarray(mask).tobytes(), palette(colours), float(flaws), found.score > 0.6)


def _view(panel: Shown, picture: Image.Image, figures: Mask) -> Sighting:
    backdrop = ~masks.grow(resized(figures, GLIMPSE), 1)
    colours = lab(picture.resize(GLIMPSE, Image.Resampling.NEAREST))[backdrop | ~backdrop.any()]
    return Sighting(panel.picture, Image.fromarray(figures).tobytes(), palette(colours), float(figures.mean()))


def most_agreed(sightings: Sequence[Sighting]) -> Sighting:
    """The cleanest of those that are near the look of the majority."""
    palettes = torch.stack([one.palette for one in sightings])
    # A colour that only a minority has is absent from the median, however much of a figure it covers.
    usual = palettes.quantile(0.5, dim=0)
    odd = ((palettes - usual) ** 2).sum(1)
    sure = [index for index, one in enumerate(sightings) if one.sure] or list(range(len(sightings)))
    limit = max(float(odd.quantile(0.5)), float(odd[sure].min()))
    near = [index for index in sure if odd[index] <= limit + 1e-6]
    return sightings[min(near, key=lambda index: sightings[index].flaws + 3 * float(odd[index]))]


def _with_sheet(panels: Sequence[Shown], subject: str, sheet: File) -> list[Shown]:
    return [
        panel.but(cast=tuple(one.but(sheet=sheet) if one.id == subject else one for one in panel.cast))
        for panel in panels
    ]


def _absences(panels: Sequence[Shown], boxes: Sequence[dict[str, Box]], subjects: dict[str, Target]) -> Iterator[str]:
    for subject, target in subjects.items():
        named = [index for index, panel in enumerate(panels) if any(one.id == subject for one in panel.cast)]
        missed = [str(index + 1) for index in named if subject not in boxes[index]]
        if len(missed) == len(named):
            yield f"{target.name} was not found in any picture."
        elif missed:
            yield f"{target.name} was not found in {'picture' if len(missed) == 1 else 'pictures'} {', '.join(missed)}."


def survey_pictures(bench: Bench, request: Survey) -> Surveyed:
    """Finds each subject in each panel, and makes a sheet for each that has none, and a plate for each scene."""
    panels = [panel.but(cast=tuple(one.but(foreign=True) for one in panel.cast)) for panel in request.panels]
    subjects = {one.id: one for panel in panels for one in panel.cast}
    counts = Counter(one.id for panel in panels for one in panel.cast)
    unknown, notes = [subject for subject, _ in counts.most_common() if not subjects[subject].sheet], []
    for subject in unknown:
        target = subjects[subject]
        if twins := [one.name for one in companions(panels, target) if one.label == target.label]:
            notes.append(
                f"{target.name} is never seen apart from {' and '.join(twins)}, so they were taken to stand from left "
                "to right. If that is wrong, give a reference picture for one of them."
            )
        if first_sheet := discover(bench, panels, target):
            panels = _with_sheet(panels, subject, first_sheet)

    boxes: list[dict[str, Box]] = []
    sightings, views = defaultdict(list), defaultdict(list)
    for panel in panels:
        bench.check()
        picture, cast = reduced(bench.picture(panel.picture)), [one for one in panel.cast if one.sheet]
        located, strangers = match(bench, picture, cast)
        found = {target.id: one for target, one in zip(cast, located, strict=True) if one}
        everyone = [*(one.with_held for one in found.values()), *(one.mask for one in strangers)]
        figures = np.any([np.zeros(picture.size[::-1], bool), *everyone], axis=0)
        boxes.append({subject: masks.bounds(one.with_held) for subject, one in found.items()})
        views[panel.scene].append(_view(panel, picture, figures))
        # Once the story has changed someone's clothes, they no longer show the look that earlier panels are held to.
        changed = {one.id for one in cast if one.excused and one.id in sightings}
        for subject in found.keys() & set(unknown) - changed:
            sightings[subject].append(_sighting(panel, picture, found[subject], figures))

    side = bench.profile.diffusion.size
    made = {one: paper.mount(*most_agreed(sightings[one]).reopen(bench), side) for one in unknown if one in sightings}
    sheets = {subject: bench.keep_picture(sheet) for subject, sheet in made.items()}
    for scene, seen in views.items():
        bench.check()
        sheets[scene] = bench.keep_picture(without_figures(*most_agreed(seen).reopen(bench)))
    return Surveyed(boxes=tuple(boxes), sheets=sheets, notes=(*notes, *_absences(panels, boxes, subjects)))
