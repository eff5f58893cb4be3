"""One piece of feedback, with the answers that every reader needs: about whom, and in which panels."""

from dataclasses import dataclass, field

from panelwright.tools.language.feedback.numbers import numbers_of
from panelwright.tools.language.feedback.request import Unclear, Understand, Unread
from panelwright.tools.language.feedback.scope import panels_in
from panelwright.tools.language.feedback.subjects import meant_by, nobody, which
from panelwright.tools.language.feedback.tokens import (
    Found,
    Token,
    Tokens,
    backwards,
    find,
    matches,
    of_kind,
    plain,
    spelt,
)


@dataclass
class Topic:
    """What the pieces so far were about, which is what "it" and "her" may mean."""

    who: Tokens = field(default_factory=list)
    wear: Tokens = field(default_factory=list)
    scope: Tokens = field(default_factory=list)
    holds: bool = False
    """Whether the scope applies to the next request even if that does not point back to it."""
    fronted: bool = False
    """Whether the scope led its sentence, as in "in the barn, ..."."""
    closed: bool = False
    """Whether those panels are done with, as after "delete panel 2", so that only "it" can mean them."""
    subject: str = ""
    """The kind of span that "it" would stand for."""
    about: str = ""
    """ "ending", "opening", "story", "caption", "title", "name" or nothing."""


def _take_out(source: str, tokens: Tokens) -> Tokens:
    taken: Tokens = []
    for found in backwards(source, tokens):
        taken[:0] = found.tokens
        del tokens[found.start : found.end]
    return taken


