"""What `understand` is given, and what it gives back."""

from panelwright.changes import Change
from panelwright.tools.language.mentions import Member
from panelwright.values import Look, Value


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

    @property
    def numbers(self) -> tuple[int, ...]:
        return tuple(range(1, self.panels + 1))

    @property
    def members(self) -> dict[str, Member]:
        return {member.id: member for member in (*self.cast, *self.props)}

    def look(self, who: str) -> Look:
        return self.looks.get(who) or Look(noun=self.members[who].category)

    def is_prop(self, who: str) -> bool:
        return any(member.id == who for member in self.props)

    def shown(self, among: tuple[str, ...], panels: tuple[int, ...]) -> tuple[str, ...]:
        return tuple(who for who in among if any(who in self.pages[number - 1].shows for number in panels))

    def panels_in(self, scenes: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(number for number, page in enumerate(self.pages, 1) if page.scene in scenes)


class Understood(Value):
    changes: tuple[Change, ...] = ()
    question: str | None = None


class Unclear(Exception):
    """Carries the question to ask. A short answer would take the place of the words that it is `about`."""

    def __init__(self, question: str, about: str = "") -> None:
        super().__init__(question)
        self.about = about


class Unread(Unclear):
    """The wording is not known, as against known and ambiguous. A language model may do better."""
