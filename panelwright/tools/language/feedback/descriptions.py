"""Marks panels that are named by what happens in them, and scenes that are named by their place."""

from panelwright.tools.language.feedback.english import table, words
from panelwright.tools.language.feedback.likeness import Likeness
from panelwright.tools.language.feedback.request import Understand
from panelwright.tools.language.feedback.tokens import Tokens, backwards, find, matches, merged, of_kind, spelt
from panelwright.tools.language.words import content, stem

_OPENS = (
    "(the|that|any|every|all|all the|those) (panel|one|ones|scene|bit|part|moment) (where|when|in which|with|of|showing|that shows?|that has|about)"
    "|(?P<when>when|whenever|while|where|once|after|until|as(?! \\S+ (?:is|look|do|have|<modal>)))(?= (?:WHO|PRON) [a-z])"
)
_LEAST_LIKENESS, _LEAST_LEAD = 0.4, 0.1


def _fits(described: Tokens, story: Understand, likeness: Likeness) -> list[int]:
    """The pages that fit best. A word that few pages hold counts for more."""
    people = [token for token in described if token.kind == "WHO"]
    props = [token for token in people if token.ids[0] not in {member.id for member in story.cast}]
    said = content(" ".join(t.word for t in described if t.kind != "PRON" and (t not in people or t in props))) - words(
        "light_verbs"
    )
    showing = [n for n, page in enumerate(story.pages, 1) if all(set(token.ids) & set(page.shows) for token in people)]
    # A prop's name is in many pages, so it decides only where nothing is said to happen.
    if deeds := content(" ".join(t.word for t in described if t not in people and t.kind != "PRON")):
        said = deeds - words("light_verbs")
    elif not said:
        return showing
    scores = dict.fromkeys(story.numbers, 0.0)
    for word in said:
        told = [n for n, page in enumerate(story.pages, 1) if word in content(page.text)]
        placed = story.panels_in(tuple(n for n, place in enumerate(story.scenes, 1) if word in content(place)))
        shown = [n for n in showing if any(word in content(token.word) for token in props)]
        for pages, weight in ((told, 1), (placed, 0.5), (shown, 0.5)):
            for number in pages:
                scores[number] += weight / len(pages)
    if best := max((scores[number] for number in showing or story.numbers), default=0):
        return [number for number in showing or story.numbers if scores[number] == best]
    among = showing or list(story.numbers)
    ranked = sorted(
        zip(
            likeness.cosines(
                spelt([t for t in described if t not in people or t in props or t.text.islower()]),
                [story.pages[n - 1].text for n in among],
            ),
            among,
            strict=True,
        ),
        reverse=True,
    )
    sure = ranked[0][0] >= _LEAST_LIKENESS and all(ranked[0][0] - other >= _LEAST_LEAD for other, _ in ranked[1:])
    return [ranked[0][1]] if sure else []


def _extent(rest: Tokens, story: Understand) -> int:
    """How many tokens the description runs for. Its own verb, and words of the story, do not end it."""
    told = content(" ".join(page.text for page in story.pages))
    subject = find("^(WHO|PRON)( and WHO)?", rest)
    for index, token in enumerate(rest[1:], 1):
        is_told = bool(content(token.word)) and content(token.word) <= told and token.word not in words("command")
        is_verb = (
            subject and index == subject.end and token.word in words("command") and token.text.lower() != token.word
        )
        has_a_verb = not subject or index > subject.end
        if (find("^<ends_description>", rest[index:]) and not is_told and not is_verb) or (
            has_a_verb and index > 2 and token.word == "is"
        ):
            return index
    return len(rest)


def _panel(span: Tokens, pages: list[int], story: Understand, several: bool) -> Tokens:
    token = merged(span, "PANEL", "described")
    token.numbers = tuple(pages)
    if not pages or (len(pages) > 1 and not several):
        options = (
            f"It could be {' or '.join(map(str, pages))}." if pages else f"Give its number, from 1 to {story.panels}."
        )
        token.doubt = f'Which panel do you mean by "{token.text}"? {options}'
    return [token]


