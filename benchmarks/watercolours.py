"""Audits Beatrix Potter's plates as they are, and with Peter's jacket recoloured in two or three at a time.

python -m benchmarks.watercolours FOLDER OUT
"""

import argparse
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.own_pictures import PAGES
from benchmarks.runs import planned, run
from panelwright.formats.pictures import read_picture
from panelwright.tools.models import Models
from panelwright.tools.vision.masks import box_of, from_box

CAST = {"Peter": "rabbit", "Mother": "rabbit", "McGregor": "man"}
TEXTS = {
    "peter08": "Mother sits under the fir-tree.",
    "peter11": "Mother says goodbye while Peter turns away.",
    "peter12": "Mother bends over Peter.",
    "peter15": "Mother walks through the wood.",
    "peter16": "Blackberries grow down the lane.",
    "peter19": "Peter squeezes under the gate.",
    "peter20": "Peter eats radishes.",
    "peter23": "Peter looks for some parsley.",
    "peter24": "Peter meets McGregor.",
    "peter28": "A shoe lies among the cabbages.",
    "peter31": "Peter is caught in a gooseberry net.",
    "peter04": "Peter got home, leaving his jacket behind him. Mother puts Peter to bed.",
}
TRIALS: tuple[dict[str, int], ...] = (
    {},
    {"peter11": 0, "peter20": 85},
    {"peter19": 85, "peter24": 0},
    {"peter12": 0, "peter23": 215, "peter31": 30},
)
"""The jacket's new hue, out of 256."""


def _recoloured(picture: Image.Image, name: str, hue: int) -> Image.Image:
    hues, saturations, values = np.moveaxis(np.array(picture.convert("HSV")), 2, 0)
    jacket = from_box(box_of(PAGES[name][2] or ()), picture.size) & (hues > 110) & (hues < 185) & (saturations > 8)
    shifted = np.dstack([np.full_like(hues, hue), np.maximum(saturations, 90), values])
    return Image.composite(Image.fromarray(shifted, "HSV").convert("RGB"), picture, Image.fromarray(jacket))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("out", type=Path)
    options, models = parser.parse_args(), Models()
    plan = {
        "Main Characters": [{"Name": name, "Category": kind, "Description": ""} for name, kind in CAST.items()],
        "Story": [{"Image_Prompt": text, "Location_Description": PAGES[name][0]} for name, text in TEXTS.items()],
    }
    for number, hues in enumerate(TRIALS):
        (pictures := options.out / f"pictures-{number}").mkdir(parents=True, exist_ok=True)
        for page, name in enumerate(TEXTS):
            picture = read_picture(options.folder / f"{name}.jpg", longest=None)
            (_recoloured(picture, name, hues[name]) if name in hues else picture).save(pictures / f"{page}.png")
        project = run(planned(options.out / str(number), plan, models, profile="pocket", pictures=pictures))
        project.audit()
        print(f"Trial {number}:")
        for name, panel in zip(TEXTS, project.story.panels, strict=True):
            if name in hues or not hues:
                print(
                    f"  {name}{' recoloured' * bool(hues)}:", "; ".join(one.problem for one in panel.findings) or "none"
                )


if __name__ == "__main__":
    main()
