"""Plot'n Polish 3.2, the global edit: a picture is redrawn all over, under full depth control and with no blending."""

from PIL import Image

from panelwright.tools.bench import Bench
from panelwright.tools.briefs import Prompt
from panelwright.tools.diffusion import layout
from panelwright.tools.diffusion.edit_cell import FIGURE, Cell
from panelwright.tools.diffusion.erase import FRINGE
from panelwright.tools.diffusion.painter import Painter, painting
from panelwright.tools.requests import Canvas, Merged, MergedPanels, Repaint
from panelwright.tools.vision import masks
from panelwright.tools.vision.depth import depth_maps
from panelwright.tools.vision.locate import match
from panelwright.tools.vision.masks import Mask
from panelwright.values import derive_seed


def _redraw(
    bench: Bench, painter: Painter, pictures: list[Image.Image], prompts: list[Prompt], seed: int
) -> list[Image.Image]:
    settings, seeds = bench.profile.grid, [derive_seed(seed, prompt.text) for prompt in prompts]
    depth = depth_maps(bench, pictures)
    return painter.redraw(pictures, prompts, seeds, settings.global_strength, depth, settings.global_control_scale)


def _place(bench: Bench, painter: Painter, canvas: Canvas, picture: Image.Image, figures: Mask) -> Image.Image:
    size = layout.working_size(picture.width / picture.height, bench.profile.diffusion.size)
    if canvas.view:
        place = layout.view(bench, canvas.view, size)
    else:
        hole = masks.grow(masks.from_picture(masks.as_picture(figures).resize(size)), FRINGE * min(size))
        empty = masks.fill(picture.resize(size, Image.Resampling.LANCZOS), hole)
        [place] = _redraw(bench, painter, [empty], [canvas.prompt], canvas.seed)
    return place.resize(picture.size, Image.Resampling.LANCZOS)


def _repaint(bench: Bench, painter: Painter, canvas: Canvas) -> Merged:
    """Each figure is redrawn alone and at full size, since one prompt for two would give both the same look."""
    picture, size = bench.picture(canvas.picture), bench.profile.diffusion.size
    located = match(bench, picture, [figure.target for figure in canvas.figures])[0]
    found = [(figure, one.with_held) for figure, one in zip(canvas.figures, located, strict=True) if one]
    result = place = _place(bench, painter, canvas, picture, masks.union((mask for _, mask in found), picture.size))
    cells = [(Cell.centred(picture, mask, size, FIGURE), mask) for figure, mask in found if figure.prompt]
    prompts = [figure.prompt for figure, _ in found if figure.prompt]
    alone = [cell.alone(mask, bench.profile.diffusion.paper) for cell, mask in cells]
    drawn = _redraw(bench, painter, alone, prompts, canvas.seed) if cells else []
    for (cell, mask), figure in zip(cells, drawn, strict=True):
        result = cell.lay(result, figure, masks.sharpened(figure, cell.crop_mask(mask)))
    for mask in (mask for figure, mask in found if not figure.prompt):
        result = Image.composite(picture, result, masks.matte(mask))
    return Merged(
        file=bench.keep_picture(result),
        boxes={figure.target.id: masks.bounds(mask) for figure, mask in found},
        backdrop=bench.keep_picture(place),
    )


def repaint(bench: Bench, request: Repaint) -> MergedPanels:
    """Redraws pictures in another style or light. Everything keeps its place and its pose."""
    prompts = [prompt for one in request.canvases for prompt in (one.prompt, *(f.prompt for f in one.figures))]
    with painting(bench, filter(None, prompts)) as painter:
        return MergedPanels(panels=tuple(_repaint(bench, painter, canvas) for canvas in request.canvases))
