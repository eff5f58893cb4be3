"""The references that panels are drawn from and held to."""

from typing import Literal

from panelwright.values import File, Light, Look, Method, Trait, Value, Wording


class Reference(Value):
    """What the user brought for a character, a prop or a place."""

    pictures: tuple[File, ...] = ()
    method: Method | None = None
    lora: File | None = None


class Concept(Value):
    file: File
    weights: str | None
    """The hash of the weights that it was learned against; None for the user's own, which is never learned again."""

    def fits(self, weights: str) -> bool:
        """Until the model is loaded its hash is unknown, and every concept is taken to fit."""
        return not weights or self.weights in (None, weights)


class Base(Value):
    """The sheet from which another is made by an edit, so that whatever was not asked for stays."""

    sheet: str
    traits: tuple[Trait, ...] = ()
    """What changes. With none, it is the style or the light, and so the whole picture."""


class Sheet(Value):
    """The reference for one look of a character, for a prop, or for a place, whose sheet is called its plate.

    A change makes a new sheet, so panels that the change leaves out keep the one that they were drawn from.
    """

    id: str
    subject: str
    kind: Literal["character", "prop", "scene"]
    category: str = ""
    description: str = ""
    """With `category`, the story's own words for what this sheet shows."""
    look: Look | None = None
    light: Light = "day"
    wording: Wording | None = None
    picture: File | None = None
    more_pictures: tuple[File, ...] = ()
    supplied: bool = False
    """It comes from the user, so its words do not give its whole look."""
    method: Method | None = None
    concept: Concept | None = None
    base: Base | None = None
    take: int = 0
    former_style: str | None = None
    """The style that it is in, if the story has moved on to another."""

    @property
    def mark(self) -> str:
        return f"<{self.id}>"

    @property
    def words(self) -> Wording:
        assert self.wording, "the Splitter words every sheet before anything is drawn"
        return self.wording

    def renamed(self, new_id: str) -> "Sheet":
        wording = self.wording and self.wording.but(text=self.wording.text.replace(self.mark, f"<{new_id}>"))
        return self.but(id=new_id, wording=wording)

    def given(self, reference: Reference | None) -> "Sheet":
        if reference is None:
            return self
        return self.but(
            picture=next(iter(reference.pictures), None),
            more_pictures=reference.pictures[1:],
            supplied=True,
            method=reference.method,
            concept=Concept(file=reference.lora, weights=None) if reference.lora else None,
            base=None,
        )
