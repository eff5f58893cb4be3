"""Checks what a user asks for, and turns it into the first revision of a story."""

import re
import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from panelwright import limits
from panelwright.configs.departures import departures
from panelwright.configs.downloads import restrictions
from panelwright.configs.profile import Setup, read_setup
from panelwright.configs.trust import check_url, trust
from panelwright.errors import Mistake
from panelwright.formats.pictures import list_pictures
from panelwright.formats.readers import read_source
from panelwright.formats.readers.source import Plan
from panelwright.intake import Intake, Paths
from panelwright.memory.sequel import inherit
from panelwright.memory.spending import check_cap
from panelwright.memory.store import Store
from panelwright.memory.story import LANGUAGE, Adapting, Brief, Story
from panelwright.tools.language import readability
from panelwright.tools.language.languages import language_of, name_of
from panelwright.tools.language.words import first
from panelwright.values import Method, Start

DEFAULT_PANELS = 6


@dataclass(frozen=True)
class Options:
    """The options of `panelwright new`."""

    panels: int | None = None
    style: str | None = None
    story_style: str | None = None
    language: str | None = None
    profile: str | None = None
    seed: int = 0
    llm: str | None = None
    llm_url: str | None = None
    vlm: str | None = None
    references: Mapping[str, Paths] = field(default_factory=dict)
    image_prompts: Mapping[str, Paths] = field(default_factory=dict)
    loras: Mapping[str, str | Path] = field(default_factory=dict)
    triggers: Mapping[str, str] = field(default_factory=dict)
    method: Method | Literal["auto"] | None = None
    start: Start | None = None
    style_picture: str | Path | None = None
    cast: str | Path | None = None
    pictures: str | Path | None = None
    aspect: str = "1:1"
    review: bool = False
    spend: float | None = None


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
    setup = setup.changed({"language": {"writer": llm, "reader": llm, "restates": True}}) if llm else setup
    return setup


def _aspect(text: str) -> float:
    sides = re.fullmatch(r"\s*(\d+(?:\.\d+)?)\s*:\s*(\d+(?:\.\d+)?)\s*", text)
    aspect = float(sides[1]) / float(sides[2]) if sides and float(sides[2]) else 0
    if not 1 / limits.ASPECT <= aspect <= limits.ASPECT:
        raise Mistake(
            f'--aspect takes W:H between 1:{limits.ASPECT} and {limits.ASPECT}:1, such as 16:9, not "{text}".'
        )
    return aspect


def check_panels(asked: int | None) -> None:
    if asked is not None and not 1 <= asked <= limits.PANELS:
        raise Mistake(f"--panels takes a number from 1 to {limits.PANELS}, not {asked}.")


def _panels(asked: int | None, plan: Plan | None) -> int:
    if plan and asked not in (None, len(plan.panels)):
        raise Mistake(f"The plan has {len(plan.panels)} pages, not {asked}. Leave out --panels, or edit the plan.")
    return len(plan.panels) if plan else asked or DEFAULT_PANELS


def _read(source: Path, options: Options) -> Plan:
    """Prose is divided into a page for each of the user's pictures."""
    pages = options.panels or (len(list_pictures(Path(options.pictures))) if options.pictures else None)
    return read_source(source, pages, options.language)


def _language(asked: str | None, words: str) -> str:
    if asked is not None and not re.fullmatch(LANGUAGE, asked):
        raise Mistake(f'--language takes a tag such as fr, ja or zh-Hant, not "{asked}".')
    code, dash, rest = (asked or language_of(words)).partition("-")
    return "en" if code.lower() == "en" else code.lower() + dash + rest


def to_adapt(plan: Plan, language: str) -> tuple[Adapting, ...]:
    """What the Splitter must do before it can stage these pages."""
    english = language == "en" and language_of(" ".join(panel.picture for panel in plan.panels)) == "en"
    return plan.to_adapt if english else ("translate", *plan.to_adapt)


def reading_notes(story: Story) -> list[str]:
    """On the user's own English text, if it is for children."""
    age = readability.readers_age(story.brief.story_style, story.brief.setup.profile().reading.age)
    if age is None or story.brief.language != "en":
        return []
    texts, names = [panel.text for panel in story.panels], [who.name for who in story.characters]
    hardest = [story.panels[place] for place in sorted(readability.too_hard(texts, names, age)[:5])]
    kept = f" Your words are kept as they are; the hardest are in {story.where(hardest)}." * bool(hardest)
    return [readability.verdict(texts, names, age) + kept]


def with_cap(setup: Setup, dollars: float | None) -> Setup:
    check_cap(dollars)
    if dollars is not None and not setup.profile().paid_models:
        raise Mistake(f"--spend caps what the Images API may cost, and the {setup.name} profile pays for nothing.")
    return setup if dollars is None else setup.changed({"hosted": {"cap": dollars}})


def new_account(setup: Setup) -> str:
    return secrets.token_hex(16) if setup.profile().paid_models else ""


