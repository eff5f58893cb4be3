"""The options of `panelwright serve`. Importing this costs nothing, unlike the service itself."""

from argparse import ArgumentParser
from pathlib import Path


def add(parser: ArgumentParser) -> None:
    parser.add_argument("--library", type=Path, default=Path("stories"), metavar="DIR", help="where the projects are")
    parser.add_argument("--port", type=int, default=8000, metavar="N")
