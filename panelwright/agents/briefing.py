"""Tells the picture tools about a panel, in the terms that they know."""

from collections.abc import Iterator
from typing import Literal

from panelwright.agents.prompts import Prompts
from panelwright.configs.profile import Profile
from panelwright.memory.panels import Appearance, Panel
from panelwright.memory.sheets import Sheet
from panelwright.memory.story import Story
from panelwright.tools.briefs import Behind, Earlier, Figure, Staging, Target, View
from panelwright.tools.diffusion.layout import working_size
from panelwright.tools.requests import Canvas, Frame, Inspection, Reach, Region
from panelwright.values import ALL_OVER, Box, Method, Trait, derive_seed


def method_of(sheet: Sheet, profile: Profile) -> Method:
    return sheet.method or profile.concepts.method_for(own=not sheet.supplied)


def _heading(panel: Panel, appearance: Appearance) -> Literal["inwards", "left", "right"]:
    """An act runs from its first part towards its last. Whoever travels goes the way that the pages turn."""
    if appearance.shared and appearance.shared.layout != "facing":
        first, *_, last = map(panel.appearances.index, panel.players)
        return "right" if first < last or appearance.shared.layout == "stack" else "left"
    travels = appearance.pose in ("walking", "running") or appearance.using in ("bicycle", "car", "boat")
    alike = sum(one.pose == appearance.pose for one in panel.appearances)
    return "right" if travels and (alike > 1 or len(panel.appearances) == 1) else "inwards"