def choose_setup(options: Options, earlier: Story | None = None) -> tuple[Setup, list[str]]:
    """Also returns what the user should be told of it."""
    name, reason = options.profile, "as asked"
    if name is None and earlier:
        setup, reason = earlier.brief.setup, "as the cast was"
        if setup.profile().paid_models:
            raise Mistake("The project given to --cast pays for its pictures. Say with --profile what this one uses.")
        # These stay behind: they may name a server that this user never chose, or take a safeguard away.
        setup = setup.but(changes={k: v for k, v in setup.changes.items() if k not in ("language", "screening")})
    else:
        if name is None:
            from panelwright.tools.device import default_profile

            name, reason = default_profile()
        setup = read_setup(name)
    setup = with_cap(with_language(setup, options.llm, options.llm_url), options.spend)
    if options.vlm:
        where = "language" if setup.profile().language.url else "vision"
        setup = setup.changed({where: {"viewer": options.vlm}, "audit": {"asks": "comparison"}})
    setup = setup.changed({"concepts": {"method": options.method}}) if options.method else setup
    setup = setup.changed({"merge": {"start": options.start}}) if options.start else setup
    profile = setup.profile()
    for option in ("method", "start"):
        if getattr(options, option):
            profile.check_learns(f"--{option}")
    profile.check_method(profile.concepts.method_for(own=True))
    if profile.language.url:
        trust(profile.language.url)
    draft = " It is a small draft model with a closed world." * (profile.diffusion.vocabulary is not None)
    notes = [f"Using the {setup.name} profile ({reason}).{draft}", *restrictions(profile), *departures(profile)]
    if profile.paid_models:
        check_url(profile.hosted.url, "hosted.url")
        notes.append(
            f"Prompts and pictures go to {profile.hosted.url}, with a spending cap of ${profile.hosted.cap:.2f}."
        )
    return setup, notes


def _check_names(options: Options, plan: Plan) -> None:
    words = [f"{who.name} {who.category}" for who in plan.characters]
    words += [f"{panel.picture} {panel.location}" for panel in plan.panels]
    for option, names in (
        ("reference", options.references),
        ("image-prompt", options.image_prompts),
        ("lora", options.loras),
    ):
        if unknown := [name for name in names if not first(" ".join(words), [name])]:
            cast = ", ".join(who.name for who in plan.characters)
            cure = f"Its cast is {cast}." if cast else "Spell it as the story does."
            raise Mistake(f'--{option} names "{unknown[0]}", which is not in the plan. {cure}')


def begin(idea: str | None, source: Path | None, options: Options, intake: Intake) -> tuple[Story, list[str]]:
    """Returns the story and what the user should be told. The user's files go to `intake`."""
    if (idea is None) == (source is None):
        raise Mistake("Give either an idea or --from FILE.")
    if options.pictures and not source:
        raise Mistake("--pictures needs --from FILE, a plan with a page for each picture.")
    check_panels(options.panels)
    plan = _read(source, options) if source else None
    idea = "" if idea is None else check_text(idea, "idea")
    panels, aspect = _panels(options.panels, plan), _aspect(options.aspect)
    if plan:
        _check_names(options, plan)
    earlier = Store(Path(options.cast)) if options.cast else None
    setup, notes = choose_setup(options, earlier.story if earlier else None)
    told = (plan and plan.story_style) or "picture book"
    given = {name.casefold() for name in (*options.references, *options.image_prompts, *options.loras)}
    beside = {name: paths for name, paths in plan.references.items() if name.casefold() not in given} if plan else {}
    brief = Brief(
        idea=idea,
        panels=panels,
        style=setup.profile().diffusion.style if options.style is None else check_text(options.style, "style"),
        story_style=told if options.story_style is None else check_text(options.story_style, "story style"),
        aspect=aspect,
        seed=options.seed,
        setup=setup,
        references=intake.references(
            {**beside, **options.references}, options.image_prompts, options.loras, options.triggers, setup.profile()
        ),
        style_picture=intake.picture(options.style_picture) if options.style_picture else None,
        language=_language(options.language, " ".join(panel.text for panel in plan.panels) if plan else idea),
        author=plan.author if plan else "",
        story_id=plan.story_id if plan else None,
        enlarges=bool(setup.profile().vision.upscaler),
        account=new_account(setup),
    )
    story = Story(brief=brief, gates=("plan", "sheets") if options.review else ())
    if brief.language != "en" and options.language is None:
        notes.append(f"The story seems to be in {name_of(brief.language)}. If it is not, start again with --language.")
    if plan:
        story = story.but(to_adapt=to_adapt(plan, brief.language))
        story = story.but(title=plan.title, characters=plan.characters, panels=plan.panels, planned=True)
        notes += [f"{source}: {note}." for note in plan.notes] + reading_notes(story)
    if earlier:
        if plan and "depict" in plan.to_adapt:  # prose, whose own cast is not yet known
            words = " ".join(panel.text for panel in plan.panels)
            story = story.but(characters=tuple(who for who in earlier.story.characters if first(words, [who.name])))
        story = inherit(story, earlier.story, keep_style=options.style is None and not options.style_picture)
        intake.adopt(story, earlier)
    return intake.panels(story, Path(options.pictures)) if options.pictures else story, notes
