"""Audit & Repair's initialisers, which draw a whole panel from one prompt where the merge draws it in branches."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from PIL import Image
from torch import Tensor

from panelwright.tools.bench import Bench
from panelwright.tools.briefs import Prompt, Staging, Token
from panelwright.tools.diffusion import image_prompt, schedule
from panelwright.tools.diffusion.backbone import backbone
from panelwright.tools.diffusion.concept_file import Concept, Header
from panelwright.tools.diffusion.edit_cell import FIGURE, Cell
from panelwright.tools.diffusion.grid import latent_masks
from panelwright.tools.diffusion.painter import Painter, painting
from panelwright.tools.requests import Merged, MergedPanels, MergePanels
from panelwright.tools.vision import masks, references
from panelwright.tools.vision.locate import boxes_of
from panelwright.tools.vision.masks import Mask
from panelwright.tools.vision.memo import remembered


def reference_panel(bench: Bench, panel: Staging, size: tuple[int, int]) -> tuple[Image.Image, Mask]:
    """The paper's R: the panel's cast side by side on paper. It is made from the sheets that audits will use."""
    targets = [figure.target for figure in panel.everyone if figure.target.sheet]
    page, covered = Image.new("RGB", size, bench.profile.diffusion.paper), Image.new("L", size)
    for index, target in enumerate(targets):
        sheet, figure = references.subject(bench, target.sheet or "", target.label)
        cell = Cell.centred(sheet, figure, round(min(size[1], size[0] / len(targets) / FIGURE)), FIGURE)
        corner = round((index + 0.5) * size[0] / len(targets) - cell.size / 2), size[1] - cell.size
        opacity = masks.as_picture(cell.crop_mask(figure))
        page.paste(cell.crop(), corner, opacity)
        covered.paste(opacity, corner, opacity)
    return page, masks.from_picture(covered)


def _under(bench: Bench, prompt: Prompt, concept: Concept) -> Prompt:
    return prompt.but(token=Token(mark="<reference>", file=bench.keep(concept.to_bytes(), "safetensors")))


@torch.no_grad()
def _sharing_attention(bench: Bench, panel: Staging) -> Prompt:
    """StoryDiffusion's idea, with ConsiStory's masks: self-attention also looks at the figures of R."""
    model, side = backbone(bench), bench.profile.diffusion.size
    page, figures = reference_panel(bench, panel, (side, side))
    if not figures.any():
        return panel.whole
    words = " and ".join(f"a {figure.target.label}" for figure in panel.everyone)
    shown = torch.cat([model.encode([page]), latent_masks(model, [figures])], 1)
    return _under(bench, panel.whole, Concept(Header(method="reference", words=words), reference=shown))


def _image_prompted(bench: Bench, panel: Staging) -> Prompt:
    side = bench.profile.diffusion.size
    page, figures = reference_panel(bench, panel, (side, side))
    if not figures.any():
        return panel.whole
    key = bench.profile.ip_adapter, side, *((one.target.sheet, one.target.label) for one in panel.everyone)
    tokens = remembered(bench, "image prompts", key, lambda: image_prompt.embed(bench, [page]))
    return _under(bench, panel.whole, Concept(Header(method="ip-adapter"), image_prompt=tokens))


def _beside(painter: Painter, pages: Sequence[Image.Image], prompts: list[Prompt], seeds: list[int]) -> Tensor:
    """As in Diffusion Self-Distillation, R fills the left half of a wide picture and the panel is drawn beside it."""
    shown = painter.backbone.encode(pages)
    epsilon, width = schedule.noise_like(shown.repeat(1, 1, 1, 2), seeds), shown.shape[3]
    latents = epsilon[..., width:]
    for now, then in pairwise(painter.levels):
        pair = torch.cat([schedule.add_noise(shown, epsilon[..., :width], now), latents], 3)
        latents = painter.step(latents, painter.estimate(pair, now, prompts)[..., width:], now, then, seeds)
    return latents


def _draw(bench: Bench, panels: Sequence[Staging], size: tuple[int, int]) -> list[Image.Image]:
    start, prompts, seeds = bench.profile.merge.start, [p.whole for p in panels], [p.view.seed for p in panels]
    if start == "shared-attention":
        prompts = [_sharing_attention(bench, panel) for panel in panels]
    elif start == "reference" and bench.profile.ip_adapter:
        prompts = [_image_prompted(bench, panel) for panel in panels]
    with painting(bench, prompts) as painter:
        if start == "reference" and not bench.profile.ip_adapter:
            pages = [reference_panel(bench, panel, size)[0] for panel in panels]
            return painter.backbone.decode(_beside(painter, pages, prompts, seeds))
        return painter.draw(prompts, seeds, size)


def draw_whole(bench: Bench, request: MergePanels) -> MergedPanels:
    """Draws each panel in one piece, and then finds who stands where."""
    drawn = []
    for panel, picture in zip(request.panels, _draw(bench, request.panels, request.size), strict=True):
        boxes = boxes_of(bench, picture, [figure.target for figure in panel.everyone])
        drawn.append(Merged(file=bench.keep_picture(picture), boxes=boxes))
    return MergedPanels(panels=tuple(drawn))
