"""Finished stories with known faults in them, rendered by the training world or drawn by the pocket model."""

import dataclasses
from pathlib import Path
from random import Random
from typing import Literal, NamedTuple

from PIL import Image, ImageChops

from benchmarks.plans import NAMES
from panelwright.agents.briefing import Briefing
from panelwright.configs.profile import Setup
from panelwright.memory.panels import Appearance, Panel
from panelwright.memory.sheets import Sheet
from panelwright.memory.store import Store
from panelwright.memory.story import Brief, Character, Loop, Scene, Story
from panelwright.tools.bench import Bench
from panelwright.tools.diffusion.merge import merge_panels
from panelwright.tools.diffusion.sheets import draw_sheet
from panelwright.tools.language import looks
from panelwright.tools.language.wording import WordCharacter, WordPlace, word_character, word_place
from panelwright.tools.requests import DrawSheet, MergePanels
from panelwright.tools.vision.masks import bounds
from panelwright.values import Box, Look, Trait, Value, files_in
from training import world

Source = Literal["rendered", "diffusion"]
COLOUR_FAULTS = ("top", "hair", "coat")
SHAPE_FAULTS = ("hat", "cape", "scarf", "glasses", "hairstyle")
PANEL_FAULTS = ("wrong", "missing", "doubled", "room")
POSES = [pose for pose in world.POSES if pose != "holding"]
MOODS = ["happy", "happy", "happy", "sad", "surprised"]
MOONLIGHT = (176, 186, 226)
"""The world's figures keep their colours at night. Half of its night stories are dimmed by this, as paintings are."""


class Planted(Value):
    fault: str | None
    subject: str | None
    boxes: dict[str, Box] = {}  # noqa: RUF012
    """Where each figure truly is. The product is not told."""


class Truth(Value):
    conditions: tuple[str, ...]
    panels: tuple[Planted, ...]


class _Page(NamedTuple):
    planted: Planted
    meant: dict[str, tuple[str, str]]
    """The sheet and the pose of each subject."""
    shown: list[tuple[str, world.Character, str]]
    close: bool
    mood: str


def _unworn(who: world.Character, rng: Random) -> str:
    worn = {who.coat, who.top, who.hair, who.hat_colour, who.cape, who.scarf}
    return rng.choice([colour for colour in world.COLOURS if colour not in worn])


def _someone(rng: Random, unlike: str = "") -> world.Character:
    while (who := world.random_character(rng)).kind in (*world.CREATURES, unlike):
        pass
    return who


def altered(who: world.Character, fault: str, rng: Random) -> world.Character | None:
    """None if this character cannot have that fault."""
    colour, person = _unworn(who, rng), who.kind in world.PEOPLE
    hairy = person and who.hairstyle != "bald"
    styles = [style for style in world.PEOPLE[who.kind].hairstyles if style != who.hairstyle] if person else []
    options = {
        "top": who.garment and {"top": colour},
        "hair": hairy and {"hair": rng.choice([shade for shade in world.HAIR if shade != who.hair])},
        "coat": {"coat": rng.choice([skin for skin in world.SKIN if skin != who.coat]) if person else colour},
        "hat": {"hat": None if who.hat else rng.choice(world.HATS), "hat_colour": colour},
        "cape": {"cape": None if who.cape else colour},
        "scarf": {"scarf": None if who.scarf else colour},
        "glasses": {"glasses": not who.glasses},
        "hairstyle": styles and {"hairstyle": rng.choice(styles)},
    }
    if fault == "wrong":
        return _someone(rng, who.kind)
    return dataclasses.replace(who, **changes) if isinstance(changes := options[fault], dict) else None


def _page(rng: Random, worn: dict[str, tuple[str, world.Character]], close: bool, sketch: bool) -> _Page:
    subjects = [rng.choice(list(worn))] if close or rng.random() < 0.15 else list(worn)
    poses = {one: rng.choice(["standing", "waving", "pointing"] if close else POSES) for one in subjects}
    shown = [(one, worn[one][1], poses[one]) for one in subjects]
    fault, subject = None, None
    while not fault and (subject or rng.random() < 0.7):
        # A pencil sketch has no colours to get wrong.
        fault = rng.choice([*COLOUR_FAULTS * (not sketch), *SHAPE_FAULTS, *PANEL_FAULTS])
        index = rng.randrange(len(shown))
        subject, who, pose = shown[index]
        if fault == "missing":
            del shown[index]
        elif fault == "doubled" and not close:
            shown.append(("double", who, rng.choice(POSES[:4])))
        elif fault not in ("room", "doubled") and (other := altered(who, fault, rng)):
            shown[index] = subject, other, pose
        elif fault != "room":
            fault = None
    planted = Planted(fault=fault, subject=None if fault == "room" else subject)
    return _Page(planted, {one: (worn[one][0], poses[one]) for one in subjects}, shown, close, rng.choice(MOODS))


