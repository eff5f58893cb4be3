"""The `panelwright` command: its arguments and its exit codes."""

import argparse
import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from panelwright.errors import PanelwrightError
from panelwright.formats.exports import FORMATS
from panelwright.service import arguments as serving

ON_A_PROJECT = {
    "feedback": "direct a running or finished story in plain words",
    "edit": "make one exact change; see: panelwright edit DIR --help",
    "revise": "read a revised script, shot list or plan, and draw only what has changed",
    "resume": "go on after a stop, a failure or a review",
    "undo": "go back to before the last change or repair",
    "versions": "list the versions of the story",
    "fork": "copy a version into a new project",
    "promote": "draw a draft's plan and layout with another profile, as a new project",
    "audit": "check every panel against its sheets, and write audit.html",
    "repair": "audit, and mend what is found",
    "show": "print the story and its open findings",
    "transcript": "print what each agent did, and why",
    "export": "write a book, a storyboard, a comic, slides, a video, a shot list or an archive",
}
PROFILES = "pocket, sd15, sd15-cpu, sdxl, flux, klein, openai or a TOML file"
"""Spelled out, since importing the profiles would slow `--help`."""
NAMED = {
    "reference": ("PICTURE", "your own picture of a character, prop or place; repeat it for more"),
    "image-prompt": ("PICTURE", "the same through IP-Adapter, with no training"),
    "lora": ("FILE", "your own LoRA of a character, prop or place"),
    "trigger": ("WORDS", "the words that call up that LoRA"),
}


def _named(text: str) -> tuple[str, str]:
    name, _, value = text.partition("=")
    if not name.strip() or not value:
        raise argparse.ArgumentTypeError(
            f'takes a name, "=" and what it stands for, such as Emily=emily.png, not "{text}"'
        )
    return name.strip(), value


def _export_options(export: argparse.ArgumentParser) -> None:
    export.add_argument("file", type=Path, metavar="FILE", help=f"the extension picks the format: {' '.join(FORMATS)}")
    export.add_argument("--force", action="store_true", help="replace the file if it exists")
    export.add_argument("--layout", metavar="NAME", help="book, film or comic; for a .zip, project or vistorybench")
    export.add_argument("--paper", metavar="NAME", help="a4 or letter, for the film layout (default: a4)")
    export.add_argument("--trim", metavar="SIZE", help="a book's or comic's page, such as 8x10in or 210x210mm")
    export.add_argument("--bleed", metavar="LENGTH", help="such as 3mm, or 0 (default: 0.125in for a book's PDF)")
    export.add_argument("--author", metavar="NAME", help="for the cover")
    export.add_argument("--font", metavar="FONT", help="a font file or an installed family, to set the text in")
    export.add_argument("--story-id", type=int, metavar="N", help="the story's number in ViStoryBench's layout")


