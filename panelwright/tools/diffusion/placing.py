"""Gets a panel ready for the merge: its ground, its figures cut out, and a place for each.

A panel that has a picture keeps as much of it as it can.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import reduce

from PIL import Image

from panelwright.tools.bench import Bench
from panelwright.tools.briefs import Figure, Staging
from panelwright.tools.diffusion import layout
from panelwright.tools.diffusion.branches import Branch, figure_branches, scene_branch
from panelwright.tools.diffusion.cutout import Cutout
from panelwright.tools.diffusion.erase import without
from panelwright.tools.diffusion.guides import Traced, trace
from panelwright.tools.diffusion.painter import Painter
from panelwright.tools.vision import masks
from panelwright.tools.vision.locate import present
from panelwright.tools.vision.masks import Mask
from panelwright.values import Box, File


@dataclass(eq=False)
class Scene:
    panel: Staging
    size: tuple[int, int]
    """What the model works at. The ground may be larger."""
    ground: Image.Image
    backdrop: File | None
    boxes: dict[str, Box]
    figures: list[Figure]
    """Those that are to be put on the ground, where the rest already stand."""
    cutouts: list[Cutout]
    placed: dict[str, Box]
    """Where everyone stands. In `boxes`, those who touch are one."""

    @property
    def places(self) -> list[Box]:
        return [self.boxes[figure.target.id] for figure in self.figures]


@dataclass
class _Draft:
    panel: Staging
    size: tuple[int, int]
    traced: Traced
    earlier: Image.Image | None = None
    found: dict[str, Mask] = field(default_factory=dict)
    were: dict[str, Box] = field(default_factory=dict)
    kept: set[str] = field(default_factory=set)
    cutouts: dict[str, Cutout] = field(default_factory=dict)


def _draft(bench: Bench, panel: Staging, size: tuple[int, int]) -> _Draft:
    if panel.earlier is None:
        return _Draft(panel, size, trace(bench, panel, size))
    picture, cast = bench.picture(panel.earlier.picture), panel.earlier.cast
    aspect = picture.width / picture.height
    backdrop = bench.picture(panel.earlier.behind.backdrop) if panel.earlier.behind.backdrop else None
    located = present(bench, picture, cast).items()
    found = {subject: masks.sharpened(picture, one.with_held, backdrop) for subject, one in located}
    draft = _Draft(panel, layout.working_size(aspect, bench.profile.diffusion.size), Traced(), picture, found)
    draft.were = {target.id: target.box for target in cast if target.box}
    for figure in panel.figures:
        ids = [one.target.id for one in figure.everyone]
        parts = {one: found.pop(one) for one in ids if one in found}
        boxes = [draft.were.pop(one) for one in ids if one in draft.were]
        found |= {ids[0]: masks.union(parts.values(), picture.size)} if parts else {}
        draft.were |= {ids[0]: reduce(Box.joined, boxes)} if boxes else {}
        if figure.kept and len(parts) == len(ids):
            mask = found[ids[0]]
            box, scale = masks.bounds(mask), layout.HEIGHT[panel.view.shot]
            width, height = (box.right - box.left) * aspect / scale, (box.bottom - box.top) / scale
            extent = layout.Extent(width, height, figure.floats, box.bottom > 0.985)
            draft.cutouts[figure.target.id] = Cutout(masks.lifted(picture, mask), extent, 1).with_parts(mask, parts)
    draft.kept = set(draft.cutouts)
    if backdrop:
        # Something too misshapen to be recognised may still stand there.
        draft.found = {subject: masks.from_box(box, picture.size) for subject, box in draft.were.items()} | found
    return draft


def _near_as_before(draft: _Draft) -> dict[str, Box] | None:
    """Kept figures stay, and the others go where they were or where the guide has them. None if they do not fit."""
    panel, aspect = draft.panel, draft.size[0] / draft.size[1]
    if panel.earlier.rearrange if panel.earlier else not draft.traced.boxes:
        return None
    boxes = {subject: masks.bounds(draft.found[subject]) for subject in draft.kept}
    were = draft.were if panel.earlier else draft.traced.boxes
    for figure in sorted(panel.figures, key=lambda figure: figure.target.id not in were):
        if (subject := figure.target.id) not in boxes:
            extent, was = draft.cutouts[subject].extent, were.get(subject)
            # Our own panels have a scale for each shot. Elsewhere, only the figure's own height is known.
            sized = was and (figure.target.foreign or panel.guide)
            scale = (was.bottom - was.top) / extent.height if was and sized else layout.HEIGHT[panel.view.shot]
            others = [box for other, box in (were | boxes).items() if other != subject]
            if (box := layout.squeeze_in(extent, scale, was, others, aspect)) is None:
                return None
            boxes[subject] = box
    return boxes


def _ground(bench: Bench, painter: Painter, draft: _Draft, staying: set[str]) -> tuple[Image.Image, File | None]:
    panel, ground = draft.panel, draft.earlier
    if not (ground and panel.earlier and panel.earlier.same_place):
        scene = scene_branch(bench, painter, panel, draft.size, draft.traced.scenery)
        scene = scene.resize(ground.size, Image.Resampling.LANCZOS) if ground else scene
        return scene, bench.keep_picture(scene)
    others = masks.union((draft.found[subject] for subject in staying), ground.size)
    for subject, mask in draft.found.items():
        if subject not in staying:
            ground, _ = without(bench, painter, ground, mask, others, panel.earlier.behind, panel.view.seed)
    return ground, panel.earlier.behind.backdrop


def _set(bench: Bench, painter: Painter, draft: _Draft) -> Scene:
    panel, ids = draft.panel, [figure.target.id for figure in draft.panel.figures]
    unmoved = draft.kept
    if (boxes := _near_as_before(draft)) is None:
        extents, aspect = [draft.cutouts[subject].extent for subject in ids], draft.size[0] / draft.size[1]
        row = layout.arrange(extents, panel.view.shot, aspect, panel.view.seed, panel.lean)
        boxes, unmoved = dict(zip(ids, row, strict=True)), set()
    same_place = panel.earlier and panel.earlier.same_place
    ground, backdrop = _ground(bench, painter, draft, unmoved if same_place else set())
    turned = set(ids) - unmoved if bench.profile.merge.face_inwards and not panel.guide else set()
    scene = Scene(panel, draft.size, ground, backdrop, boxes, [], [], {})
    for subject, figure in zip(ids, panel.figures, strict=True):
        cutout = draft.cutouts[subject]
        # Which way a kept figure faces can be told only from an arm that it holds out.
        known = cutout.faces or not (figure.target.turned or figure.mates)
        if subject in turned and known and not figure.target.prop:
            cutout = cutout.facing(boxes[subject], figure.heading)
        scene.placed |= cutout.boxes(boxes[subject]) if figure.mates else {subject: boxes[subject]}
        if not (same_place and subject in draft.kept):
            scene.figures.append(figure)
            scene.cutouts.append(cutout)
        elif subject not in unmoved:
            # It is in this light already, and denoising would only wear it.
            layer = cutout.layer(boxes[subject], ground.size)
            ground.paste(layer, mask=layer)
    return scene


def set_scenes(bench: Bench, painter: Painter, panels: Sequence[Staging], size: tuple[int, int]) -> list[Scene]:
    drafts = [_draft(bench, panel, size) for panel in panels]
    wanted = [(draft, f) for draft in drafts for f in draft.panel.figures if f.target.id not in draft.kept]
    branches = [Branch(f, d.panel.view.shot == "close-up", d.traced.poses.get(f.target.id)) for d, f in wanted]
    for (draft, figure), cutout in zip(wanted, figure_branches(bench, painter, branches), strict=True):
        draft.cutouts[figure.target.id] = cutout
    return [_set(bench, painter, draft) for draft in drafts]
