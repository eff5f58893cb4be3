"""Make-A-Storyboard's prompts, T_c and T_s with and without their tokens, and the briefs that carry them."""

from panelwright.configs.profile import Profile
from panelwright.memory.story import Appearance, Panel, Sheet, Story
from panelwright.tools.briefs import Figure, Prompt, Staging, Target, Token
from panelwright.tools.requests import Frame, Inspection
from panelwright.values import Light, Shot, Wording, derive_seed

LIGHTS: dict[Light, str] = {"day": "", "sunset": "at sunset", "night": "at night", "rain": "in the rain"}
SHOTS: dict[Shot, str] = {"wide": "", "medium": "", "close-up": "close-up of "}


def _join(*parts: str) -> str:
    return ", ".join(part.strip() for part in parts if part.strip())


def _wording(sheet: Sheet) -> Wording:
    assert sheet.wording, "the Splitter words every sheet before anything is drawn"
    return sheet.wording


class Prompts:
    def __init__(self, story: Story, profile: Profile) -> None:
        self._story, self._profile = story, profile
        self._style = story.style.text if story.style else story.brief.style

    @property
    def size(self) -> tuple[int, int]:
        """The panel's shorter side is the model's own."""
        aspect, side = self._story.brief.aspect, self._profile.diffusion.size
        return round(side * max(1, aspect) / 8) * 8, round(side / min(1, aspect) / 8) * 8

    def _words(self, sheet: Sheet) -> str:
        spelled = self._profile.concepts.spell_out_looks or sheet.kind != "character"
        return _wording(sheet).text if spelled else f"a {sheet.mark} {_wording(sheet).label}"

    def _prompt(self, text: str, starred: Sheet | None = None) -> Prompt:
        """Keeps the mark of one concept, if it has been learned, and drops the others."""
        token = Token(mark=starred.mark, file=starred.concept.file) if starred and starred.concept else None
        for sheet in self._story.sheets.values():
            if not token or sheet.mark != token.mark:
                text = text.replace(f"{sheet.mark} ", "")
        return Prompt(text=_join(text, self._style), token=token)

    def _place(self, scene: str | None, light: Light) -> str:
        plate = self._story.sheets[scene or ""]
        return _join(self._words(plate), "" if _wording(plate).timeless else LIGHTS[light])

    def _caption(self, sheet: Sheet) -> str:
        if sheet.kind == "scene":
            return self._place(sheet.id, self._story.scene(sheet.id).light)
        return _join(self._words(sheet) + " standing" * (sheet.kind == "character"), self._profile.diffusion.backdrop)

    def to_draw(self, sheet: Sheet) -> Prompt:
        return self._prompt(self._caption(sheet))

    def to_learn(self, sheet: Sheet) -> str:
        return _join(self._caption(sheet), self._style)

    def for_grid(self, sheet: Sheet) -> Prompt:
        return self._prompt(self._words(sheet), sheet)

    def _acting(self, panel: Panel, appearance: Appearance) -> str:
        sheet, held = self._story.sheets[appearance.sheet], self._story.sheets.get(appearance.holding or "")
        if sheet.kind == "prop":
            return self._words(sheet)
        pose = (
            appearance.pose.replace(_wording(held).label, f"{held.mark} {_wording(held).label}", 1)
            if held
            else appearance.pose
        )
        mood = "" if appearance.mood == "happy" else appearance.mood
        angle = "" if panel.angle == "eye level" else panel.angle
        return _join(f"{SHOTS[panel.shot]}{self._words(sheet)} {pose}", mood, angle)

    def in_scene(self, panel: Panel, appearance: Appearance, starred: str | None = None) -> Prompt:
        text = _join(self._acting(panel, appearance), self._place(panel.scene, panel.light))
        return self._prompt(text, self._story.sheets[starred or appearance.sheet])

    def target(self, appearance: Appearance) -> Target:
        sheet, held = self._story.sheets[appearance.sheet], self._story.sheets.get(appearance.holding or "")
        return Target(
            id=appearance.subject,
            name=self._story.name(appearance.subject),
            label=_wording(sheet).label,
            sheet=sheet.picture,
            holding_label=_wording(held).label if held else None,
            box=appearance.box,
        )

    def _figure(self, panel: Panel, appearance: Appearance, seed: int) -> Figure:
        sheet, held = self._story.sheets[appearance.sheet], self._story.sheets.get(appearance.holding or "")
        return Figure(
            target=self.target(appearance.but(box=None)),
            alone=self._prompt(_join(self._acting(panel, appearance), self._profile.diffusion.backdrop), sheet),
            in_scene=self.in_scene(panel, appearance),
            held=self.in_scene(panel, appearance, held.id) if held and held.concept else None,
            height=_wording(sheet).height,
            floats=_wording(sheet).floats or appearance.pose.startswith(("flying", "swimming", "floating")),
            still=not appearance.pose,
            seed=seed,
        )

    def scene(self, panel: Panel) -> Prompt:
        return self._prompt(self._place(panel.scene, panel.light), self._story.sheets[panel.scene or ""])

    def _relit(self, panel: Panel) -> bool:
        return self._place(panel.scene, panel.light) != self._caption(self._story.sheets[panel.scene or ""])

    def staging(self, panel: Panel, retakes: dict[str, object] | None = None) -> Staging:
        """`retakes` gives some subjects, or with the key "" the scene, a new seed while the rest keep theirs."""
        seed, retakes = derive_seed(self._story.brief.seed, panel.id, panel.take), retakes or {}
        figures = [
            self._figure(panel, a, derive_seed(seed, a.subject, retakes.get(a.subject))) for a in panel.appearances
        ]
        return Staging(
            plate=self._story.sheets[panel.scene or ""].picture or "",
            scene=self.scene(panel),
            relight=self._relit(panel),
            shot=panel.shot,
            figures=tuple(figures),
            seed=derive_seed(seed, retakes.get("")),
        )

    def frame(self, panel: Panel, subject: str) -> Frame:
        return Frame(picture=panel.image or "", cast=tuple(map(self.target, panel.appearances)), subject=subject)

    def inspection(self, panel: Panel) -> Inspection:
        return Inspection(
            picture=panel.image or "",
            cast=tuple(map(self.target, panel.appearances)),
            plate=self._story.sheets[panel.scene or ""].picture or "",
            relit=self._relit(panel),
            cropped=panel.shot == "close-up",
        )