def _look(who: world.Character) -> Look:
    person = who.kind in world.PEOPLE
    traits = [
        Trait(part="skin" if person else "coat", colour=who.coat or ""),
        person and Trait(part="hair", item=who.hairstyle or "", colour=who.hair or ""),
        who.beard and Trait(part="beard", item="beard"),
        who.garment and Trait(part="top", item="striped " * who.striped + who.garment, colour=who.top or ""),
        who.garment in ("shirt", "coat") and person and Trait(part="bottom", item="pants", colour=who.bottom),
        who.hat and Trait(part="hat", item=who.hat, colour="" if who.hat == "crown" else who.hat_colour),
        who.cape and Trait(part="cape", item="cape", colour=who.cape),
        who.scarf and Trait(part="scarf", item="scarf", colour=who.scarf),
        who.glasses and Trait(part="glasses", item="glasses"),
    ]
    return Look(noun=who.kind, traits=tuple(trait for trait in traits if isinstance(trait, Trait)))


def _sheet(bench: Bench, sheet_id: str, subject: str, who: world.Character) -> Sheet:
    sheet = Sheet(id=sheet_id, subject=subject, kind="character", category=who.kind, look=_look(who))
    told = looks.describe(_look(who), "")
    request = WordCharacter(look=_look(who), category=who.kind, description=told, mark=sheet.mark)
    return sheet.but(description=told, wording=word_character(bench, request))


def _plate(bench: Bench, sheet_id: str, place: world.Place) -> Sheet:
    told = (world.INDOORS.get(place.kind) or world.OUTDOORS[place.kind]).words[0]
    sheet = Sheet(id=sheet_id, subject=sheet_id, kind="scene", description=told)
    wording = word_place(bench, WordPlace(description=told, mark=sheet.mark))
    return sheet.but(wording=wording, light="night" if place.time == "night" else "day")


def _panel(number: int, page: _Page, plate: Sheet) -> Panel:
    text = " while ".join(f"{subject.title()} is {pose}" for subject, (_, pose) in page.meant.items()) + "."
    cast = tuple(
        Appearance(subject=subject, sheet=sheet, action=pose, pose=pose).but(mood=page.mood)
        for subject, (sheet, pose) in page.meant.items()
    )
    shot: Literal["close-up", "medium"] = "close-up" if page.close else "medium"
    panel = Panel(id=f"p{number}", text=text, picture=text, location=plate.description, shot=shot, cast=cast)
    return panel.but(scene=plate.id, plate=plate.id, light=plate.light)


class _Script(NamedTuple):
    story: Story
    looks: dict[str, world.Character]
    places: dict[str, world.Place]
    pages: list[_Page]
    conditions: tuple[str, ...]


def _script(bench: Bench, setup: Setup, seed: int, source: Source) -> _Script:
    rng = Random(f"planted {source} {seed}")
    conditions = [("sketch",), ("night",), (), (), ("sketch",), ("night", "dimmed"), (), (), (), ()][seed % 10]
    time, first = "night" if "night" in conditions else "day", _someone(rng)
    cast = {}
    for name, who in zip(rng.sample(NAMES, 2), (first, _someone(rng, first.kind)), strict=True):
        # The world seldom gives anyone a thing to lose.
        cast[name.lower()] = altered(who, rng.choice(SHAPE_FAULTS[:4]), rng) or who
    kinds = [
        kind
        for kind in rng.choice([list(world.INDOORS), list(world.OUTDOORS)])
        if kind not in ("underwater", "space", "cave")
    ]
    places = {
        name: world.Place(kind, rng.getrandbits(32), time)
        for name, kind in zip(("scene", "elsewhere"), rng.sample(kinds, 2), strict=True)
    }
    worn, known, pages = {subject: (subject, who) for subject, who in cast.items()}, dict(cast), []
    for number in range(6):
        if number == 4 and rng.random() < 0.4:  # a change of costume that the story intends
            subject = rng.choice(list(cast))
            known[f"{subject}-2"] = altered(cast[subject], rng.choice(SHAPE_FAULTS[:3]), rng) or cast[subject]
            worn[subject] = f"{subject}-2", known[f"{subject}-2"]
        pages.append(_page(rng, worn, number == 2, "sketch" in conditions))
    sheets = [_sheet(bench, name, name.removesuffix("-2"), who) for name, who in known.items()]
    plate, style = (
        _plate(bench, "scene", places["scene"]),
        "pencil sketch" if "sketch" in conditions else "flat illustration",
    )
    story = Story(
        brief=Brief(idea="", panels=6, style=style, story_style="picture book", aspect=1, seed=seed, setup=setup),
        title=f"Planted {seed}",
        planned=True,
        characters=tuple(
            Character(id=s.id, name=s.id.title(), category=s.category, description=s.description) for s in sheets[:2]
        ),
        scenes=(Scene(id="scene", description=plate.description, light=plate.light),),
        panels=tuple(_panel(number, page, plate) for number, page in enumerate(pages, 1)),
        style=plate.words.but(label="style", text=style),
        loop=Loop(closed=True),
    )
    return _Script(story.with_sheets(*sheets, plate), known, places, pages, conditions)


