"""What a sheet shows. It is worked out once, however many panels are held to it."""

from PIL import Image

from panelwright.tools.bench import Bench
from panelwright.tools.vision.align import Figure
from panelwright.tools.vision.finder import main_subject
from panelwright.tools.vision.likeness import Likeness, likenesses
from panelwright.tools.vision.masks import Mask
from panelwright.tools.vision.memo import remembered
from panelwright.tools.vision.scale import reduced
from panelwright.values import File


def subject(bench: Bench, sheet: File, label: str) -> tuple[Image.Image, Mask]:
    picture = reduced(bench.picture(sheet))
    return picture, main_subject(bench, picture, label)


def figure(bench: Bench, sheet: File, label: str) -> Figure:
    return remembered(bench, "subjects", (sheet, label), lambda: Figure(*subject(bench, sheet, label)))


def likeness(bench: Bench, sheet: File, label: str) -> Likeness:
    def work() -> Likeness:
        shown = figure(bench, sheet, label)
        return likenesses(bench, shown.picture, [shown.mask])[0]

    return remembered(bench, "likenesses", (sheet, label), work)
