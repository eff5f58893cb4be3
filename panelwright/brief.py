"""Checks what a user asks for, and turns it into the first revision of a story."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from panelwright import limits
from panelwright.configs.profile import Setup, read_setup
from panelwright.configs.trust import trust
from panelwright.errors import Mistake
from panelwright.formats.pictures import read_picture
from panelwright.formats.plan import Plan, read_plan
from panelwright.memory.story import Brief, Story
from panelwright.tools.bench import png
from panelwright.tools.language.words import first
from panelwright.values import File, file_name

DEFAULT_PANELS = 6


@dataclass(frozen=True)
class Options:
    """The options of `panelwright new`."""

    panels: int | None = None
    style: str | None = None
    story_style: str = "picture book"
    profile: str | None = None
    seed: int = 0
    llm: str | None = None
    llm_url: str | None = None
    references: Mapping[str, Path] = field(default_factory=dict)
    aspect: str = "1:1"
    review: bool = False


def check_text(text: str, what: str) -> str:
    if not any(char.isalnum() for char in text):
        raise Mistake(f"The {what} is empty. Put it in words.")
    if len(text) > limits.TEXT:
        raise Mistake(f"The {what} has {len(text)} characters, and the limit is {limits.TEXT}. Shorten it.")
    if re.search("[\ud800-\udfff]", text):
        raise Mistake(f"The {what} is not UTF-8 text.")
    return text.strip()


def with_language(setup: Setup, llm: str | None, url: str | None) -> Setup:
    if url:
        if not llm and not setup.profile().language.url:
            raise Mistake("--llm-url needs --llm, the name of a model on that server.")
        setup = setup.changed({"language": {"url": url}})
    setup = setup.changed({"language": {"writer": llm, "reader": llm}}) if llm else setup
    return setup


def _aspect(text: str) -> float:
    sides = re.fullmatch(r"\s*(\d+(?:\.\d+)?)\s*:\s*(\d+(?:\.\d+)?)\s*", text)
    aspect = float(sides[1]) / float(sides[2]) if sides and float(sides[2]) else 0
    if not 1 / limits.ASPECT <= aspect <= limits.ASPECT:
        raise Mistake(
            f'--aspect takes W:H between 1:{limits.ASPECT} and {limits.ASPECT}:1, such as 16:9, not "{text}".'
        )
    return aspect


def _panels(asked: int | None, plan: Plan | None) -> int:
    if asked is not None and not 1 <= asked <= limits.PANELS:
        raise Mistake(f"--panels takes a number from 1 to {limits.PANELS}, not {asked}.")
    if plan and asked not in (None, len(plan.panels)):
        raise Mistake(f"The plan has {len(plan.panels)} pages, not {asked}. Leave out --panels, or edit the plan.")
    return len(plan.panels) if plan else asked or DEFAULT_PANELS


def _setup(options: Options) -> tuple[Setup, str]:
    name, reason = options.profile, "as asked"
    if name is None:
        from panelwright.tools.device import default_profile

        name, reason = default_profile()
    setup = with_language(read_setup(name), options.llm, options.llm_url)
    if url := setup.profile().language.url:
        trust(url)
    draft = " It is a small draft model with a closed world." * (setup.profile().diffusion.vocabulary is not None)
    return setup, f"Using the {setup.name} profile ({reason}).{draft}"


def begin(idea: str | None, source: Path | None, options: Options) -> tuple[Story, dict[File, bytes], list[str]]:
    """Returns the story, the user's pictures, and what the user should be told."""
    if (idea is None) == (source is None):
        raise Mistake("Give either an idea or --from FILE.")
    plan = read_plan(source) if source else None
    idea = "" if idea is None else check_text(idea, "idea")
    panels, aspect = _panels(options.panels, plan), _aspect(options.aspect)
    pictures = {name: png(read_picture(path)) for name, path in options.references.items()}
    if plan:
        words = [f"{who.name} {who.category}" for who in plan.characters] + [
            f"{p.picture} {p.location}" for p in plan.panels
        ]
        if unknown := [name for name in pictures if not first(" ".join(words), [name])]:
            cast = ", ".join(who.name for who in plan.characters)
            raise Mistake(f'--reference names "{unknown[0]}", which is not in the plan. Its cast is {cast}.')
    setup, note = _setup(options)
    brief = Brief(
        idea=idea,
        panels=panels,
        style=setup.profile().diffusion.style if options.style is None else check_text(options.style, "style"),
        story_style=check_text(options.story_style, "story style"),
        aspect=aspect,
        seed=options.seed,
        setup=setup,
        references={name: file_name(data, "png") for name, data in pictures.items()},
    )
    story, notes = Story(brief=brief, gates=("plan", "sheets") if options.review else ()), [note]
    if plan:
        story = story.but(title=plan.title, characters=plan.characters, panels=plan.panels, planned=True)
        notes += [f"Mended {source}, {mending}" for mending in plan.mended]
    return story, {file_name(data, "png"): data for data in pictures.values()}, notes
