"""Times every export of a long book, each as the whole command in a process of its own.

python -m benchmarks.exports [--panels 100] [--size 1024] [--only .pdf .epub]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from panelwright.configs.profile import Setup
from panelwright.formats.exports import FORMATS
from panelwright.memory.panels import Appearance, Audit, Panel
from panelwright.memory.sheets import Sheet
from panelwright.memory.store import Store
from panelwright.memory.story import Brief, Character, Loop, Scene, Story
from panelwright.tools.bench import png
from panelwright.values import Box, File, Wording, file_name

BOXES = {
    "mina": Box(left=0.1, top=0.35, right=0.42, bottom=0.92),
    "bolt": Box(left=0.58, top=0.45, right=0.9, bottom=0.92),
}
FIGURE = (255, 0, 255)
CAPTION = "On day {} they went further into the wood than ever before.\nMINA: Did you hear that?\nBOLT: Only my gears."


def _picture(seed: int, size: tuple[int, int]) -> bytes:
    """Blotches under a grain, which is at least as slow to decode and compress as a drawn panel."""
    chance = np.random.default_rng(seed)
    blotches = Image.fromarray(chance.integers(60, 200, (8, 8, 3), np.uint8)).resize(size, Image.Resampling.BICUBIC)
    picture = Image.fromarray(np.asarray(blotches) + chance.integers(0, 12, (size[1], size[0], 3), np.uint8))
    for box in BOXES.values():
        ImageDraw.Draw(picture).rectangle(box.pixels(size), FIGURE)
    return png(picture)


def book(
    folder: Path, texts: Sequence[str], size: tuple[int, int], title: str = "The Long Walk", language: str = "en"
) -> Store:
    """A finished project made without any model. Its two figures are blocks of one colour."""
    files: dict[File, bytes] = {}

    def drawn(seed: int) -> File:
        data = _picture(seed, size)
        files[file_name(data, "png")] = data
        return file_name(data, "png")

    wording, portrait = Wording(label="thing", text="a thing"), drawn(0)
    cast = [Character(id=who, name=who.title(), category="robot", description="A robot") for who in BOXES]
    sheets = [Sheet(id=who, subject=who, kind="character", picture=portrait, wording=wording) for who in BOXES]
    sheets.append(Sheet(id="wood", subject="wood", kind="scene", picture=portrait, wording=wording))
    panel = Panel(id="", text="", picture="Mina and Bolt walking.", location="A wood", scene="wood", plate="wood")
    panel = panel.but(cast=tuple(Appearance(subject=who, sheet=who, box=box) for who, box in BOXES.items()))
    panel = panel.but(audit=Audit(findings=(), mismatch={}, likeness=1))
    brief = Brief(
        idea="",
        panels=len(texts),
        style="flat",
        story_style="picture book",
        aspect=size[0] / size[1],
        seed=0,
        setup=Setup(name="pocket"),
        language=language,
    )
    story = Story(
        brief=brief,
        title=title,
        planned=True,
        characters=tuple(cast),
        scenes=(Scene(id="wood", description="A wood", light="day"),),
        panels=tuple(panel.but(id=f"p{n}", text=text, image=drawn(n)) for n, text in enumerate(texts, 1)),
        style=wording,
        loop=Loop(closed=True),
    )
    store = Store.create(folder, story.with_sheets(*sheets), files.items())
    store.set_status("done")
    return store


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--panels", type=int, default=100)
    parser.add_argument("--size", type=int, default=1024)
    parser.add_argument("--only", nargs="+", default=list(FORMATS))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "book")
        # In another process, since a child's peak memory starts from its parent's.
        with ProcessPoolExecutor(1) as pool:
            texts = [CAPTION.format(day) for day in range(options.panels)]
            pool.submit(book, folder, texts, (options.size, options.size)).result()
        print("| Format | Layout | Seconds | CPU seconds | Peak MB | File MB |\n|---|---|---|---|---|---|")
        for suffix, layout in [(one, layout) for one in options.only for layout in FORMATS[one].layouts]:
            path, began = Path(scratch, layout + suffix), time.monotonic()
            command = [sys.executable, "-m", "panelwright", "export", str(folder), str(path), "--layout", layout]
            _, status, used = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
            if status:
                sys.exit(f"The export to {path.name} failed.")
            times = f"{time.monotonic() - began:.1f} | {used.ru_utime + used.ru_stime:.1f}"
            print(f"| `{suffix}` | {layout} | {times} | {used.ru_maxrss // 1024} | {path.stat().st_size / 1e6:.1f} |")
            path.unlink()


if __name__ == "__main__":
    main()