class Briefing:
    def __init__(self, story: Story, profile: Profile) -> None:
        self._story, self._profile, self.prompts = story, profile, Prompts(story, profile)
        self.size = working_size(story.brief.aspect, profile.diffusion.size)

    def _target(self, panel: Panel, appearance: Appearance, sheet_id: str) -> Target:
        sheet, held = self._story.sheets[sheet_id], self._story.sheets.get(appearance.holding or "")
        return Target(
            id=appearance.subject,
            name=self._story.name(appearance.subject),
            label=sheet.words.label,
            sheet=sheet.picture,
            holding_label=appearance.using or (held.words.label if held else None),
            prop=sheet.kind == "prop",
            turned=appearance.side != "front" or sheet.words.gait == "pet",
            covered=appearance.covered or appearance.side == "back",
            box=appearance.box,
            foreign=panel.own,
            excused=appearance.excused,
        )

    def cast(self, panel: Panel) -> tuple[Target, ...]:
        """Everyone as the picture shows them, which is not yet as a pending change will have them."""
        drawn = [a for a in panel.appearances if a.box or a.pending != "draw"]
        return tuple(self._target(panel, a, a.was or a.sheet) for a in drawn)

    def cast_to_be(self, panel: Panel) -> tuple[Target, ...]:
        return tuple(self._target(panel, a, a.sheet) for a in panel.appearances)

    def sheet_target(self, sheet: Sheet) -> Target:
        name = self._story.name(sheet.subject)
        return Target(id=sheet.subject, name=name, label=sheet.words.label, sheet=sheet.picture, foreign=sheet.supplied)

    def _seed(self, panel: Panel, part: object = None) -> int:
        seed = derive_seed(self._story.brief.seed, panel.id, panel.take)
        return derive_seed(seed, *part) if isinstance(part, tuple) else derive_seed(seed, part)

    def _view(self, panel: Panel, retake: object = None) -> View:
        return View(plate=self._story.plate(panel).picture or "", shot=panel.shot, seed=self._seed(panel, retake))

    def behind(self, panel: Panel) -> Behind:
        return Behind(backdrop=panel.backdrop, prompt=self.prompts.scene(panel))

    def _figure(self, panel: Panel, appearance: Appearance, retake: object) -> Figure:
        sheet, held = self._story.sheets[appearance.sheet], self._story.sheets.get(appearance.holding or "")
        flying = (appearance.pose or "").startswith(("flying", "swimming", "floating"))
        return Figure(
            target=self._target(panel, appearance.but(box=None), sheet.id),
            alone=self.prompts.branch(panel, appearance),
            in_scene=self.prompts.in_scene(panel, appearance),
            held=self.prompts.in_scene(panel, appearance, held.id) if held and held.concept else None,
            height=sheet.words.height,
            floats=sheet.words.floats or flying,
            still=not appearance.pose,
            kept=bool(panel.image) and appearance.pending != "draw",
            heading=_heading(panel, appearance),
            seed=self._seed(panel, (appearance.subject, retake)),
        )

    def _figures(self, panel: Panel, retake: object) -> Iterator[Figure]:
        """Those who touch are one, which stands where the first of them does."""
        for appearance in panel.appearances:
            if not (appearance.shared and appearance.shared.touching):
                yield self._figure(panel, appearance, retake)
            elif appearance == min(panel.players, key=panel.appearances.index):
                first, *mates = everyone = [self._figure(panel, one, retake) for one in panel.players]
                kept, stacked = all(one.kept for one in everyone), appearance.shared.layout == "stack"
                yield first.but(mates=tuple(mates), kept=kept, stacked=stacked, still=False)

    def staging(self, panel: Panel, retake: object = None) -> Staging:
        """A panel that has a picture keeps all of it but what it is owed. `retake` gives that a new seed."""
        earlier = panel.image and Earlier(
            picture=panel.image,
            cast=self.cast(panel),
            behind=self.behind(panel),
            same_place="backdrop" not in panel.owed,
            rearrange="layout" in panel.owed,
        )
        sheets = [self._story.sheets[a.sheet] for a in panel.appearances] or [self._story.plate(panel)]
        return Staging(
            view=self._view(panel, retake),
            scene=self.prompts.scene(panel),
            whole=self.prompts.whole(panel),
            relight=self.prompts.relit(panel),
            figures=tuple(self._figures(panel, retake)),
            merge_at=max(self._profile.merge_at(method_of(sheet, self._profile)) for sheet in sheets),
            lean=panel.lean,
            guide=None if earlier else panel.guide,
            earlier=earlier or None,
        )

    def frame(self, panel: Panel, appearance: Appearance) -> Frame:
        return Frame(
            picture=panel.image or "",
            cast=self.cast(panel),
            subject=appearance.subject,
            behind=self.behind(panel),
            mask=appearance.mask,
        )

    def stranger(self, panel: Panel, box: Box) -> Frame:
        """A frame whose subject is whoever stands in the box."""
        cast = self.cast(panel)
        nobody = Target(
            id="", name="", label=cast[0].label if cast else "figure", sheet=None, box=box, foreign=panel.own
        )
        return Frame(picture=panel.image or "", cast=(*cast, nobody), subject=nobody.id, behind=self.behind(panel))

    def canvas(self, panel: Panel) -> Canvas:
        regions = [
            Region(
                target=self._target(panel, a, a.sheet),
                prompt=self.prompts.alone(panel, a) if "restyle" in panel.owed else None,
            )
            for a in panel.appearances
        ]
        from_plate = not (panel.own or panel.guide or self.prompts.relit(panel))
        return Canvas(
            picture=panel.image or "",
            prompt=self.prompts.scene(panel),
            figures=tuple(regions),
            view=self._view(panel) if from_plate else None,
            seed=self._seed(panel, "repaint"),
        )

    def _held_to(self, panel: Panel, appearance: Appearance) -> Target:
        sheet, held = self._story.sheets[appearance.sheet], self._story.sheets.get(appearance.holding or "")
        target = self._target(panel, appearance, sheet.id)
        return target.but(look=sheet.look, action=appearance.action, holding=held and held.picture)

    def inspection(self, panel: Panel) -> Inspection:
        return Inspection(
            picture=panel.image or "",
            cast=tuple(self._held_to(panel, appearance) for appearance in panel.appearances),
            plate=self._story.plate(panel).picture or "",
            page=panel.picture,
            relit=self.prompts.relit(panel),
            dim=panel.light != "day",
            cropped=panel.shot == "close-up",
        )


def reach(traits: tuple[Trait, ...], new: Sheet, old: Sheet) -> Reach:
    """How much of a figure the change from one sheet to another reaches."""
    words: list[str] = []
    for trait in traits:
        known = [sheet.words.parts[trait.part] for sheet in (old, new) if trait.part in sheet.words.parts]
        words += (
            ["hair"] if trait.part == "hair" else known if known and trait.part != "other" else [trait.item or "shirt"]
        )
    outlines = [sheet.look and {(t.part, t.item) for t in sheet.look.traits if t.item} for sheet in (old, new)]
    # Words say nothing of what the user's own picture has on, but a top or a head of hair is there to be recoloured.
    recoloured = all(trait.colour and trait.part in (*ALL_OVER, "top", "bottom", "hair") for trait in traits)
    return Reach(
        parts=() if any(trait.part in ALL_OVER for trait in traits) else tuple(dict.fromkeys(words)),
        whole=not traits,
        described=not (old.supplied and traits),
        adds=not recoloured and all(new.look and new.look.trait(trait.part) for trait in traits),
        reshapes=not traits or (not recoloured if old.supplied else outlines[0] != outlines[1]),
    )
