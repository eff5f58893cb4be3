"""The command line. Each command imports what it needs, so that `--limit` counts the time that imports take."""

import argparse
import logging
import math
import os
import time
from pathlib import Path
from random import Random

from training.formats import FORMATS


def _weights(name: str) -> Path:
    from training.weights import SHIPPED

    folder = SHIPPED if name == "shipped" else Path(name)
    folder = folder / "checkpoint" if (folder / "checkpoint").is_dir() else folder
    if not (folder / "model").is_dir():
        raise argparse.ArgumentTypeError(f'{name} is not "shipped", a run, or a folder with model/ in it')
    return folder


def _start(name: str) -> Path | None:
    return None if name == "nothing" else _weights(name)


def _budget(text: str) -> tuple[str, float]:
    from training.stages import STAGES

    name, _, seconds = text.partition("=")
    if name not in STAGES or not seconds.replace(".", "", 1).isdecimal():
        raise argparse.ArgumentTypeError(f'"{text}" is not STAGE=SECONDS; the stages are {", ".join(STAGES)}')
    return name, float(seconds)


def _train(options: argparse.Namespace) -> None:
    from training.run import Run
    from training.trainer import Settings

    settings = Settings(options.workers, options.batch, options.rate, options.seed)
    Run(options.run, options.start).train(dict(options.budgets), settings, options.began + options.limit)


def _compare(options: argparse.Namespace) -> None:
    from training import compare

    drawers = [compare.Drawer(folder, options.seeds, options.steps) for folder in options.weights]
    options.out.mkdir(parents=True, exist_ok=True)
    for group, prompts in compare.read_prompts(options.prompts).items():
        compare.compare(drawers, prompts).save(options.out / f"{group}.png")


def _sheet(options: argparse.Namespace) -> None:
    from PIL import Image

    from training import world
    from training.sheets import card, contact_sheet

    rng, (size, side) = Random(options.seed), FORMATS[options.format]
    cards = []
    for _ in range(options.count):
        panels, caption = world.page(rng, side * side, world.WHOLE, size)
        pictures = [Image.fromarray(panel.picture) for panel in panels]
        cards.append(card(caption, [pictures[row * side : (row + 1) * side] for row in range(side)]))
    contact_sheet(cards).save(options.out)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m training", description="Makes the pocket model.")
    commands = parser.add_subparsers(required=True)

    train = commands.add_parser("train", help="train stages under budgets of seconds; repeat the command to resume")
    train.set_defaults(command=_train)
    train.add_argument("run", type=Path, metavar="RUN", help="the run's folder; RUN/pocket gets the weights to ship")
    train.add_argument("budgets", type=_budget, nargs="+", metavar="STAGE=SECONDS")
    train.add_argument(
        "--from", dest="start", type=_start, default="shipped", help='"shipped" (default), "nothing" or a folder'
    )
    train.add_argument("--limit", type=float, default=math.inf, help="seconds after which this command has ended")
    train.add_argument("--workers", type=int, default=max(1, (os.cpu_count() or 1) - 2), help="rendering processes")
    train.add_argument("--batch", type=float, default=1, help="multiplies the batch sizes, which suit 80 GB")
    train.add_argument("--rate", type=float, default=1, help="multiplies the learning rates")
    train.add_argument("--seed", default="0", help="names the samples; change it for a run that continues another")

    compare = commands.add_parser("compare", help="draw fixed prompts from each set of weights, one above the other")
    compare.set_defaults(command=_compare)
    compare.add_argument("weights", type=_weights, nargs="+", metavar="WEIGHTS", help='"shipped" or a folder')
    compare.add_argument("--out", type=Path, required=True, help="a folder, for one picture for each group of prompts")
    compare.add_argument("--prompts", type=Path, default=Path(__file__).with_name("prompts.toml"))
    compare.add_argument("--seeds", type=int, default=2)
    compare.add_argument("--steps", type=int, default=12)

    sheet = commands.add_parser("sheet", help="render training samples with their captions")
    sheet.set_defaults(command=_sheet)
    sheet.add_argument("out", type=Path, metavar="PICTURE")
    sheet.add_argument("--format", choices=FORMATS, default="square")
    sheet.add_argument("--count", type=int, default=30)
    sheet.add_argument("--seed", default="0")
    return parser


def main(arguments: list[str] | None = None) -> None:
    options = _parser().parse_args(arguments, argparse.Namespace(began=time.monotonic()))
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%X")
    logging.getLogger("training").setLevel(logging.INFO)
    options.command(options)


if __name__ == "__main__":
    main()
