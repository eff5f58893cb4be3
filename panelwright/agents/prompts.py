"""Make-A-Storyboard's prompts, T_c and T_s with and without their tokens."""

import re

from panelwright.configs.profile import Profile
from panelwright.memory.panels import Appearance, Panel
from panelwright.memory.sheets import Sheet
from panelwright.memory.story import Story
from panelwright.tools.briefs import Prompt, Token
from panelwright.tools.language.rewording import with_article
from panelwright.values import LEARNING_STARTS, Light, Shot, Side

LIGHTS: dict[Light, str] = {"day": "", "sunset": "at sunset", "night": "at night", "rain": "in the rain"}
SHOTS: dict[Shot, str] = {"wide": "", "medium": "", "close-up": "close-up of "}
SIDES: dict[Side, str] = {"front": "", "side": "side view", "back": "seen from behind"}
STYLE_MARK = "<style>"


def _join(*parts: str) -> str:
    return ", ".join(part.strip() for part in parts if part.strip())


class Prompts:
    def __init__(self, story: Story, profile: Profile) -> None:
        self._story, self._profile = story, profile
        self._style = story.style.text if story.style else story.brief.style

    def describes(self, sheet: Sheet) -> bool:
        """Whether its prompts give its whole look, so that they can do without its concept."""
        return not sheet.supplied and (self._profile.concepts.spell_out_looks or sheet.kind != "character")

    def _words(self, sheet: Sheet) -> str:
        spelled = self._profile.concepts.spell_out_looks or sheet.kind != "character" or sheet.base
        return sheet.words.text if spelled else f"a {sheet.mark} {sheet.words.label}"

    def _prompt(self, text: str, starred: Sheet, *more: Sheet) -> Prompt:
        """Keeps the marks of these concepts, where they have been learned, and drops the others."""
        tokens = [Token(mark=sheet.mark, file=sheet.concept.file) for sheet in (starred, *more) if sheet.concept]
        for sheet in self._story.sheets.values():
            if all(sheet.mark != token.mark for token in tokens):
                text = text.replace(f"{sheet.mark} ", "")
        prompt = Prompt(text=text, token=next(iter(tokens), None), others=tuple(tokens[1:]))
        if (learned := self._story.style_concept) and not starred.former_style:
            return prompt.but(text=_join(text, STYLE_MARK), style=Token(mark=STYLE_MARK, file=learned.file))
        return prompt.but(text=_join(text, starred.former_style or self._style))

    def _place(self, plate: Sheet, light: Light) -> str:
        return _join(self._words(plate), "" if plate.words.timeless else LIGHTS[light])

    def _caption(self, sheet: Sheet, facing: str = "") -> str:
        if sheet.kind == "scene":
            return self._place(sheet, sheet.light)
        standing = _join(f"{self._words(sheet)} standing", facing) if sheet.kind == "character" else self._words(sheet)
        return _join(standing, self._profile.diffusion.backdrop)

    def to_draw(self, sheet: Sheet) -> Prompt:
        return self._prompt(self._caption(sheet, self._profile.diffusion.facing), sheet)

    def to_learn(self, sheet: Sheet) -> str:
        return _join(self._caption(sheet), sheet.former_style or self._style)

    def for_grid(self, sheet: Sheet) -> Prompt:
        return self._prompt(_join(self._words(sheet), self._profile.diffusion.backdrop), sheet)

    def _with_prop(self, words: str, holder: Appearance) -> str:
        held = self._story.sheets.get(holder.holding or "")
        return words.replace(held.words.label, re.sub("^an? ", "", held.words.text), 1) if held else words

    def _manner(self, panel: Panel, appearance: Appearance) -> str:
        mood = "" if appearance.mood == "happy" or appearance.side == "back" else appearance.mood
        return _join(mood, "" if panel.angle == "eye level" else panel.angle)

    def _acting(self, panel: Panel, appearance: Appearance, facing: str = "") -> str:
        sheet = self._story.sheets[appearance.sheet]
        if sheet.kind == "prop":
            return self._words(sheet)
        doing = f"{SHOTS[panel.shot]}{self._words(sheet)} {self._with_prop(appearance.pose or '', appearance)}"
        return _join(doing, "" if panel.own else SIDES[appearance.side], facing, self._manner(panel, appearance))

    def _sharing(self, panel: Panel, appearance: Appearance) -> str:
        """The words for an act of several. Three full looks would not fit in one prompt."""
        assert appearance.shared
        players, sheets = panel.players, self._story.sheets
        looks = [
            self._words(sheets[one.sheet])
            if one == appearance or len(players) < 3
            else with_article(sheets[one.sheet].words.label)
            for one in players
        ]
        everyone = f"{', '.join(looks[:-1])} and {looks[-1]}"
        parts = {"{0}": looks[0], "{1}": looks[1], "{all}": everyone}
        words = re.sub(
            r"\{(?:0|1|all)\}", lambda part: parts[part[0]], self._with_prop(appearance.shared.words, players[0])
        )
        return _join(SHOTS[panel.shot] + words, self._manner(panel, appearance))

    def alone(self, panel: Panel, appearance: Appearance, facing: str = "") -> Prompt:
        text = _join(self._acting(panel, appearance, facing), self._profile.diffusion.backdrop)
        return self._prompt(text, self._story.sheets[appearance.sheet])

    def branch(self, panel: Panel, appearance: Appearance) -> Prompt:
        """For drawing it afresh, with whomever it touches. The user's own pose may face either way."""
        if not (appearance.shared and appearance.shared.touching):
            return self.alone(panel, appearance, "" if panel.guide else self._profile.diffusion.facing)
        text = _join(self._sharing(panel, appearance), self._profile.diffusion.backdrop)
        return self._prompt(text, self._story.sheets[appearance.sheet])

    def in_scene(self, panel: Panel, appearance: Appearance, starred: str | None = None) -> Prompt:
        text = _join(self._acting(panel, appearance), self._place(self._story.plate(panel), panel.light))
        return self._prompt(text, self._story.sheets[starred or appearance.sheet])

    def scene(self, panel: Panel) -> Prompt:
        plate = self._story.plate(panel)
        return self._prompt(self._place(plate, panel.light), plate)

    def whole(self, panel: Panel) -> Prompt:
        """Plot'n Polish's template. Only a start that learns concepts gives it any."""
        plate, sheets = self._story.plate(panel), [self._story.sheets[a.sheet] for a in panel.appearances]
        medium, others = panel.but(shot="medium"), [a for a in panel.appearances if not a.shared]
        acts = [*(self._sharing(medium, a) for a in panel.players[:1]), *(self._acting(medium, a) for a in others)]
        everyone = " and ".join(acts)
        text = _join(SHOTS[panel.shot] * bool(everyone) + everyone, self._place(plate, panel.light))
        learns = self._profile.merge.start in LEARNING_STARTS
        return self._prompt(text, plate, *sheets) if learns else self._prompt(text, plate.but(concept=None))

    def thing(self, panel: Panel, words: str) -> Prompt:
        """The user's own words, in the panel's style but under no concept."""
        plate = self._story.plate(panel).but(concept=None)
        return self._prompt(_join(words, self._profile.diffusion.backdrop), plate)

    def relit(self, panel: Panel) -> bool:
        plate = self._story.plate(panel)
        return self._place(plate, panel.light) != self._caption(plate)
