"""Plot'n Polish 3.2, the local edit: one subject is redrawn in every frame, and only what changed is pasted back."""

import numpy as np

from panelwright.tools.bench import Bench
from panelwright.tools.diffusion.edit_cell import FIGURE, Cell
from panelwright.tools.diffusion.edit_mend import confine
from panelwright.tools.diffusion.edit_paste import finish
from panelwright.tools.diffusion.edit_work import attend, prepare
from panelwright.tools.diffusion.grid import Control, denoise_in_grids, latent_masks
from panelwright.tools.diffusion.painter import painting
from panelwright.tools.requests import Edited, GridEdit, Patched
from panelwright.tools.vision.depth import depth_maps
from panelwright.tools.vision.references import subject


def edit_in_grids(bench: Bench, request: GridEdit) -> Edited:
    """Redraws one subject in every frame under depth control. Pixels outside its feathered mask do not change."""
    # A figure alone is drawn at the model's own size, however small the cells of a grid.
    size = bench.profile.diffusion.scaled(bench.profile.grid.scale if len(request.frames) > 1 else 1)
    results = [Patched(file=frame.picture) for frame in request.frames]
    works = prepare(bench, request.frames, size, request.reach.reshapes)
    if not works:
        return Edited(panels=tuple(results))
    attend(bench, request, list(works.values()))
    if mending := request.reach.mends:
        for work in works.values():
            confine(bench, work, mending, request.label)
    starts, free = [work.begun or work.start for work in works.values()], [work.free for work in works.values()]
    free = free if bench.profile.grid.blend else [np.ones_like(mask) for mask in free]
    if request.pinned:
        sheet, figure = subject(bench, request.pinned, request.label)
        starts.append(Cell.centred(sheet, figure, size, FIGURE).alone(figure, bench.profile.diffusion.paper))
        free.append(np.zeros((size, size), bool))
    places = [frame.behind.prompt for frame in request.frames if frame.behind.prompt and not frame.behind.backdrop]
    with painting(bench, [request.prompt, *places]) as painter:
        latents = denoise_in_grids(
            painter,
            painter.backbone.encode(starts),
            latent_masks(painter.backbone, free),
            Control(depth_maps(bench, starts), request.control_scale),
            request.prompt,
            side=min(bench.profile.grid.side, int(np.ceil(len(starts) ** 0.5))),
            strength=max(work.strength or request.strength for work in works.values()),
            seed=request.seed,
        )
        patches = finish(bench, painter, request, list(works.values()), painter.backbone.decode(latents[: len(works)]))
    for row, patch in zip(works, patches, strict=True):
        results[row] = patch
    return Edited(panels=tuple(results))
