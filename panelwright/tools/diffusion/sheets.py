"""Reference sheets for characters and props, and plates for places."""

from PIL import Image

from panelwright.tools.bench import Bench
from panelwright.tools.diffusion.painter import painting
from panelwright.tools.requests import DrawSheet, Picture
from panelwright.tools.vision.finder import Found, finder
from panelwright.values import derive_seed

CLEAR = 0.9


def soleness(found: list[Found], label: str) -> float:
    """High for a picture of one sure `label` and nothing else."""
    area = sum(one.mask.mean() for one in found)
    return max((one.scores[label] * float(one.mask.mean() / area) ** 2 for one in found), default=0)


def draw_sheet(bench: Bench, request: DrawSheet) -> Picture:
    """Draws takes of a subject until one clearly shows it alone, and otherwise keeps the clearest."""
    label, takes = request.label, list[tuple[float, Image.Image]]()
    with painting(bench, [request.prompt]) as painter:
        while len(takes) < bench.profile.concepts.sheet_takes and all(clearness < CLEAR for clearness, _ in takes):
            seed = derive_seed(request.seed, len(takes))
            [take] = painter.draw([request.prompt], [seed], request.size, centred=[bool(label)])
            takes.append((soleness(finder(bench).find(take, [label]), label) if label else 1, take))
    return Picture(file=bench.keep_picture(max(takes, key=lambda one: one[0])[1]))
