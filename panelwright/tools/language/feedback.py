"""Turns the user's words into typed changes, or into a question. It never guesses at who or what is meant."""

import re
from dataclasses import dataclass

from panelwright import changes
from panelwright.changes import Change
from panelwright.tools.bench import Bench
from panelwright.tools.language import lexicon, looks
from panelwright.tools.language.mentions import Member, mentions
from panelwright.tools.language.numbering import PANEL, numbered
from panelwright.tools.language.words import content, first, hits, listed, lookup
from panelwright.values import Look, Trait, Value

_REMOVING = r"\b(remove|take .*?(?:off|away)|lose|drop|ditch|without|no|get rid of|(?:should)?n[o']t (?:wear|have))\b"
_DENYING = r"\b(don't|do not|never|not|keep|leave|isn't|shouldn't)\b"
_REPLACING = (
    r"\b(?:into|with|for|to|be|becomes?|is|as|make .+?) an? ([\w -]+?)(?: instead\b.*| please| everywhere)?[ .!]*$"
)
_VERBS = "make|give|turn|remove|redo|put|change|lock|delete"
_JOINS = rf"(?i); |(?<![DM]r)(?<!Mrs)\. |,? and (?:also |then )?(?=(?:{_VERBS}) )"
_STYLES = listed("""style sketch pencil watercolor watercolour comic sepia noir black_and_white cartoon painting
    anime manga charcoal pastel crayon ink photograph photorealistic""")
_PLOT = listed("ending end plot story beginning opening twist happen")
_FILLER = content(
    """make give change turn put add let want like would please could should everywhere throughout now instead rather
    colour color wear dress remove take lose drop ditch get rid more need think prefer paint recolour recolor dye switch
    new always whole story every panel page set time look happen place scene actually thanks"""
)
EXAMPLES = (
    'Try words like "make Emily\'s dress purple", "turn the hamster into a cat", "make scene 2 night", '
    '"redo panel 3 as a close-up" or "give it a happier ending".'
)


class Page(Value):
    text: str
    scene: int
    shows: tuple[str, ...]
    """The ids of its characters and props."""
    takes: int = 0
    """How many there are to choose from."""


class Understand(Value):
    text: str
    cast: tuple[Member, ...]
    props: tuple[Member, ...] = ()
    looks: dict[str, Look]
    scenes: tuple[str, ...]
    pages: tuple[Page, ...]
    asked: str | None = None
    """The user's last words, if they got a question. The text may be the answer."""
    seed: int = 0

    @property
    def panels(self) -> int:
        return len(self.pages)


class Understood(Value):
    changes: tuple[Change, ...] = ()
    question: str | None = None


class _Unclear(Exception):
    pass


@dataclass
class _Sentence:
    story: Understand
    text: str
    words: str
    """The text without its panel and scene numbers."""
    panels: tuple[int, ...]
    scenes: tuple[int, ...]
    who: list[str]

    def says(self, pattern: str) -> re.Match[str] | None:
        return re.search(pattern, self.words, re.IGNORECASE)

    def unexplained(self, *explained: str) -> set[str]:
        names = " ".join(f"{member.name} {member.category}" for member in self.story.cast)
        return content(self.words) - _FILLER - content(" ".join([names, *explained]))

    def one_character(self) -> str:
        if len(self.who) != 1:
            raise _Unclear(f"Whom do you mean? The cast is {', '.join(member.name for member in self.story.cast)}.")
        return self.who[0]


def _panel_work(said: _Sentence) -> Change | None:
    if (side := said.says(r"\b(?:on|to) the (left|right)\b")) and said.who:
        return changes.Move(
            who=said.one_character(), side="left" if side[1].lower() == "left" else "right", panels=said.panels
        )
    if not said.panels or said.who or said.says(_DENYING):
        return None
    if lock := said.says(r"\b(unlock|unfreeze)\b|\b(?:lock|freeze)\b"):
        return (changes.Unlock if lock[1] else changes.Lock)(panels=said.panels)
    if said.says(r"\b(delete|remove|cut|drop|get rid of)\b") and not said.unexplained("delete cut"):
        return changes.Delete(panels=said.panels)
    shot = lookup(said.words, lexicon.SHOTS) or (
        "close-up" if said.says("closer|zoom in") else "wide" if said.says("wide|zoom out") else None
    )
    redo = "redo redraw regenerate again try another version closeup close closer zoom wide wider medium portrait draw"
    if (shot or first(said.words, listed("redo redraw regenerate again another"))) and not said.unexplained(redo):
        return changes.Redo(panels=said.panels, shot=shot)
    return None


def _trait(said: _Sentence) -> Change | None:
    # In "change her red dress to blue" the wish comes last, and in "a blue dress instead of a red one" first.
    wish = re.split(r"(?i)\b(?:instead of|rather than)\b", said.words)[0]
    trait = looks.read_trait(wish)
    colours = [hit.phrase for hit in hits(wish, lexicon.COLOURS)]
    if trait and len(colours) > 1:
        trait = trait.but(colour=colours[-1])
    if trait is None and len(colours) == 1 and len(said.who) == 1:
        person = looks.is_person(next(member.category for member in said.story.cast if member.id == said.who[0]))
        trait = None if person else Trait(part="coat", colour=colours[0])
    if trait is None or said.unexplained(str(trait), *colours, *lexicon.WARDROBE[trait.part], *lexicon.COLOURS):
        return None
    if sum(bool(hits(wish, words)) for words in lexicon.WARDROBE.values()) > 1:
        raise _Unclear("Which of those should change? Give one change to a sentence.")
    if not said.who and not said.says(r"\b(both|them|their|all|each)\b"):
        said.who = [m.id for m in said.story.cast if (look := said.story.looks.get(m.id)) and look.trait(trait.part)]
    remove = bool(said.says(_REMOVING))
    if not remove and said.says(_DENYING):
        return None
    return changes.Dress(who=said.one_character(), trait=trait, remove=remove, panels=said.panels)