class Clause:
    def __init__(self, whole: Tokens, story: Understand, topic: Topic) -> None:
        self.whole, self.story, self.topic = whole, story, topic
        self.tokens = list(whole)
        """In a regular order: no softeners, nothing that is being replaced, and "in panel 3" last."""
        _take_out("<softener>", self.tokens)
        # After "her glasses" or "the last two panels", "they" are not people.
        are_things = topic.wear or (topic.subject in ("PANEL", "SCENE") and not topic.who)
        if are_things and not find("WEAR|MOOD|<verb>|[a-z]+ing|SIDE|give", whole):
            self.tokens = [plain("it") if token.value == "they" else token for token in self.tokens]
        self.old = _take_out("<contrast>", self.tokens)
        """The "red" of "blue instead of red"."""
        fronted, inner = _take_out("<fronted_scope>", self.tokens), _take_out("<inner_scope>", self.tokens)
        self.fronted = bool(fronted)
        self.is_strict = False
        """Whether any unknown word must be asked about, as when it might be the subject that was inferred."""
        self.tokens += inner + [plain("in")] * bool(fronted and fronted[0].kind) + fronted
        _take_out(",|:", self.tokens)
        self.regular = tuple(self.tokens)
        """The tokens before any reader hid some."""

    def has(self, source: str) -> Found | None:
        return find(source, self.tokens)

    def take(self, source: str) -> Found | None:
        """Like `has`, and counts the words as understood. Of its spans, only those in a named group are."""
        found = self.has(source)
        if found:
            for token in found.tokens:
                token.used = (
                    token.used or token.kind in ("", "NTH") or any(token in group for group in found.groups.values())
                )
        return found

    def allow(self, source: str) -> None:
        """Counts some words as understood wherever they occur."""
        for found in matches(source, self.tokens):
            for token in found.tokens:
                token.used = token.used or not token.kind

    def settle(self) -> None:
        """Hides what one reader has read from the next, except for whom it was about and where."""
        kept = "WHO|PRON|PANEL|SCENE|<plain>|<before_panels>|onwards"
        self.tokens = [
            token for token in self.tokens if not token.used or (find(kept, [token]) and token.value != "place")
        ]

    @property
    def is_local(self) -> bool:
        """Whether it names some panels or scenes, and not all of them."""
        return any(token.value != "all" for token in of_kind(self.tokens, "PANEL", "SCENE"))

    def free(self, *kinds: str) -> Tokens:
        return [token for token in of_kind(self.tokens, *kinds) if not token.used]

    def only(self, kind: str) -> Token | None:
        """The one unread span of a kind, which then counts as read."""
        own = self.free(kind)
        if len({token.value for token in own}) > 1:
            raise Unclear(f"Which do you want, {own[0].text} or {own[-1].text}?")
        for token in own:
            token.used = True
        return own[0] if own else None

    def ids(self, token: Token) -> tuple[str, ...]:
        token.used = True
        ids, doubt = token.ids, token.doubt
        if token.kind == "PRON":
            earlier = (
                of_kind(self.whole[: self.whole.index(token)] if token in self.whole else [], "WHO") or self.topic.who
            )
            ids = meant_by(token.value, self.story, tuple(dict.fromkeys(one for t in earlier for one in t.ids)))
            too_many = len(ids) > {"he": 1, "she": 1, "both": 2}.get(token.value, len(ids))
            doubt = nobody(token.text, self.story) if not ids else which(ids, self.story) if too_many else ""
        if token.value in ("they", "all") and (panels := self.panels()):
            ids = self.story.shown(ids, panels) or ids
        if doubt and len(ids) > 1 and (panels := self.panels()):
            shown = self.story.shown(ids, panels)
            ids, doubt = (shown, "") if len(shown) == 1 + (token.value == "both") else (ids, doubt)
        if doubt and token.kind == "PRON" and self.topic.wear:
            # After "why the raincoat?", "he" is the one who wears it.
            item = self.topic.wear[0].word
            wearers = tuple(one for one in ids if any(item in trait.item for trait in self.story.look(one).traits))
            ids, doubt = (wearers, "") if len(wearers) == 1 else (ids, doubt)
        if doubt:
            raise Unclear(doubt, token.raw)
        return ids

    def who(self, among: Tokens | None = None) -> tuple[str, ...]:
        """Those named among some tokens, or else those who were being spoken of."""
        named = of_kind(self.tokens if among is None else among, "WHO", "PRON")
        named = of_kind(named, "WHO") or named or [t for t in self.old if t.kind == "WHO"] or self.topic.who
        for token in of_kind(self.tokens if among is None else among, "PRON"):
            token.used = True
        if not named:
            raise Unclear(f"Whom do you mean? The story has {', '.join(m.name for m in self.story.members.values())}.")
        return tuple(dict.fromkeys(one for token in named for one in self.ids(token)))

    def _scope(self, points_back: bool) -> Tokens:
        if of_kind(self.tokens, "PANEL", "SCENE") or self.has("<at_an_end>"):
            return self.tokens
        if of_kind(self.old, "SCENE"):
            return of_kind(self.old, "SCENE")
        # In "white gets dirty in the jungle, so give Zuri a green dress" the place is only the reason.
        if (
            not of_kind(self.topic.scope, "PANEL")
            and self.has("WHO")
            and not self.topic.fronted
            and not self.has("<that_panel>")
        ):
            return []
        if not self.topic.scope and (that := self.has("that (panel|scene)")):
            raise Unread(f"Which one? The panels run from 1 to {self.story.panels}.", spelt(that.tokens, raw=True))
        points_back = points_back and (not self.topic.closed or bool(self.has("it|that|PRON$")))
        return self.topic.scope if self.topic.holds or points_back or self.has("<that_panel>") else []

    def scenes(self) -> tuple[int, ...]:
        """The scenes meant, if whole scenes are all that is named."""
        scope = self._scope(points_back=bool(self.has("it")))
        own = [token for token in of_kind(scope, "SCENE", "PANEL") if token.value != "place"]
        if (
            of_kind(own, "PANEL")
            or self.has("<the_rest>")
            or find("except|after|before|until|onwards|from SCENE on", scope)
        ):
            return ()
        for token in own:
            token.used = True
        return tuple(sorted({number for token in own for number in numbers_of(token)}))

    def panels(self, *, points_back: bool = False, onward: bool = False) -> tuple[int, ...]:
        """Empty if none is named. With `points_back`, the panels last spoken of will do."""
        if self.topic.scope and self.take("<the_rest>"):
            others = panels_in(self.topic.scope, self.story)
            return tuple(number for number in self.story.numbers if number not in others)
        return panels_in(self._scope(points_back), self.story, onward=onward)

    def some_panels(self, *, points_back: bool = False, onward: bool = False) -> tuple[int, ...]:
        """For changes to which all panels and no panels are the same."""
        panels = self.panels(points_back=points_back, onward=onward)
        return () if panels == self.story.numbers else panels

    def named_panels(self, purpose: str) -> tuple[int, ...]:
        if not (panels := self.panels(points_back=True)):
            raise Unclear(f"Which panel do you want to {purpose}? They run from 1 to {self.story.panels}.")
        return panels
