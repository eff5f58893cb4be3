"""What every layout works from."""

import io
from collections.abc import Callable

from PIL import Image

from panelwright.formats.layout.model import RULE, Item, Picture, Rect, Shape
from panelwright.formats.layout.typesetter import Typesetter, right_to_left
from panelwright.formats.shots import Shot, plain, shots, title_of
from panelwright.memory.story import Story
from panelwright.values import File


class Material:
    def __init__(self, story: Story, read: Callable[[File], bytes], author: str | None, font: str | None) -> None:
        self.story, self.shots, self.title = story, shots(story), title_of(story)
        self.author = " ".join(plain(story.brief.author if author is None else author).split())
        self.language = story.brief.language
        words = self.title + "".join(shot.text for shot in self.shots)
        self.type, self.right_to_left = Typesetter(words, self.language, font), right_to_left(words)
        self._read = read
        self._sizes: dict[File, tuple[int, int]] = {}

    def open(self, file: File) -> Image.Image:
        return Image.open(io.BytesIO(self._read(file)))

    def size(self, file: File) -> tuple[int, int]:
        if file not in self._sizes:
            self._sizes[file] = self.open(file).size
        return self._sizes[file]

    def aspect(self, file: File | None) -> float:
        """The user's own pictures come in many shapes, and none is ever stretched or cut."""
        width, height = self.size(file) if file else (self.story.brief.aspect, 1)
        return width / height

    def within(self, shot: Shot, rect: Rect) -> Item:
        """The shot's picture, as large as `rect` allows. One that is not yet drawn leaves a blank of its shape."""
        rect = rect.holding(self.aspect(shot.panel.delivered))
        return Picture(rect, shot.panel.delivered, shot.alt) if shot.panel.delivered else Shape(rect, "#eeebe3", RULE)
