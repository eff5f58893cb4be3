"""Says what this machine can do, and whether a project is whole. It changes nothing and calls no server."""

import importlib.metadata
import importlib.util
import platform
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from panelwright.configs.profile import Profile, locate, read_setup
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


class Check(NamedTuple):
    state: Literal["ok", "note", "fault"]
    """A note is something optional that is absent."""
    text: str


def _models(profile: Profile) -> Iterator[Check]:
    from huggingface_hub import try_to_load_from_cache

    language, vision = profile.language, profile.vision
    names = [*filter(None, [profile.diffusion.model, profile.diffusion.controlnet, *vision.model_dump().values()])]
    names += [vision.viewer] * (profile.audit.asks != "nothing" and not language.viewer)
    for name in dict.fromkeys(names + [language.writer, language.reader] * (not language.url)):
        if Path(locate(name)).is_dir():
            yield Check("ok", f"Model {name} is on this machine.")
        elif name.startswith("package:") or Path(name).is_absolute() or name.count("/") != 1:
            yield Check("fault", f"Model {name} is not there. Install again, or mend the profile.")
        elif any(isinstance(try_to_load_from_cache(name, file), str) for file in ("config.json", "model_index.json")):
            yield Check("ok", f"Model {name} is in the hub's cache.")
        else:
            yield Check("note", f"Model {name} will be downloaded when it is first needed.")


def machine(profile: str | None) -> Iterator[Check]:
    version = importlib.metadata.version
    yield Check("ok", f"Panelwright {version('panelwright')} on Python {platform.python_version()}.")
    try:
        from panelwright.tools import device
    except (ImportError, OSError) as error:
        yield Check("fault", f"PyTorch does not load ({error}). Install it again.")
        return
    name, reason = (profile, "as asked") if profile else device.default_profile()
    yield Check("ok", f"PyTorch {version('torch')} on {device.best_device()}, with {device.memory() / 1e9:.0f} GB.")
    settings = read_setup(name).profile()
    yield Check("ok", f"The profile is {name} ({reason}).")
    yield from _models(settings)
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
