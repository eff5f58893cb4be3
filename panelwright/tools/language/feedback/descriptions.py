"""Marks panels that are named by what happens in them, and scenes that are named by their place."""

from panelwright.tools.language.feedback.english import table, words
from panelwright.tools.language.feedback.likeness import Likeness
from panelwright.tools.language.feedback.request import Understand
from panelwright.tools.language.feedback.tokens import Tokens, backwards, find, matches, merged, spelt
from panelwright.tools.language.words import content, stem

_LEAST_LIKENESS, _LEAST_LEAD = 0.4, 0.1


def fits(described: Tokens, story: Understand, likeness: Likeness) -> list[int]:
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
    # "When they are on the hill" is the whole scene, though one page names the hill.
    scenes = tuple(n for n, place in enumerate(story.scenes, 1) if said and said <= content(place))
    if scenes and find("is (in|on|at|by)", described):
        return list(story.panels_in(scenes))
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
    # Names and pronouns would make any two sentences about one person alike.
    telling = [t for t in described if t.kind != "PRON" and (t not in people or t.text.islower())]
    among = showing or list(story.numbers)
    cosines = likeness.cosines(spelt(telling), [story.pages[n - 1].text for n in among])
    ranked = sorted(zip(cosines, among, strict=True), reverse=True)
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
        is_verb = is_verb or rest[index - 1].word == "the" or (index == 1 and bool(find("^PRON [a-z]+", rest)))
        has_a_verb = not subject or index > subject.end
        if (find("^<ends_description>", rest[index:]) and not is_told and not is_verb) or (
            has_a_verb and index > 2 and token.word == "is"
        ):
            return index
    return len(rest)


def as_panel(span: Tokens, pages: list[int], story: Understand, several: bool) -> Tokens:
    token = merged(span, "PANEL", "described")
    token.numbers = tuple(pages)
    if not pages or (len(pages) > 1 and not several):
        options = (
            f"It could be {' or '.join(map(str, pages))}." if pages else f"Give its number, from 1 to {story.panels}."
        )
        token.doubt = f'Which panel do you mean by "{token.text}"? {options}'
    return [token]


def _mark_clauses(tokens: Tokens, story: Understand, likeness: Likeness) -> None:
    """As in "the panel where she falls" and "when they reach the beach"."""
    for found in backwards("<describes>", tokens):
        before, rest, when = tokens[: found.start], tokens[found.end :], found.groups["when"]
        # What a new or rewritten page is to show describes no page that exists.
        if not rest or find("^(PANEL|SHOT)", rest) or (when and find("<tells_a_page>", before)):
            continue
        if find("^where", when) and not find("(<command>|in|PANEL)$", before):
            continue
        end = _extent(rest, story)
        lead = when if find("once|after|until|before", when) else []
        is_numbered = not lead and (find("in PANEL$", before) or find("^in PANEL", rest[end:]))
        if when and (is_numbered or find("^\\( [in] PANEL", rest[end:])):
            # Beside a number, a description is only a gloss.
            del tokens[found.start : found.end + end]
            continue
        pages = fits(rest[:end], story, likeness)
        several = find("^(any|every|all|those|whenever|while|when)", found.tokens) or _is_plural(found.tokens[1:2])
        is_a_scene = find("scene", found.tokens) and len({story.pages[n - 1].scene for n in pages}) == 1
        span = [*found.tokens[len(lead) :], *rest[:end]]
        tokens[found.start : found.end + end] = lead + as_panel(span, pages, story, bool(several or is_a_scene))


def _is_plural(tokens: Tokens) -> bool:
    return any(token.text.lower().endswith("s") for token in tokens)


def _mark_nicknames(tokens: Tokens, story: Understand, likeness: Likeness) -> None:
    """As in "the kite panel"."""
    told = content(" ".join([*story.scenes, *(page.text for page in story.pages)]))
    for found in backwards("WHO panel", tokens):
        if found.tokens[0].word.startswith("the "):
            pages = fits(found.tokens[:1], story, likeness)
            tokens[found.start : found.end] = as_panel(found.tokens, pages, story, _is_plural(found.tokens[1:]))
    for found in backwards("<nicknames>", tokens):
        what, noun = found.groups["what"], found.groups["noun"]
        said, is_one_panel = content(spelt(what)), noun[0].word == "panel" and not _is_plural(noun)
        is_told = said and said <= told and not find("COLOUR one", found.tokens)
        is_unknown = noun[0].word == "panel" and not any(token.kind or token.word in words("plain") for token in what)
        is_a_scene = not is_one_panel and any(said <= content(place) for place in story.scenes)
        if (is_told or is_unknown) and not is_a_scene:
            tokens[found.start : found.end] = as_panel(
                found.tokens, fits(what, story, likeness), story, _is_plural(noun)
            )


def _place_words(description: str) -> set[str]:
    """With "river" for a riverbank, and "woods" for a forest."""
    own = content(description) - words("light_verbs")
    own |= {word for row in table("kinds")["places"] if own & content(row) for word in content(row)}
    return own | {stem(noun) for noun in words("place") if len(noun) > 3 and f" {noun}" in f" {description.lower()}"}


def _mark_scenes(tokens: Tokens, story: Understand) -> None:
    places = [_place_words(place) for place in story.scenes]

    def scenes(span: Tokens) -> tuple[int, ...]:
        return tuple(number for number, place in enumerate(places, 1) if content(spelt(span)) <= place)

    starts = {found.end: found.start for found in matches("<before_a_scene>", tokens)}
    taken = {*starts, *starts.values()}
    starts |= {found.start: found.start for found in matches("<bare_place>", tokens) if found.start not in taken}
    for start, first in sorted(starts.items(), reverse=True):
        end = start
        for token in tokens[start:]:
            if (
                token.kind not in ("", "COLOUR", "LIGHT")
                or not content(token.text)
                or not scenes(tokens[start : end + 1])
            ):
                break
            end += 1
        # In "make the kitchen sunny" the last word is the wish, even if the kitchen is described so.
        while end > start and tokens[end - 1].kind and not find("^(scene|panel)", tokens[end:]):
            end -= 1
        is_sort = find("^(WEAR|BEING|WHO)", tokens[end:]) and not find("<preposition>$", tokens[:first])
        if end == start or is_sort:
            continue
        numbers = scenes(tokens[start:end])
        end += bool(find("^(scene|panel|bit|bits|part|parts|sequence|section|ones)", tokens[end:]))
        tokens[first:end] = [merged(tokens[first:end], "SCENE", "described")]
        tokens[first].numbers = numbers


def mark_descriptions(tokens: Tokens, story: Understand, likeness: Likeness) -> None:
    _mark_clauses(tokens, story, likeness)
    _mark_nicknames(tokens, story, likeness)
    _mark_scenes(tokens, story)
