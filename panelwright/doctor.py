"""Says what this machine can do, and whether a project is whole. It downloads nothing and calls no server."""

import importlib.metadata
import importlib.util
import io
import platform
import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

import psutil
from PIL import Image, ImageStat

from panelwright.configs.downloads import Download, Need, known, needs, restrictions
from panelwright.configs.profile import PACKAGE, Profile, locate, read_setup
from panelwright.errors import PanelwrightError
from panelwright.formats.layout import fonts
from panelwright.memory.store import Store
from panelwright.values import files_in

EXTRAS = {
    "video": ("MP4 and OpenTimelineIO", "av", "opentimelineio"),
    "heic": ("HEIC pictures", "pillow_heif"),
    "evaluate": ("the papers' metrics", "open_clip", "torchmetrics"),
    "ray": ("tools on other machines", "ray"),
}
SCRIPTS = {"Chinese": "故事", "Japanese": "おはなし", "Korean": "이야기", "Arabic": "قصة", "Hindi": "कथा"}
LITTLE_ROOM = 10**9
TRIAL = PACKAGE / "configs" / "trial.json"
BLANK = 2
"""The standard deviation of a picture that shows nothing, as when half precision overflows."""


class Check(NamedTuple):
    state: Literal["ok", "note", "fault"]
    """A note is something optional that is absent."""
    text: str


def _is_cached(need: Need) -> bool:
    from huggingface_hub import try_to_load_from_cache

    files = [need.file] if need.file else ["config.json", "model_index.json"]
    return any(isinstance(try_to_load_from_cache(need.model, file), str) for file in files)


def _models(profile: Profile) -> Iterator[Check]:
    wanted: list[Download | None] = []
    for need in needs(profile):
        name, facts = need.model, known().get(need.model)
        described = f"Model {name} ({facts or 'size and licence unknown'})"
        if Path(locate(name)).exists():
            yield Check("ok", f"Model {name} is on this machine.")
        elif not re.fullmatch(r"\w([\w.-]*\w)?/\w([\w.-]*\w)?", name):
            yield Check("fault", f"Model {name} is not there. Install again, or mend the profile.")
        elif _is_cached(need):
            yield Check("ok", f"{described} is in the hub's cache.")
        else:
            when = f"only for {need.only_for}" if need.only_for else "when it is first needed"
            yield Check("note", f"{described} will be downloaded {when}.")
            wanted += [facts] * (not need.only_for)
    if wanted:
        yield _room_for(wanted)
    yield from (Check("note", text) for text in restrictions(profile))


def _room_for(wanted: list[Download | None]) -> Check:
    from huggingface_hub.constants import HF_HUB_CACHE

    cache, size = Path(HF_HUB_CACHE).absolute(), sum(facts.gb for facts in wanted if facts)
    free = shutil.disk_usage(next(folder for folder in (cache, *cache.parents) if folder.exists())).free / 1e9
    text = f"{'About' if all(wanted) else 'Over'} {size:.1f} GB is yet to come. {cache} has {free:.0f} GB free."
    return Check("note", text) if free > size else Check("fault", f"{text} Free some, or set HF_HOME to another disk.")


def _hosted(profile: Profile) -> Check:
    from panelwright.tools.referenced.hosted import key_for

    try:
        key_for(profile.hosted.url)
    except PanelwrightError as error:
        return Check("fault", str(error))
    models, settings = " and ".join(profile.paid_models), profile.hosted
    return Check("ok", f"Pictures are bought from {models} at {settings.url}, for at most ${settings.cap:.2f} a story.")


def machine(profile: str | None) -> Iterator[Check]:
    version, memory = importlib.metadata.version, psutil.virtual_memory().total / 1e9
    yield Check("ok", f"Panelwright {version('panelwright')} on Python {platform.python_version()}.")
    system = f"{platform.system()} on {platform.machine()}, with {psutil.cpu_count()} cores and {memory:.0f} GB."
    yield Check("ok", system) if platform.system() == "Linux" else Check("note", f"{system} Only Linux has been tried.")
    try:
        import torch

        from panelwright.tools import device
    except (ImportError, OSError) as error:
        yield Check("fault", f"PyTorch does not load ({error}). Install it again.")
        return
    name, reason = (profile, "as asked") if profile else device.default_profile()
    chosen = device.best_device()
    card = f" ({torch.cuda.get_device_name()})" if chosen.type == "cuda" else ""
    precision = str(device.half_precision(chosen)).removeprefix("torch.")
    yield Check(
        "ok", f"PyTorch {version('torch')} on {chosen}{card}, in {precision}, with {device.memory() / 1e9:.0f} GB."
    )
    settings = read_setup(name).profile()
    yield Check("ok", f"The profile is {name} ({reason}).")
    yield from _models(settings)
    if settings.paid_models:
        yield _hosted(settings)
    free = shutil.disk_usage(".").free
    yield Check("ok" if free > LITTLE_ROOM else "fault", f"This folder's disk has {free / 1e9:.1f} GB free.")
    for extra, (purpose, *modules) in EXTRAS.items():
        if all(map(importlib.util.find_spec, modules)):
            yield Check("ok", f"The {extra} extra is installed, for {purpose}.")
        else:
            yield Check("note", f"For {purpose}, run in Panelwright's folder: pip install '.[{extra}]'")
    for language, sample in SCRIPTS.items():
        found = fonts.covering(set(sample), "")
        if missing := fonts.uncovered(sample, found):
            yield Check("note", f"{language} captions: {fonts.advice(missing)}")
        else:
            yield Check("ok", f"{language} captions are set in {found[0].family}.")


def project(folder: Path) -> Iterator[Check]:
    store = Store(folder)
    if (report := store.query("PRAGMA quick_check")) != [("ok",)]:
        yield Check("fault", f"The database is damaged ({report[0][0]}). Restore it from a copy.")
        return
    names, faults = files_in(store.story), []
    for name in names:
        try:
            store.read(name)
        except PanelwrightError as error:
            faults.append(Check("fault", str(error)))
    yield from faults or [Check("ok", f"{folder} is whole: its database, and the {len(names)} files that it uses.")]
    if store.status != "done":
        yield Check("note", f"Its status is {store.status}. Unless it is at work, go on with: panelwright resume")


def drawn(store: Store) -> Iterator[Check]:
    """Whether a finished story looks like the work of sound weights."""
    story = store.story
    names = [*(sheet.picture for sheet in story.sheets.values()), *(panel.delivered for panel in story.panels)]
    pictures = {name: Image.open(io.BytesIO(store.read(name))) for name in names if name}
    if blank := [name for name, picture in pictures.items() if max(ImageStat.Stat(picture).stddev) < BLANK]:
        yield Check("fault", f"{len(blank)} of {len(pictures)} pictures are blank, such as {store.folder / blank[0]}.")
    else:
        yield Check("ok", f"All {len(pictures)} pictures show something.")
    cast = sum(len(story.cast_of(panel)) for panel in story.panels)
    found = cast - sum(finding.kind == "missing" for panel in story.panels for finding in panel.findings)
    yield Check("ok" if found == cast else "note" if found else "fault", f"{found} of {cast} figures were found.")
    share = story.on_model or 0
    yield Check("ok" if share == 1 else "note", f"{share:.0%} of them match their sheets. Judge the rest by eye.")
    seconds = sum(entry.seconds or 0 for entry in store.transcript())
    yield Check("ok", f"The agents' tools took {seconds:.0f} s, without the loading of the image model.")
