"""The same requests as `prompts.py` makes, in sentences, for a model that is shown the sheets."""

from collections.abc import Sequence

from panelwright.agents.prompts import LIGHTS
from panelwright.memory.panels import Appearance, Panel
from panelwright.memory.sheets import Sheet
from panelwright.memory.story import Story
from panelwright.tools.language.looks import in_words
from panelwright.tools.referenced.requests import Instruction
from panelwright.values import Box, Fault, File, Shot, Trait

MOST_IMAGES = 16
"""The Images API's limit. Whoever is past it is given in words alone."""
VIEWS = 3
"""Of the user's pictures of one subject."""
SHOTS: dict[Shot, str] = {"wide": "a wide shot", "medium": "a medium shot", "close-up": "a close-up"}
KEEP = "Keep everything else exactly as it is."
NO_TEXT = "Draw no lettering, caption or border."


def _side(box: Box | None) -> str:
    if box is None:
        return ""
    middle = (box.left + box.right) / 2
    return " on the left" if middle < 0.4 else " on the right" if middle > 0.6 else " in the middle"


def _words(sheet: Sheet) -> str:
    return sheet.words.text.replace(f"{sheet.mark} ", "")


class Instructor:
    """Words one instruction, and numbers the references as it comes to them."""

    def __init__(self, story: Story, *, editing: bool = False) -> None:
        self._story, self._first = story, 1 + editing
        self._references: list[File] = []
        self._legend = ["Image 1 is the picture to edit."] * editing

    def _show(self, pictures: Sequence[File | None], what: str) -> bool:
        """Says what these pictures are. False if there are none, or no room for them."""
        numbers = []
        for picture in filter(None, pictures):
            if picture not in self._references and self._first + len(self._references) <= MOST_IMAGES:
                self._references.append(picture)
            if picture in self._references:
                numbers.append(str(self._first + self._references.index(picture)))
        if numbers:
            line = f"Images {', '.join(numbers)} show {what}." if numbers[1:] else f"Image {numbers[0]} shows {what}."
            self._legend += [line] * (line not in self._legend)
        return bool(numbers)

    def _done(self, *sentences: str) -> Instruction:
        return Instruction(text=" ".join(filter(None, [*self._legend, *sentences])), references=tuple(self._references))

    def _style(self, sheet: Sheet) -> str:
        brief = self._story.brief
        if not sheet.former_style and self._show([brief.style_picture], "the style, and nothing that is to be drawn"):
            return "the style shown"
        return f"this style: {sheet.former_style or (self._story.style.text if self._story.style else brief.style)}"

    def _who(self, sheet_id: str) -> str:
        sheet = self._story.sheets[sheet_id]
        name = self._story.name(sheet.subject)
        shown = self._show([sheet.picture, *sheet.more_pictures][:VIEWS], f"{name}, {_words(sheet)}")
        return name if shown else f"{name} ({_words(sheet)})"

    def _place(self, panel: Panel) -> str:
        plate = self._story.plate(panel)
        shown = self._show([plate.picture], f"the place, {_words(plate).removeprefix('in ')}")
        return ", ".join(filter(None, ["in the place shown" if shown else _words(plate), LIGHTS[panel.light]]))

    def _acting(self, appearance: Appearance) -> str:
        who = self._who(appearance.sheet)
        if not self._story.character(appearance.subject):
            return who
        held = f"with {self._who(appearance.holding)}" if appearance.holding else ""
        doing = (appearance.pose or appearance.action).rstrip("."), held, f"looking {appearance.mood}"
        return f"{who} ({', '.join(filter(None, doing))})"

    def _row(self, panel: Panel) -> str:
        if not panel.appearances:
            return "Nobody is in it."
        everyone = "; ".join(map(self._acting, panel.appearances))
        where = "From left to right" if panel.appearances[1:] else f"On the {panel.lean}" if panel.lean else "In it"
        return f"{where}: {everyone}. Draw each once, with the face, clothes and colours shown, and nobody else."

    def sheet(self, sheet: Sheet) -> Instruction:
        if sheet.kind == "scene":
            what = f"an empty scene {_words(sheet)} {LIGHTS[sheet.light]}".strip() + ", with nobody in it"
        else:
            pose = ", standing and facing the viewer" * (sheet.kind == "character")
            what = f"{_words(sheet)}{pose}, whole and alone on a plain white background"
        return self._done(f"Draw {what}, in {self._style(sheet)}.", NO_TEXT)

    def changed_sheet(self, sheet: Sheet, old: Sheet, traits: Sequence[Trait]) -> Instruction:
        if traits:
            return self._done(*self._changes(f"the {old.words.label}", sheet, traits), KEEP)
        light = f" Show the place {LIGHTS[sheet.light] or 'in daylight'}." * (sheet.light != old.light)
        return self._done(f"Redraw image 1 in {self._style(sheet)}.{light} Keep every shape where it is.")

    def panel(self, panel: Panel) -> Instruction:
        place, style = self._place(panel), self._style(self._story.plate(panel))
        kind = "a depth map" if panel.guide and panel.guide.kind == "depth" else "a rough draft"
        guided = panel.guide and self._show([panel.guide.picture], f"the layout, as {kind}")
        angle = "at eye level" if panel.angle == "eye level" else f"from a {panel.angle}"
        return self._done(
            f"Draw one new storyboard panel in {style}.",
            f"It is {SHOTS[panel.shot]} {angle}, {place}.",
            self._row(panel),
            "Take only positions, sizes and poses from the layout." * bool(guided),
            NO_TEXT,
        )

    def composed(self, panel: Panel, rooms: dict[str, Box], rearrange: bool) -> Instruction:
        """What a picture is owed. `rooms` says where those go who are not yet in it."""
        asked = (
            [f"Replace the background, to set the picture {self._place(panel)}."] if "backdrop" in panel.owed else []
        )
        if rearrange:
            return self._done(*asked, "Arrange the figures anew.", self._row(panel), KEEP)
        for one in (a for a in panel.appearances if a.pending == "draw"):
            old = f", in place of any {self._story.sheets[one.was or one.sheet].words.label} there" * bool(one.box)
            asked.append(f"Draw {self._acting(one)}{_side(one.box or rooms[one.subject])}{old}.")
        return self._done(*asked, KEEP)

    def _changes(self, who: str, sheet: Sheet, traits: Sequence[Trait]) -> list[str]:
        def sentence(trait: Trait) -> str:
            if trait.part == "coat":
                return f"Colour {who} {trait.colour}."
            worn = (t for t in (sheet.look.traits if sheet.look else ()) if t.part == trait.part)
            now = next((t for t in worn if trait.item in t.item and trait.colour in t.colour), None)
            return f"Give {who} {in_words(now)}." if now else f"Show {who} without {in_words(trait)}."

        return list(map(sentence, traits))

    def _figure(self, appearance: Appearance) -> str:
        label = self._story.sheets[appearance.was or appearance.sheet].words.label
        return f"the {label}{_side(appearance.box)}"

    def matched(self, appearance: Appearance, faults: Sequence[Fault] = ()) -> Instruction:
        """Brings one figure into line with its sheet, which may be a new one."""
        figure, name = self._figure(appearance), self._who(appearance.sheet)
        return self._done(
            f"In image 1, make {figure} look exactly like {name} as shown, in the pose and with the expression it has.",
            *self._changes(figure, self._story.sheets[appearance.sheet], appearance.changed),
            *(f"Correct this: {fault.problem}." for fault in faults),
            KEEP,
        )

    def without(self, panel: Panel, label: str, box: Box | None) -> Instruction:
        return self._done(
            f"Remove the {label}{_side(box)}, and fill the gap with the scenery {self._place(panel)}.", KEEP
        )

    def retouched(self, panel: Panel, words: str | None, area: Box) -> Instruction:
        """It says where the mask is, since not every model is shown it."""
        middle = (area.top + area.bottom) / 2
        where = (
            f"In the masked area{_side(area)}{', near the top' * (middle < 0.35)}{', near the foot' * (middle > 0.65)}"
        )
        if words:
            return self._done(f"{where}, draw this in the picture's own style: {words}.", KEEP)
        return self._done(f"{where}, leave only the scenery {self._place(panel)}.", KEEP)

    def repainted(self, panel: Panel) -> Instruction:
        light = f"Light it as a scene {self._place(panel)}."
        if "restyle" not in panel.owed:
            return self._done(light, KEEP)
        style, names = self._style(self._story.plate(panel)), [self._who(a.sheet) for a in panel.appearances]
        everyone = f"Draw {' and '.join(names)} as shown." * bool(names)
        return self._done(f"Redraw image 1 in {style}.", light, everyone, "Keep every position and pose.")
