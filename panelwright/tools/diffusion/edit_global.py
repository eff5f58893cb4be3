"""Plot'n Polish 3.2, the global edit: the whole picture is redrawn under full depth control, with no blending."""

from itertools import pairwise

import torch
from PIL import Image
from torch import Tensor

from panelwright.tools.bench import Bench
from panelwright.tools.diffusion import layout, schedule
from panelwright.tools.diffusion.grid import latent_masks
from panelwright.tools.diffusion.painter import Painter, painting
from panelwright.tools.requests import Canvas, Merged, MergedPanels, Repaint
from panelwright.tools.vision import masks
from panelwright.tools.vision.depth import depth_maps
from panelwright.tools.vision.locate import match


def _denoise(
    bench: Bench, painter: Painter, canvas: Canvas, picture: Image.Image, regions: list[Tensor], place: Tensor | None
) -> Tensor:
    """Each region follows its own prompt at every step, so that one figure's colours do not reach another."""
    settings = bench.profile.grid
    levels, original = schedule.last(painter.levels, settings.global_strength), painter.backbone.encode([picture])
    prompts = [figure.prompt for figure in canvas.figures] + [canvas.prompt] * (place is None)
    depth = depth_maps(bench, [picture]).expand(len(prompts), -1, -1, -1)
    latents = schedule.add_noise(original, schedule.noise_like(original, [canvas.seed]), levels[0])
    for now, then in pairwise(levels):
        rows = latents.expand(len(prompts), -1, -1, -1)
        estimates = painter.estimate(rows, now, prompts, depth, settings.global_control_scale)
        clean = estimates[-1:] if place is None else place
        for estimate, region in zip(estimates, regions, strict=False):
            clean = torch.lerp(clean, estimate, region)
        latents = schedule.step(latents, clean, now, then)
    return latents


def _repaint(bench: Bench, painter: Painter, canvas: Canvas) -> Merged:
    full = bench.picture(canvas.picture)
    picture = full.resize(
        layout.working_size(full.width / full.height, bench.profile.diffusion.size), Image.Resampling.LANCZOS
    )
    located = match(bench, picture, [figure.target for figure in canvas.figures])[0]
    found = {figure: one.with_held for figure, one in zip(canvas.figures, located, strict=True) if one}
    canvas, regions = (
        canvas.but(figures=tuple(found)),
        [latent_masks(painter, [masks.grow(m, 2)]) for m in found.values()],
    )
    backdrop = layout.view(bench, canvas.view, picture.size) if canvas.view else None
    if backdrop and not found:
        picture = backdrop
    else:
        place = painter.backbone.encode([backdrop]) if backdrop else None
        [picture] = painter.backbone.decode(_denoise(bench, painter, canvas, picture, regions, place))
    return Merged(
        file=bench.keep_picture(picture.resize(full.size, Image.Resampling.LANCZOS)),
        boxes={figure.target.id: masks.bounds(mask) for figure, mask in found.items()},
        backdrop=bench.keep_picture(backdrop.resize(full.size, Image.Resampling.LANCZOS)) if backdrop else None,
    )


def repaint(bench: Bench, request: Repaint) -> MergedPanels:
    """Redraws pictures in another style or light. Everything keeps its place and its pose."""
    prompts = [prompt for one in request.canvases for prompt in (one.prompt, *(f.prompt for f in one.figures))]
    with painting(bench, prompts) as painter:
        return MergedPanels(panels=tuple(_repaint(bench, painter, canvas) for canvas in request.canvases))