def parser() -> argparse.ArgumentParser:
    root = argparse.ArgumentParser(
        prog="panelwright", description="Turns a one-line idea into a consistent storyboard."
    )
    commands = root.add_subparsers(dest="command", required=True, metavar="COMMAND")
    new = commands.add_parser("new", help="make a storyboard from an idea or a file")
    new.add_argument("idea", nargs="?", help="the story, in a line")
    new.add_argument(
        "--from", dest="plan", type=Path, metavar="FILE", help="prose, a screenplay, a shot list or a plan"
    )
    new.add_argument("--out", type=Path, required=True, metavar="DIR", help="a new folder for the project")
    new.add_argument("--panels", type=int, metavar="N", help="how many panels (default: 6)")
    new.add_argument("--style", metavar="TEXT", help='how it looks, such as "pencil sketch"')
    new.add_argument("--story-style", metavar="TEXT", help="how it is told (default: picture book; film for a script)")
    new.add_argument(
        "--vlm", metavar="MODEL", help="a strong vision-language model for the Auditor, local or on --llm-url"
    )
    new.add_argument("--language", metavar="TAG", help="of the captions, such as fr (default: that of the story)")
    new.add_argument("--profile", metavar="NAME", help=f"{PROFILES} (default: to suit the machine)")
    new.add_argument("--seed", type=int, default=0, metavar="N", help="the same seed gives the same story (default: 0)")
    for option, (value, meaning) in NAMED.items():
        new.add_argument(f"--{option}", type=_named, action="append", default=[], metavar=f"NAME={value}", help=meaning)
    new.add_argument("--method", metavar="NAME", help="how concepts are learned; see docs/own-work.md")
    new.add_argument("--start", metavar="NAME", help="how panels are first drawn (default: merge); see docs/audit.md")
    new.add_argument("--style-picture", type=Path, metavar="PICTURE", help="a picture whose style to draw in")
    new.add_argument("--cast", type=Path, metavar="DIR", help="an earlier project whose characters return")
    new.add_argument("--pictures", type=Path, metavar="FOLDER", help="the plan's panels, made elsewhere, in name order")
    new.add_argument("--aspect", default="1:1", metavar="W:H", help="the panels' shape (default: %(default)s)")
    new.add_argument("--review", action="store_true", help="wait for you after the plan and after the sheets")
    serving.add(commands.add_parser("serve", help="start the HTTP API and the studio"))
    evaluate = commands.add_parser("evaluate", help="compute the papers' metrics on some projects")
    evaluate.add_argument("folders", type=Path, nargs="+", metavar="DIR")
    evaluate.add_argument("--metrics", nargs="+", metavar="NAME", help="only these (default: all)")
    evaluate.add_argument("--json", action="store_true", help="each project's figures, and the models behind them")
    unpack = commands.add_parser("unpack", help="open a project's archive into a new folder")
    unpack.add_argument("file", type=Path, metavar="FILE")
    unpack.add_argument("out", type=Path, metavar="DIR")
    doctor = commands.add_parser("doctor", help="say what this machine can do, or whether a project is whole")
    doctor.add_argument("folder", type=Path, nargs="?", metavar="DIR")
    doctor.add_argument("--profile", metavar="NAME", help=f"{PROFILES} (default: to suit the machine)")
    doctor.add_argument(
        "--draw", type=Path, metavar="DIR", help="also draw two panels in this new folder, and check them"
    )
    others = {name: commands.add_parser(name, help=text, description=text) for name, text in ON_A_PROJECT.items()}
    for command in others.values():
        command.add_argument("folder", type=Path, metavar="DIR")
    for command in (new, others["resume"], others["promote"]):
        command.add_argument("--llm", metavar="MODEL", help="a hub id, a folder, or a model on the server")
        command.add_argument("--llm-url", metavar="URL", help="an OpenAI-compatible server")
        command.add_argument("--spend", type=float, metavar="DOLLARS", help="the story's cap on the Images API")
    others["revise"].add_argument("file", type=Path, metavar="FILE")
    others["revise"].add_argument("--panels", type=int, metavar="N", help="how many pages to divide prose into")
    others["feedback"].add_argument(
        "text", nargs="?", metavar="TEXT", help="without it, notes are read a line at a time, and the models load once"
    )
    others["edit"].add_argument("change", nargs=argparse.REMAINDER, metavar="OPERATION ...")
    others["fork"].add_argument("new", type=Path, metavar="NEW", help="a new folder for the copy")
    others["fork"].add_argument("--version", type=int, metavar="N", help="default: the present one")
    others["promote"].add_argument("new", type=Path, metavar="NEW", help="a new folder for the project")
    others["promote"].add_argument("--profile", required=True, metavar="NAME", help=PROFILES)
    others["promote"].add_argument("--style", metavar="TEXT", help="default: the draft's, if you chose one")
    others["promote"].add_argument("--review", action="store_true", help="wait for you after the sheets")
    others["transcript"].add_argument("--json", action="store_true", help="every input and result, in full")
    _export_options(others["export"])
    return root


def main(arguments: Sequence[str] | None = None) -> int:
    options = parser().parse_args(arguments)
    # Each full collection walks all that torch imports, which costs seconds on the way in and on the way out.
    gc.set_threshold(*gc.get_threshold()[:2], 500)
    atexit.register(gc.freeze)
    for library in ("TRANSFORMERS", "DIFFUSERS", "HF_HUB"):
        os.environ.setdefault(f"{library}_VERBOSITY", "error")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    from panelwright import commands
    from panelwright.formats.text import printable

    try:
        code: int = getattr(commands, options.command)(options) or 0
    except PanelwrightError as error:
        print(printable(str(error)), file=sys.stderr)
        return error.exit_code
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except OSError as error:
        print(f"{error}. Check the disk and its permissions; finished work is kept.", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return code
