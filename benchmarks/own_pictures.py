"""How well subjects are found in pictures made elsewhere, and how often a sheet takes the look of the majority.

python -m benchmarks.own_pictures peter FOLDER OVERLAY.jpg
python -m benchmarks.own_pictures majority --stories 20
"""

import argparse
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np
from PIL import Image, ImageDraw, ImageOps

from panelwright.configs.profile import read_setup
from panelwright.formats.pictures import list_pictures, read_picture
from panelwright.tools.audit.inspect import inspect_panel
from panelwright.tools.bench import Bench
from panelwright.tools.briefs import Target
from panelwright.tools.models import Models
from panelwright.tools.requests import Inspection, Shown, Survey, Surveyed
from panelwright.tools.vision.locate import match
from panelwright.tools.vision.masks import bounds
from panelwright.tools.vision.survey import survey_pictures
from panelwright.values import Box
from training import world

Edges = tuple[float, float, float, float]
LABELS = {"peter": "rabbit", "mother": "rabbit", "mcgregor": "man"}
TINTS = {"peter": "magenta", "mother": "lime", "mcgregor": "cyan"}
PAGES: dict[str, tuple[str, str, Edges | None]] = {
    # Beatrix Potter's plates: the scene, the cast, and Peter's box (model-labelled).
    "peter04": ("home", "mother peter", (0.63, 0.38, 0.81, 0.53)),
    "peter08": ("wood", "mother", None),
    "peter11": ("wood", "mother peter", (0.68, 0.41, 0.97, 0.99)),
    "peter12": ("wood", "mother peter", (0.48, 0.38, 0.70, 0.87)),
    "peter15": ("wood", "mother", None),
    "peter16": ("lane", "", None),
    "peter19": ("garden", "peter", (0.10, 0.18, 0.69, 0.83)),
    "peter20": ("garden", "peter", (0.30, 0.21, 0.70, 0.95)),
    "peter23": ("garden", "peter", (0.22, 0.09, 0.63, 0.94)),
    "peter24": ("garden", "peter mcgregor", (0.48, 0.41, 0.63, 0.91)),
    "peter28": ("garden", "", None),
    "peter31": ("garden", "peter", (0.20, 0.31, 0.61, 0.96)),
}
REFERENCE = "peter23", Box(left=0.14, top=0.04, right=0.72, bottom=0.98)
CELL, ACROSS = 280, 7


def _inspections(panels: list[Shown], surveyed: Surveyed) -> list[Inspection]:
    """The audit that follows a survey."""
    return [
        Inspection(
            picture=panel.picture,
            cast=tuple(t.but(sheet=t.sheet or surveyed.sheets.get(t.id), box=boxes.get(t.id)) for t in panel.cast),
            plate=surveyed.sheets[panel.scene],
            relit=False,
            cropped=False,
        )
        for panel, boxes in zip(panels, surveyed.boxes, strict=True)
    ]


def _peter(bench: Bench, pictures: dict[str, Image.Image], reference: Image.Image | None) -> list[Image.Image]:
    sheets = {"peter": bench.keep_picture(reference)} if reference else {}
    cast = {who: Target(id=who, name=who, label=LABELS[who], sheet=sheets.get(who), foreign=True) for who in LABELS}
    panels = [
        Shown(picture=bench.keep_picture(pictures[name]), cast=tuple(cast[who] for who in named.split()), scene=scene)
        for name, (scene, named, _) in PAGES.items()
    ]
    start = time.process_time()
    surveyed = survey_pictures(bench, Survey(panels=tuple(panels)))
    print(f"{'With' if reference else 'Without'} a reference: {time.process_time() - start:.0f} s", *surveyed.notes)
    cells = []
    for (name, (*_, edges)), inspection in zip(PAGES.items(), _inspections(panels, surveyed), strict=True):
        cell, overlap = pictures[name].copy(), 0.0
        for target, found in zip(inspection.cast, match(bench, cell, inspection.cast)[0], strict=True):
            if found:
                cell.paste(TINTS[target.id], mask=Image.fromarray(found.mask.astype(np.uint8) * 120))
            if found and edges and target.id == "peter":
                overlap = bounds(found.mask).overlap(Box(left=edges[0], top=edges[1], right=edges[2], bottom=edges[3]))
        faults = [f"{fault.subject or 'place'}:{fault.kind}" for fault in inspect_panel(bench, inspection).faults]
        print(f"  {name}  {f'box IoU {overlap:.2f}' if edges else 'no Peter    '}  findings:", *faults)
        ImageDraw.Draw(cell).text((4, 4), name, "black", font_size=28)
        cells.append(cell)
    shown = sheets | surveyed.sheets
    return cells + [bench.picture(shown[one]) for one in ("peter", "mother") if one in shown]


