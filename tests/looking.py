"""Ways for tests to look at a project's pictures."""

import numpy as np
from PIL import Image

from benchmarks import judge


def images(project):
    return [panel.image for panel in project.story.panels]


def pixels(project, name):
    return np.array(Image.open(project.folder / name).convert("RGB"))


def box(project, number, who):
    panel = project.story.panels[number - 1]
    return panel.appearance(who).box.pixels(Image.open(project.folder / panel.image).size)


def traits(project, number, who):
    return judge.read(Image.open(project.folder / images(project)[number - 1]), box(project, number, who))


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def red_to_green(picture):
    red = (picture[..., 0] > 170) & (picture[..., 1] < 90) & (picture[..., 2] < 90)
    picture[red] = (60, 170, 80)
    return picture