def _rendered(bench: Bench, script: _Script) -> tuple[Story, list[dict[str, Box]]]:
    story, rng = script.story, Random(script.story.brief.seed)
    style, plain = "sketch" if "sketch" in script.conditions else "flat", world.Place("plain", 0, "day")

    def render(shot: world.Shot) -> tuple[str, list[Box]]:
        pixels, labels, _ = world.render(dataclasses.replace(shot, style=style), rng)
        picture = Image.fromarray(pixels)
        if "dimmed" in script.conditions and shot.place != plain:
            picture = ImageChops.multiply(picture, Image.new("RGB", picture.size, MOONLIGHT))
        return bench.keep_picture(picture), [bounds(labels // 16 == slot + 1) for slot in range(len(shot.cast))]

    shots = {name: world.Shot([who], ["standing"], plain) for name, who in script.looks.items()}
    shots["scene"] = world.Shot([], [], script.places["scene"])
    story = story.with_sheets(*(story.sheets[name].but(picture=render(shot)[0]) for name, shot in shots.items()))
    truths = []
    for panel, page in zip(story.panels, script.pages, strict=True):
        place = script.places["elsewhere" if page.planted.fault == "room" else "scene"]
        shown, framing = rng.sample(page.shown, len(page.shown)), "close" if page.close else "medium"
        image, boxes = render(world.Shot([s[1] for s in shown], [s[2] for s in shown], place, page.mood, None, framing))
        story = story.with_panels(panel.but(image=image, own=True))
        truths.append({subject: box for (subject, *_), box in zip(shown, boxes, strict=True)})
    return story, truths


def _as_staged(appearance: Appearance) -> Appearance:
    return appearance.but(side="side") if appearance.pose in ("walking", "running") else appearance


def _diffused(bench: Bench, script: _Script) -> tuple[Story, list[dict[str, Box]]]:
    """Each panel is merged from the words for what it is to show, which are not those of its sheets."""
    story = script.story.with_sheets(_plate(bench, "elsewhere", script.places["elsewhere"]))
    briefing = Briefing(story, bench.profile)
    for number, sheet in enumerate(story.sheets.values()):
        label, seed = None if sheet.kind == "scene" else sheet.words.label, 10 * story.brief.seed + number
        request = DrawSheet(prompt=briefing.prompts.to_draw(sheet), label=label, size=briefing.size, seed=seed)
        story = story.with_sheets(sheet.but(picture=draw_sheet(bench, request).file))
    stagings = []
    for panel, page in zip(story.panels, script.pages, strict=True):
        sheets = [_sheet(bench, f"shown-{subject}", subject, who) for subject, who, _ in page.shown]
        cast = [
            Appearance(subject=sheet.subject, sheet=sheet.id, pose=pose).but(mood=page.mood)
            for sheet, (*_, pose) in zip(sheets, page.shown, strict=True)
        ]
        doubled = story.but(characters=(*story.characters, story.characters[0].but(id="double")))
        faulty = panel.but(
            cast=tuple(map(_as_staged, cast)), plate="elsewhere" if page.planted.fault == "room" else "scene"
        )
        stagings.append(Briefing(doubled.with_sheets(*sheets), bench.profile).staging(faulty))
    drawn = merge_panels(bench, MergePanels(panels=tuple(stagings), size=briefing.size)).panels
    for panel, one in zip(story.panels, drawn, strict=True):
        boxed = panel.but(cast=tuple(_as_staged(a).but(box=one.boxes.get(a.subject)) for a in panel.appearances))
        story = story.with_panels(boxed.but(image=one.file))
    return story.but(sheets={k: v for k, v in story.sheets.items() if k != "elsewhere"}), [one.boxes for one in drawn]


def plant(bench: Bench, setup: Setup, folder: Path, seed: int, source: Source) -> None:
    """Makes a finished project that has not been audited, with the truth about it in truth.json."""
    script = _script(bench, setup, seed, source)
    story, boxes = (_rendered if source == "rendered" else _diffused)(bench, script)
    Store.create(folder, story, [(name, bench.files[name]) for name in files_in(story)]).set_status("done")
    panels = tuple(page.planted.but(boxes=own) for page, own in zip(script.pages, boxes, strict=True))
    (folder / "truth.json").write_text(Truth(conditions=script.conditions, panels=panels).model_dump_json())