def peter(bench: Bench, folder: Path, overlay: Path) -> None:
    """The overlay shows each picture and then two sheets, first without a reference and then with one."""
    pictures = {path.stem: read_picture(path, longest=None) for path in list_pictures(folder)}
    name, box = REFERENCE
    runs = [_peter(bench, pictures, one) for one in (None, pictures[name].crop(box.pixels(pictures[name].size)))]
    page = Image.new("RGB", (ACROSS * CELL, 4 * CELL), "white")
    for run, cells in enumerate(runs):
        for index, cell in enumerate(cells):
            row, column = divmod(index, ACROSS)
            page.paste(ImageOps.contain(cell, (CELL, CELL)), (column * CELL, (2 * run + row) * CELL))
    page.save(overlay)


def _coverage(picture: Image.Image, colour: str) -> float:
    return float((np.abs(np.asarray(picture, int) - world.COLOURS[colour]).max(2) < 14).mean())


def _story(bench: Bench, seed: int, tally: Counter[str]) -> None:
    """Two characters in six panels. In two of them, the first wears a top of the wrong colour."""
    rng = Random(seed)
    cast: list[world.Character] = []
    while len(cast) < 2:
        cast += [who] if (who := world.random_character(rng)).garment else []
    hero, place = cast[0], world.random_place(rng)
    worn = {hero.top, hero.coat, hero.hair, hero.bottom, hero.hat_colour, hero.cape, hero.scarf, "white"}
    wrong, faulty = rng.choice([colour for colour in world.COLOURS if colour not in worn]), rng.sample(range(6), 2)
    targets = [
        Target(id=f"c{n}", name=who.kind, label=who.kind, sheet=None, foreign=True) for n, who in enumerate(cast)
    ]
    panels, truths = [], []
    for index in range(6):
        order = [0] if rng.random() < 0.25 else rng.sample([0, 1], 2)
        shown = [replace(hero, top=wrong) if n == 0 and index in faulty else cast[n] for n in order]
        panel = world.render(world.random_shot(rng, shown, place, "flat"), rng)
        named = tuple(targets[n] for n in sorted(order))
        panels.append(Shown(picture=bench.keep_picture(Image.fromarray(panel.picture)), cast=named, scene="place"))
        truths.append({f"c{n}": bounds(panel.labels // 16 == slot) for slot, n in enumerate(order, 1)})
    surveyed = survey_pictures(bench, Survey(panels=tuple(panels)))
    sheet = bench.picture(surveyed.sheets.get("c0", surveyed.sheets["place"]))
    right = "c0" in surveyed.sheets and _coverage(sheet, hero.top or "") > max(0.002, 2 * _coverage(sheet, wrong))
    tally.update({"stories": 1, "stories whose sheet has the majority look": right})
    for index, (truth, inspection) in enumerate(zip(truths, _inspections(panels, surveyed), strict=True)):
        faults = inspect_panel(bench, inspection).faults
        tally["wrong places reported"] += any(fault.kind == "scene" for fault in faults)
        for target in inspection.cast:
            kind = "planted faults" if target.id == "c0" and index in faulty else "sound appearances"
            found = bool(target.box and target.box.overlap(truth[target.id]) > 0.6)
            flagged = any(fault.subject == target.id for fault in faults)
            tally.update({"appearances": 1, "appearances found": found, kind: 1, f"{kind} flagged": flagged})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)
    watercolours, rendered = commands.add_parser("peter"), commands.add_parser("majority")
    watercolours.add_argument("folder", type=Path)
    watercolours.add_argument("overlay", type=Path)
    rendered.add_argument("--stories", type=int, default=20)
    rendered.add_argument("--first-seed", type=int, default=100)
    arguments, bench = parser.parse_args(), Bench(read_setup("pocket").profile(), Models())
    if arguments.command == "peter":
        peter(bench, arguments.folder, arguments.overlay)
        return
    tally: Counter[str] = Counter()
    for seed in range(arguments.first_seed, arguments.first_seed + arguments.stories):
        _story(bench, seed, tally)
    print(*(f"{count:4} {name}" for name, count in sorted(tally.items())), sep="\n")


if __name__ == "__main__":
    main()