def mark_panels(tokens: Tokens, story: Understand, likeness: Likeness) -> None:
    for found in backwards(_OPENS, tokens):
        before, rest = tokens[: found.start], tokens[found.end :]
        # What a new or rewritten page is to show describes no page that exists.
        if (
            not rest
            or (find("^(PANEL|a|SHOT)", rest[:1])
            and rest[0].kind)
            or (found.groups["when"] and find("<tells_a_page>", before))
        ):
            continue
        if find("^where", found.tokens) and not find("(<command>|in|PANEL)$", before):
            continue
        end = _extent(rest, story)
        if (
            found.groups["when"]
            and (find("in PANEL$", before) or find("^in PANEL", rest[end:]))
            and not find("once|after|until", found.tokens)
        ):
            # Beside a number, a description is only a gloss.
            del tokens[found.start : found.end + end]
            continue
        several = any(token.text.lower().endswith("s") for token in found.tokens[1:3] if token.word != "shows")
        several = several or bool(find("^(any|every|all|whenever|while|when)", found.tokens))
        pages = _fits(rest[:end], story, likeness)
        several = several or (bool(find("scene", found.tokens)) and len({story.pages[n - 1].scene for n in pages}) == 1)
        lead = found.tokens if find("^(once|after|until)", found.tokens) else []
        span = _panel([*found.tokens[len(lead) :], *rest[:end]], pages, story, several)
        tokens[found.start : found.end + end] = lead + span
    for found in backwards("WHO panel", tokens):
        if found.tokens[0].word.startswith("the "):
            several = found.tokens[1].text.endswith("s")
            tokens[found.start : found.end] = _panel(
                found.tokens, _fits(found.tokens[:1], story, likeness), story, several
            )
    for found in backwards(
        "the (?P<what>(?!panel|PANEL|SCENE|whole|entire|same|other|new|next|previous|<article>|<preposition>)\\S+( (?!<preposition> )\\S+)??) (?P<noun>panel|scene|one|bit|part)(?! NUM)",
        tokens,
    ):
        said = content(spelt(found.groups["what"]))
        told = content(" ".join([*story.scenes, *(page.text for page in story.pages)]))
        noun = found.groups["noun"][0]
        is_told = said and said <= told and not (noun.word == "one" and of_kind(found.tokens, "COLOUR"))
        if is_told or (
            noun.word == "panel"
            and not any(token.kind or token.word in words("plain") for token in found.groups["what"])
        ):
            scenes = tuple(n for n, place in enumerate(story.scenes, 1) if said <= content(place))
            several = noun.text.lower().endswith("s")
            if scenes and (noun.word != "panel" or several):
                continue
            tokens[found.start : found.end] = _panel(
                found.tokens, _fits(found.groups["what"], story, likeness), story, several
            )


def mark_scenes(tokens: Tokens, story: Understand) -> None:
    places = [content(place) - words("light_verbs") for place in story.scenes]
    for place in places:
        place |= {word for row in table("kinds")["places"] if place & content(row) for word in content(row)}
    for place, text in zip(places, story.scenes, strict=True):
        place |= {
            stem(noun)
            for noun in words("place")
            if len(noun) > 3 and any(word.startswith(noun) for word in text.lower().split())
        }
    starts = {found.end: found.start for found in matches("the|that|<owning>|PRON|(?<=insteadof )an?", tokens)}
    starts |= {
        found.start: found.start
        for found in matches(
            "(?:^|(?<=\\W )|(?<=make )|(?<=and )|(?<=in ))(?!<plain>|<command>)[a-z]+|[a-z]+(?= scene)|(?<=at )home",
            tokens,
        )
        if found.start not in starts and found.start not in starts.values()
    }
    for start, first in sorted(starts.items(), reverse=True):
        end = start
        while (
            end < len(tokens)
            and tokens[end].kind in ("", "COLOUR", "LIGHT")
            and content(tokens[end].word)
            and any(content(spelt(tokens[start : end + 1])) <= place for place in places)
        ):
            end += 1
        # In "make the kitchen sunny" the last word is the wish, even if the kitchen is described so.
        while end > start and tokens[end - 1].kind and not find("^(scene|panel)", tokens[end:]):
            end -= 1
        if (
            end == start
            or find("^(WEAR|BEING|WHO)", tokens[end:])
            or (first < start and tokens[first].value in ("both", "all"))
        ):
            continue
        said = content(spelt(tokens[start:end]))
        end += bool(find("^(scene|panel|bit|bits|part|parts|sequence|section|ones)", tokens[end:]))
        token = merged(tokens[first:end], "SCENE", "described")
        token.numbers = tuple(number for number, place in enumerate(places, 1) if said <= place)
        tokens[first:end] = [token]


def mark_events(tokens: Tokens, story: Understand) -> None:
    """As in "a wide shot for the crash"."""
    for found in backwards(
        "(?<=for )the [a-z]+$|^the (?!<place>|<abstract>)[a-z]+(?= (?:need|<modal>) ... (?:SHOT|ANGLE))|(?:(?<=during )|(?<=after )|(?<=before ))the (?!<place>|end|start)[a-z]+",
        tokens,
    ):
        pages = [n for n, page in enumerate(story.pages, 1) if content(found.tokens[1].word) & content(page.text)]
        if (
            len(pages) == 1
            and not find("^<at_an_end>", tokens[max(0, found.start - 1) :])
            and (tokens[found.start - 1].word != "for" or not of_kind(tokens, "PANEL", "SCENE"))
        ):
            tokens[found.start : found.end] = _panel(found.tokens, pages, story, several=False)