def _replacement(said: _Sentence) -> Change | None:
    new = said.says(_REPLACING)
    if not new or said.panels or said.says(_DENYING) or looks.read_trait(new[1]) or first(new[1], _STYLES + _PLOT):
        return None
    if not said.says(r"\b(turn|replace|swap|change|becomes?|instead)\b") and not first(new[1], lexicon.BEINGS):
        return None
    said.who = list(dict.fromkeys(m.id for m in mentions(said.words[: new.start(1)], said.story.cast, any_case=True)))
    return changes.Replace(who=said.one_character(), by=f"a {new[1].strip()}")


def _light(said: _Sentence) -> Change | None:
    table = {light: [*words, light, *["evening"] * (light == "sunset")] for light, words in lexicon.LIGHTS.items()}
    light = lookup(said.words, table)
    if light is None or said.who or said.says(_DENYING):
        return None
    place = said.unexplained(*table[light])
    named = tuple(n for n, description in enumerate(said.story.scenes, 1) if place and place <= content(description))
    if place and not named:
        return None
    every = () if said.panels else tuple(range(1, len(said.story.scenes) + 1))
    return changes.Relight(light=light, scenes=said.scenes or named or every, panels=said.panels)


def _style(said: _Sentence) -> Change | None:
    if said.panels or said.scenes or said.who or said.says(_DENYING) or not first(said.words, _STYLES):
        return None
    style = said.says(r".*\b(?:as|in|into|to|like|use|it|everything)\s+(?:an? |the style of )?(.+?)(?: please)?[ .!]*$")
    return changes.Restyle(style=style[1] if style else said.words.strip(" .!"))


def _plot(said: _Sentence) -> Change | None:
    count = said.story.panels
    if said.says(_DENYING):
        return None
    if said.says(r"\b(end|ends|ending)\b"):
        panels = said.panels or tuple(range(count - (count > 3), count + 1))
    elif said.says(r"\b(beginning|opening)\b"):
        panels = said.panels or (1,)
    elif said.says(r"\b(rewrite|plot|twist)\b|\bstory (more|less|\w+er)\b"):
        panels = said.panels or tuple(range(1, count + 1))
    else:
        return None
    return changes.Rewrite(feedback=said.text, panels=panels)


def _read(story: Understand, text: str, who: list[str]) -> tuple[Change, list[str]]:
    if re.fullmatch(
        r"(?i)\W*((ok(ay)?|yes|good|fine|great|approved?|looks (good|great|fine)|go (on|ahead)|continue)\W*)+", text
    ):
        return changes.Approve(), who
    quoted = re.search(r"(?i)\b(?:caption|text|say|read)\b.*?[\"\u201c](.+)[\"\u201d]", text)
    words = text.replace(quoted[1], "") if quoted else text.replace("\u2019", "'")
    panels, words = numbered(words, PANEL, story.panels)
    scenes, words = numbered(words, "scene", len(story.scenes))
    for noun, numbers, count in (("panel", panels, story.panels), ("scene", scenes, len(story.scenes))):
        if outside := [number for number in numbers if not 1 <= number <= count]:
            raise _Unclear(f"There is no {noun} {outside[0]}; the story has {count}. Which do you mean?")
    if quoted and len(panels) == 1:
        return changes.Caption(panel=panels[0], text=quoted[1]), who
    named = list(dict.fromkeys(mention.id for mention in mentions(words, story.cast, any_case=True)))
    inherits = re.search(r"(?i)\b(her|his|him|she|he)\b", words)
    said = _Sentence(story, text, words, panels, scenes, named or (who if inherits else []))
    for reader in (_light,) if scenes else (_panel_work, _trait, _replacement, _light, _style, _plot):
        if change := reader(said):
            return change, said.who
    raise _Unclear(f"What should change? The cast is {', '.join(member.name for member in story.cast)}. {EXAMPLES}")


def understand(bench: Bench, request: Understand) -> Understood:
    """All of the feedback is understood, or none of it is acted on."""
    sentences = [request.text] if re.search('["\u201c]', request.text) else re.split(_JOINS, request.text.strip())
    found: list[Change] = []
    who: list[str] = []
    try:
        for sentence in filter(str.strip, sentences):
            change, who = _read(request, sentence, who)
            found.append(change)
    except _Unclear as unclear:
        return Understood(question=str(unclear))
    deletions = {number for change in found if isinstance(change, changes.Delete) for number in change.panels}
    if len(deletions) >= request.panels:
        return Understood(question="That would leave no panel. Which should stay?")
    # Deleting comes last and at once, so that every number means what it did when the user wrote it.
    kept = [change for change in found if not isinstance(change, changes.Delete)]
    return Understood(changes=(*kept, *([changes.Delete(panels=tuple(sorted(deletions)))] if deletions else [])))
