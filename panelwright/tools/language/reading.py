"""Make-A-Storyboard 4.1: where a page happens, who is in it, and what each of them does."""

import re
from typing import Annotated

from panelwright.tools.bench import Bench
from panelwright.tools.language import lexicon
from panelwright.tools.language.ask import Reply, Text, ask, form, line
from panelwright.tools.language.looks import read_trait
from panelwright.tools.language.mentions import Member, clause, on_stage
from panelwright.tools.language.pronouns import with_objects_named
from panelwright.tools.language.question import Task
from panelwright.tools.language.sentences import QUOTED
from panelwright.tools.language.sight import in_sight, mended
from panelwright.tools.language.vocabulary import known, vocabulary
from panelwright.tools.language.words import WORD, content, first, listed, lookup, stem
from panelwright.values import Mood, Trait, Value

_FURNISHING = re.compile(
    r"[,;]| (?:with|full|under|against|near|by|where|that|which|at|filled|lined|covered|surrounded|bordered|decorated|"
    r"crowned|sprinkled|bathed|overlooking|bustling|made) "
)
ACTION = Task(
    "Say in a few words what one character is doing on a page, and name the thing that they hold or use.",
    (
        (
            "Page: Otto knelt in the grass while Pepper flew above him.\nWho: Pepper",
            {"action": "flying", "thing": "none"},
        ),
        (
            "Page: Nia carried a heavy basket, with Clover hopping behind.\nWho: Nia",
            {"action": "carrying a basket", "thing": "basket"},
        ),
        ("Page: Tom and Bo at the gate of the farm.\nWho: Bo", {"action": "standing", "thing": "none"}),
        (
            "Page: Ada gasped and pointed at the old rocket.\nWho: Ada",
            {"action": "pointing at a rocket", "thing": "rocket"},
        ),
    ),
)
PRONOUN = Task(
    "Say whom the page is about.",
    (("Cast: Otto the man, Nia the girl\nBefore: Otto met Nia.\nPage: She waved.", {"who": "Nia"}),),
)
SAME_PLACE = Task(
    "Say whether two descriptions are of the same place.",
    (
        ("First: a busy kitchen with copper pans\nSecond: by the stove in the kitchen", {"answer": "same"}),
        ("First: a dark pine forest\nSecond: a dark cellar", {"answer": "different"}),
        ("First: the castle gate\nSecond: a village far below the castle", {"answer": "different"}),
        ("First: a sandy beach\nSecond: the far end of the beach, with shells", {"answer": "same"}),
    ),
)

_DENIED = re.compile(r"(?:\bno longer|\bnot|n['\u2019]t|\bnever) (?:feel |felt |so |very )?(\w+)")
_WHERE_THINGS_ARE = re.compile(r"\bwhere they (?:were|are|went|had gone)\b")
_GOOD_NEWS = listed("find discover win give share hug")
_LEAVING = re.compile(r"\b(?:leaving|leaves|left)((?: [\w-]+){1,4}) behind\b")


class Action(Reply):
    action: Annotated[Text, line(70)]
    thing: Annotated[Text, line(24)]


class ReadPage(Value):
    page: str
    caption: str
    cast: tuple[Member, ...]
    previous_page: str
    previous_cast: tuple[str, ...]
    present: tuple[str, ...] | None = None
    """Who is seen, where the user's file lists them."""
    low_point: bool = False
    """Whether the Planner wrote it as one."""
    seed: int


class Deed(Value):
    who: str
    words: str
    """The character's own part of the page."""
    action: str
    mood: Mood
    thing: str | None
    puts_on: Trait | None
    takes_off: Trait | None


class Reading(Value):
    deeds: tuple[Deed, ...]


class PlacePage(Value):
    location: str
    scenes: dict[str, str]
    previous: str | None
    seed: int


class Placing(Value):
    scene: str | None
    """None for a place not seen before."""
    reason: str


def _present(bench: Bench, request: ReadPage) -> list[str]:
    if request.present is not None:
        return list(request.present)
    cast = request.cast
    named = on_stage(in_sight(request.page), cast) or on_stage(request.page, cast)
    said = {word.lower() for word in WORD.findall(_WHERE_THINGS_ARE.sub(" ", QUOTED.sub(" ", request.page)))}
    # After a name, a "them" that was people has been named already.
    if (said - {"them"} if named else said) & set(lexicon.PLURAL_PRONOUNS) and len(named) < 2:
        group = request.previous_cast if len(request.previous_cast) > 1 else [member.id for member in cast]
        return list(dict.fromkeys([*named, *group]))
    if named or not cast or not said & set(lexicon.SINGULAR_PRONOUNS):
        return named
    ids = {member.name: member.id for member in cast}
    names = ", ".join(f"{member.name} the {member.category}" for member in cast)
    prompt = f"Cast: {names}\nBefore: {request.previous_page}\nPage: {request.page}"
    return [ids[dict(ask(bench, "reader", PRONOUN, prompt, form({"who": list(ids)}), request.seed))["who"]]]


