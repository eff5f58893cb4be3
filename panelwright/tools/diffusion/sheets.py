"""Reference sheets for characters and props, and plates for places."""

from PIL import Image

from panelwright.tools.bench import Bench
from panelwright.tools.diffusion.painter import painting
from panelwright.tools.requests import DrawSheet, Picture
from panelwright.tools.vision.finder import Found, finder
from panelwright.values import derive_seed


def soleness(found: list[Found], label: str) -> float:
    """High for a picture of one sure `label` and nothing else."""
    area = sum(one.mask.mean() for one in found)
    return max((one.scores[label] * float(one.mask.mean() / area) ** 2 for one in found), default=0)


def draw_sheet(bench: Bench, request: DrawSheet) -> Picture:
    """Draws a few takes of a subject, and keeps the one that most clearly shows it alone."""
    label = request.label
    seeds = [derive_seed(request.seed, take) for take in range(bench.profile.concepts.sheet_takes if label else 1)]
    with painting(bench, [request.prompt]) as painter:
        takes = painter.draw([request.prompt] * len(seeds), seeds, request.size)

    def clearness(picture: Image.Image) -> float:
        return soleness(finder(bench).find(picture, [label]), label) if label else 0

    return Picture(file=bench.keep_picture(max(takes, key=clearness)))
