"""Captions and speech bubbles for one comic panel. They keep off every figure, rising above the frame if they must."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from panelwright.formats.layout.material import Material
from panelwright.formats.layout.model import INK, WHITE, Item, Point, Rect, Shape, Style, Text
from panelwright.formats.shots import Shot, cast_of
from panelwright.formats.speech import Speech, lift_quotes

CAPTION = "#fff3c4"
CLEAR, APART, TAIL = 8, 3, 30
"""Between a bubble and a figure, between two bubbles, and the longest tail."""
SQUARENESS = 3
"""A bubble is a superellipse of this power."""
STEPS = 64


@dataclass(frozen=True)
class _Note:
    text: Text
    width: float
    height: float
    spoken: bool
    speaker: Rect | None


def _note(material: Material, speech: Speech, speaker: Rect | None, width: float, size: float) -> _Note:
    if speech.name is None or speech.unseen:
        words = f"{speech.name}: {speech.words}" if speech.name else speech.words
        text = material.type.set(words, Style("sans", size, leading=1.22), 0, 0, width - size)
        if text.extent < 0.75 * width:
            text = material.type.set(words, text.style, 0, 0, text.extent + 0.01)
        return _Note(text, text.rect.width + size, text.rect.height + 0.7 * size, False, None)
    # With nobody for its tail to point at, a bubble has to say whose it is.
    words = speech.words if speaker else f"{speech.name}: {speech.words}"
    style = Style("bold", size, align="center", leading=1.18)
    length = material.type.set(words, style, 0, 0, math.inf).extent
    text = material.type.set(words, style, 0, 0, min(0.7 * width, max(9 * size, math.sqrt(7 * size * length))))
    grown = 2 ** (1 / SQUARENESS)
    return _Note(text, (text.extent + 0.7 * size) * grown, (text.rect.height + 0.7 * size) * grown, True, speaker)


def _tip(start: Point, speaker: Rect, figures: list[Rect]) -> Point:
    """Towards the speaker's head, stopping short of anyone."""
    head = speaker.centre[0], speaker.y + 0.15 * speaker.height
    distance, tip = math.dist(start, head), start
    for step in range(1, min(TAIL, int(distance))):
        x, y = (near + (far - near) * step / distance for near, far in zip(start, head, strict=True))
        if any(figure.meets(Rect(x - 1, y - 1, 2, 2)) for figure in figures):
            break
        tip = x, y
    return tip


def _bubble(rect: Rect, speaker: Rect | None, figures: list[Rect]) -> Shape:
    def bent(value: float) -> float:
        return math.copysign(abs(value) ** (2 / SQUARENESS), value)

    (x, y), turns = rect.centre, [2 * math.pi * step / (2 * STEPS) for step in range(2 * STEPS)]
    ring = [(x + rect.width / 2 * bent(math.cos(t)), y + rect.height / 2 * bent(math.sin(t))) for t in turns]
    if speaker:
        head = speaker.centre[0], speaker.y + 0.15 * speaker.height
        root = min(range(len(ring)), key=lambda index: math.dist(ring[index], head))
        rest = [point for point in ring[root:] + ring[:root] if math.dist(point, ring[root]) > 3.5]
        ring = [_tip(ring[root], speaker, figures), *rest]
    return Shape(rect, WHITE, INK, 0.9, tuple((x - rect.x, y - rect.y) for x, y in ring))


class Lettering:
    def __init__(self, material: Material, shot: Shot, picture: Rect, width: float, size: float) -> None:
        """`picture` lies in a cell of this `width`, whose top left corner is the origin."""
        panel, cast = shot.panel, cast_of(material.story)
        boxes = {a.subject: picture.part(a.box) for a in panel.appearances if a.box}
        # The user's own picture may hold faces that nobody has located.
        located = not panel.own and len(boxes) == len(panel.appearances)
        self._figures = [box for who, box in boxes.items() if material.story.character(who)] if located else [picture]
        self._width, self._floor, self._backwards = width, picture.bottom - APART, material.right_to_left
        said = [part for one in shot.speech for part in ([one] if one.name else lift_quotes(one.words, cast))]
        joined: list[Speech] = []
        for speech in said:
            if joined and (joined[-1].name, joined[-1].unseen) == (speech.name, speech.unseen):
                speech = Speech(f"{joined.pop().words} {speech.words}", speech.name, speech.manner, speech.who)
            joined.append(speech)
        self._notes = [_note(material, one, boxes.get(one.who or ""), width, size) for one in joined]

    def _spots(self, note: _Note, top: float) -> Iterator[Rect]:
        """From the top down, and at each height from the speaker outwards."""
        free = max(0, self._width - note.width)
        if note.spoken:
            wanted = note.speaker.centre[0] - note.width / 2 if note.speaker else free * self._backwards
            choices = [min(max(wanted, APART), free - APART), *(APART + (free - 2 * APART) * n / 8 for n in range(9))]
            near = [x for x in choices if not note.speaker or abs(x - wanted) <= note.width / 2 + 0.15 * self._width]
            places = sorted(near or choices[:1], key=lambda x: abs(x - wanted))
        else:
            # Narration opens a panel, and whatever is said from outside it stands at the other side.
            start, end = (free, 0) if self._backwards else (0, free)
            places = [start, end] if note is self._notes[0] else [end]
        floor = min(self._floor, note.speaker.centre[1] + 1) if note.speaker else self._floor
        for step in range(math.floor((floor - note.height - top) / APART) + 1):
            yield from (Rect(x, top + step * APART, note.width, note.height) for x in places)

    def _reads_after(self, spot: Rect, before: Rect) -> bool:
        beside = spot.right <= before.x if self._backwards else spot.x >= before.right
        return beside or spot.y >= before.bottom

    def _clear(self, note: _Note, spot: Rect, others: list[Rect]) -> bool:
        near = spot.inset(-CLEAR if note.spoken else 0)
        return not any(map(near.meets, self._figures)) and not any(map(spot.inset(-APART / 2).meets, others))

    def _settle(self, spots: list[Rect]) -> None:
        """Lets each bubble sink towards its speaker, as far as the order of reading allows."""
        for index, note in reversed(list(enumerate(self._notes))):
            while note.speaker and (lower := spots[index].moved(0, APART)).bottom < note.speaker.y - TAIL / 2:
                later = spots[index + 1 :]
                in_order = not later or (lower.y <= later[0].y and self._reads_after(later[0], lower))
                if not in_order or not self._clear(note, lower, spots[:index] + later):
                    break
                spots[index] = lower

    def _arrange(self, headroom: float) -> list[Rect] | None:
        placed: list[Rect] = []
        for note in self._notes:
            top = placed[-1].y if placed else APART * note.spoken - headroom
            spots = (spot for spot in self._spots(note, top) if not placed or self._reads_after(spot, placed[-1]))
            if not (spot := next((spot for spot in spots if self._clear(note, spot, placed)), None)):
                return None
            placed.append(spot)
        return placed

    def letter(self) -> tuple[float, list[Item]]:
        """The least headroom that will do, and what is drawn."""
        step = max(2.0, sum(note.height for note in self._notes) / 24)
        headroom = 0.0
        while (spots := self._arrange(headroom)) is None:
            headroom += step
        self._settle(spots)
        items: list[Item] = []
        for note, spot in zip(self._notes, spots, strict=True):
            (x, y), (middle, level) = spot.centre, note.text.rect.centre
            items.append(_bubble(spot, note.speaker, self._figures) if note.spoken else Shape(spot, CAPTION, INK))
            items.append(note.text.moved(x - middle, y - level))
        return headroom, items