def _costume(words: str, verbs: list[str]) -> Trait | None:
    said = re.search(rf"\b(?:{'|'.join(verbs)})\b((?: [\w-]+){{1,4}})", words)
    trait = read_trait(said[1]) if said else None
    return trait if trait and trait.part not in ("skin", "coat", "hair") else None


def _action(bench: Bench, request: ReadPage, member: Member, words: str) -> tuple[str, str | None]:
    """What the character does, and the thing that it uses."""
    # A closed world looks up its poses and props in the character's own words, and a model could only shorten those.
    if vocabulary(bench):
        return next(filter(content, re.split("[,;] | (?:as|when|where|because) ", words)), "standing"), None
    answer = ask(bench, "reader", ACTION, f"Page: {request.page}\nWho: {member.name}", Action, request.seed)
    # A small model lends one character another's deed, or invents one. The character's own words overrule it.
    own = content(words) or content(request.page)
    verb = next(iter(WORD.findall(answer.action)), "")
    action = answer.action if stem(verb) in own or not content(words) else words
    names = content(" ".join(f"{other.name} {other.category}" for other in request.cast))
    thing = content(answer.thing)
    is_thing = thing and thing <= own and not thing & names and not first(answer.thing, lexicon.BODY_PARTS)
    return action, answer.thing.lower() if is_thing and not read_trait(answer.thing) else None


def _mood(words: str) -> Mood | None:
    denied = _DENIED.search(words)
    if denied and lookup(denied[1], lexicon.MOODS) in ("sad", "surprised", "angry"):
        return "happy"
    return lookup(mended(_DENIED.sub("", words)), lexicon.MOODS)


def _deed(bench: Bench, request: ReadPage, member: Member) -> Deed:
    words = clause(request.page, member.id, request.cast)
    action, thing = _action(bench, request, member, words)
    low = request.low_point and not first(in_sight(words), _GOOD_NEWS)
    unsaid: Mood = "sad" if low or first(mended(request.page), lexicon.TROUBLE) else "happy"
    told = f"{words}. {clause(request.caption, member.id, request.cast)}"
    return Deed(
        who=member.id,
        words=words,
        action=action,
        mood=_mood(words) or _mood(request.page) or unsaid,
        thing=thing,
        puts_on=_costume(told, lexicon.PUTTING_ON),
        takes_off=_costume(_LEAVING.sub(r"loses\1", told), lexicon.TAKING_OFF),
    )


def read_page(bench: Bench, request: ReadPage) -> Reading:
    """Resolves a page's pronouns, and says what each character on it does."""
    members = {member.id: member for member in request.cast}
    request = request.but(page=with_objects_named(request.page, request.cast, request.previous_cast))
    return Reading(deeds=tuple(_deed(bench, request, members[who]) for who in _present(bench, request)))


def _core(location: str) -> list[str]:
    """The words that name a place, without those that furnish it: a laboratory "overlooking the park" is no park."""
    naming = _FURNISHING.split(re.sub(r"(?i)^((?:an? |the )?\w+),", r"\1", location))[0]
    return [stem(word) for word in WORD.findall(naming) if content(word)] or sorted(content(location))


def place_page(bench: Bench, request: PlacePage) -> Placing:
    """Decides whether a page happens somewhere that the story has already been."""
    if lexicon.is_vague(request.location) and request.previous:
        return Placing(scene=request.previous, reason="it names no new place")
    core = _core(request.location)
    latest_first = sorted(request.scenes, key=lambda scene: scene != request.previous)
    cores = {scene: _core(request.scenes[scene]) for scene in latest_first}
    for scene, said in cores.items():
        if core == said or (
            core and said and core[-1] == said[-1] and (set(core) <= set(said) or set(said) <= set(core))
        ):
            return Placing(scene=scene, reason="one description holds the other")
    world = vocabulary(bench)
    drawn_as = world and known(request.location, world.places)
    alike = [scene for scene, said in cores.items() if set(core[-1:]) & set(said) or set(said[-1:]) & set(core)]
    for scene in alike[:2]:
        if world and drawn_as and drawn_as == known(request.scenes[scene], world.places):
            return Placing(scene=scene, reason="they share a noun, and would be drawn alike")
        prompt = f"First: {request.scenes[scene]}\nSecond: {request.location}"
        answer = ask(bench, "reader", SAME_PLACE, prompt, form({"answer": ["same", "different"]}), request.seed)
        if dict(answer)["answer"] == "same":
            return Placing(scene=scene, reason="the language model takes them for one place")
    return Placing(scene=None, reason="no earlier scene fits")
