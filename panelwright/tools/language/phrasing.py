"""Patterns that hold the writer's sentences to what a closed world can show. The idea's own words stay open to it."""

import os
import re
import string
from collections.abc import Iterable
from itertools import groupby
from operator import itemgetter

from panelwright.tools.language import lexicon
from panelwright.tools.language.verbs import DETERMINERS
from panelwright.tools.language.vocabulary import Vocabulary, all_words
from panelwright.tools.language.words import FUNCTION_WORDS, WORD, listed, own_words, past_forms

_PLAIN_VERBS = listed("find nod shake make put open drop throw catch pick knock wake try start get lose blow")
"""They draw as standing, but a writer that is denied them reaches for a worse word that begins alike."""
_OPENERS = listed("Suddenly Finally Together One_day That_night")
_FEELINGS = listed("""happy proud grateful excited thrilled delighted sad upset confused worried lonely tired lost stuck
    trapped nervous bored shy surprised amazed scared afraid frightened startled angry grumpy frustrated""")
_ADJECTIVES = listed("""big small little tiny tall long old new warm cold dark bright shiny pretty beautiful lovely
    delicious tasty fresh sweet heavy broken lost missing hidden secret special favorite first last next best other own
    good great perfect cozy quiet busy deep wide soft sunny snowy rainy magic magical young brave shy kind friendly
    happy sad lonely grumpy curious clever wise very whole""")
_NEED_NO_PICTURE = listed("""way idea plan time day evening friend friendship smile hug help turn walk trip journey
    adventure game song story lesson fear courage joy heart breath rest nap end top edge middle side distance air
    wind work mistake secret surprise other best own teeth nose mouth knee leg finger tummy fur voice
    morning afternoon night bedtime sunset rain storm""")
_AFTER_HER = listed("to and for with in on at up back out how about that if home tightly warmly gently")
_AFTER_A_THING = listed("""again home high tight aloud inside outside like because instead next alone fell flew broke
    blew grew went came got began stuck lay sat roll fall grow shine bloom fly float bounce sink sank rolled
    floated bounced popped crashed slipped stopped started looked turned opened appeared bloomed landed soared glowed
    filled lying sitting standing floating flying rolling shining glowing tightly gently carefully slowly quickly softly
    happily sadly proudly loudly quietly daily didn't couldn't wasn't wouldn't""")
_HALF_WORDS = listed("didn couldn don s t")
_CROWDS = [*lexicon.CROWDS, *listed("everyone everybody kids others families")]
_SPEECH = ", '[A-Z][A-Za-z ,']{1,60}[.!?]'"


def _by_initial(words: Iterable[str]) -> dict[str, set[str]]:
    """Each first letter, and what may follow it."""
    return {
        initial: {word[1:] for word in some} for initial, some in groupby(sorted(filter(None, words)), itemgetter(0))
    }


def _one_of(phrases: Iterable[str]) -> str:
    """As a tree of shared beginnings. A flat list of hundreds is more than a decoder's grammar engine will take."""
    phrases = set(phrases)
    shared = os.path.commonprefix([*phrases])  # noqa: RUF071, as these are no paths
    # `re.escape` also escapes spaces, which a schema's dialect refuses.
    escaped = re.sub(r"[\\.^$|?*+()[\]{}]", r"\\\g<0>", shared)
    rests = _by_initial(one.removeprefix(shared) for one in phrases)
    ways = "|".join(_one_of(initial + one for one in rest) for initial, rest in rests.items())
    return escaped + f"({ways}){'?' * (shared in phrases)}" * bool(ways)


def _word_other_than(words: Iterable[str]) -> str:
    """In small letters. A schema's dialect has no lookahead, so this spells out where a word may part from them.

    A "*" after one of them bars every word that begins so.
    """
    rests = _by_initial(words)
    parted = f"[{''.join(letter for letter in string.ascii_lowercase if letter not in rests)}][a-z-]{{0,18}}"
    alike = [
        f"{initial}{_word_other_than(rest)}{'?' * ('' not in rest)}"
        for initial, rest in rests.items()
        if "*" not in rest
    ]
    return f"({'|'.join([parted, *alike])})"


def _thing(world: Vocabulary, idea: str, name: str, kinds: Iterable[str]) -> str:
    """An "a", "the" or "her", and then something that can be seen."""
    own = [word for word in own_words(idea) if word not in _CROWDS]
    drawn = [*all_words(world.props, world.places, world.belongings), *world.scenery, *kinds]
    nouns = (noun.removesuffix("s") for noun in (*drawn, *lexicon.BODY_PARTS, *_NEED_NO_PICTURE, *own))
    leading = f"({_one_of(DETERMINERS)}|her (an?|the)|{name}'s)"
    return f"{leading}( {_one_of([*_ADJECTIVES, *own])},?){{0,2}} {_one_of(nouns)}s?"


def _loose(name: str) -> str:
    """A word that leads to no thing and is no crowd."""
    word = _word_other_than([*DETERMINERS, *(f"{crowd}*" for crowd in _CROWDS)])
    return f"({name}|{word}('t)?|her {_one_of(_AFTER_HER)})"


def premise_pattern(world: Vocabulary, idea: str) -> str:
    """One line of a premise, which is written before the cast has names."""
    name = "((Mrs?|Ms|Dr)[.] )?[A-Z][a-z]{1,15}"
    thing = _thing(world, idea, name, [*all_words(world.kinds), *world.roles, *lexicon.ANY_CHILD])
    return f"^(A|{name}('s)?)(,? ({thing}|{_loose(name)})){{1,18}}( her)?[.]?$"


def page_pattern(world: Vocabulary, idea: str, cast: dict[str, str]) -> str:
    """One sentence, in which named characters first do or feel something that can be drawn."""
    verbs = [
        *all_words(world.poses, world.stand_ins),
        *(word for act in world.acts.values() for word in act.words),
        *lexicon.HOLDING,
        *lexicon.SEEING,
        *_PLAIN_VERBS,
        *(word for words in lexicon.MOODS.values() for word in words),
        *own_words(idea),
    ]
    deed = f"({_one_of(form for verb in verbs for form in past_forms(verb))}|(was|were|felt) {_one_of(_FEELINGS)})"
    who = _one_of(cast)
    others = f"|, {who},? and {who}" * (len(cast) > 2) + f"| and {who}" * (len(cast) > 1)
    subject = f"{who}(, the [a-z]{{2,12}}( [a-z]{{2,12}}){{0,3}},{others})?"
    name = _one_of([*cast, *(word for word in WORD.findall(" ".join(cast)) if len(word) > 2)])
    thing, loose = _thing(world, idea, name, [kind.lower() for kind in cast.values()]), _loose(name)
    # With no comma, any word at all would make "the baby" into "the baby bottle".
    after = f"({name}|{_one_of([*FUNCTION_WORDS - {*DETERMINERS, *_HALF_WORDS}, *_AFTER_A_THING])})"
    rest = f"(,? {loose}){{0,12}}(,? {thing}((,? {after}|, {loose})(,? {loose}){{0,10}})?){{0,4}}( her)?"
    return f"^({_one_of(_OPENERS)}, )?{subject} {deed}{rest}([.!]|{_SPEECH})$"
