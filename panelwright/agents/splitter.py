from panelwright.agents.base import Agent
from panelwright.agents.camera import choose_shot
from panelwright.agents.prompts import Prompts
from panelwright.agents.turns import Assignment
from panelwright.memory.story import Appearance, Panel, Scene, Sheet, Story, new_id
from panelwright.tools import catalogue
from panelwright.tools.language import lexicon, looks
from panelwright.tools.language.design import DesignLook
from panelwright.tools.language.mentions import Member
from panelwright.tools.language.reading import Deed, PlacePage, ReadPage
from panelwright.tools.language.wording import WordCharacter, WordPage, WordPlace, WordStyle
from panelwright.tools.language.words import first, lookup
from panelwright.values import File, Wording

MOST_ON_STAGE = 3


def members(story: Story) -> tuple[Member, ...]:
    return tuple(Member(id=who.id, name=who.name, category=who.category) for who in story.characters)


def _supplied(story: Story, words: str) -> File | None:
    """The user's picture of whatever these words name."""
    references = story.brief.references
    return references.get(first(words, references) or "")


def _taken(story: Story) -> list[str]:
    return [*story.sheets, *(character.id for character in story.characters)]


class Splitter(Agent):
    """Gives every character a complete look, groups pages into scenes, and stages each panel."""

    role = "splitter"
    tools = (
        catalogue.DESIGN_LOOK,
        catalogue.PLACE_PAGE,
        catalogue.READ_PAGE,
        catalogue.WORD_CHARACTER,
        catalogue.WORD_PAGE,
        catalogue.WORD_PLACE,
        catalogue.WORD_STYLE,
    )

    async def work(self, assignment: Assignment) -> None:
        story = self.story
        if assignment.task == "style":
            style = await self.call(catalogue.WORD_STYLE, WordStyle(style=story.brief.style))
            self.decide(story.but(style=style), f'The style is "{style.text}".')
        elif assignment.task == "look":
            await self._dress(story, assignment.ids[0])
        else:
            await self._stage(story, story.panel(assignment.ids[0]))

    async def _dress(self, story: Story, who: str) -> None:
        character = next(character for character in story.characters if character.id == who)
        if who not in story.sheets:
            picture = _supplied(story, character.name) or _supplied(story, character.category)
            story = story.with_sheets(
                Sheet(id=who, subject=who, kind="character", picture=picture, supplied=bool(picture))
            )
        sheet = next(sheet for sheet in story.sheets.values() if sheet.subject == who and sheet.wording is None)
        sheet = await self._complete(story, sheet)
        self.decide(
            story.with_sheets(sheet), f"{character.name} is {looks.describe(sheet.look, '') if sheet.look else ''}."
        )

    async def _complete(self, story: Story, sheet: Sheet) -> Sheet:
        """Fills what a character's look leaves open, and words it for the image model."""
        who = next(character for character in story.characters if character.id == sheet.subject)
        look = sheet.look or looks.read_look(who.category, who.description)
        # Traits invented for a character who came as a picture would contradict the picture.
        if not sheet.supplied:
            tops = [
                other.look.trait("top") for other in story.sheets.values() if other.look and other.subject != who.id
            ]
            taken = tuple(top.colour for top in tops if top)
            request = DesignLook(
                name=who.name, description=who.description, look=look, taken=taken, seed=self.seed(who.id)
            )
            look = await self.call(catalogue.DESIGN_LOOK, request)
        wording = await self.call(
            catalogue.WORD_CHARACTER,
            WordCharacter(look=look, category=who.category, description=who.description, mark=sheet.mark),
        )
        return sheet.but(look=look, wording=wording)

    async def _stage(self, story: Story, panel: Panel) -> None:
        earlier = story.panels[: story.number(panel.id) - 1]
        previous = earlier[-1] if earlier else None
        story, panel = await self._set_scene(story, panel, previous)
        request = ReadPage(
            page=panel.picture,
            caption=panel.text,
            cast=members(story),
            previous_page=previous.picture if previous else "",
            previous_cast=tuple(story.cast_of(previous)) if previous else (),
            seed=self.seed(panel.id),
        )
        deeds = (await self.call(catalogue.READ_PAGE, request)).deeds
        crowd = [f"{story.name(deed.who)} (a panel holds {MOST_ON_STAGE} characters)" for deed in deeds[MOST_ON_STAGE:]]
        story, panel = await self._cast(story, panel, deeds[:MOST_ON_STAGE], earlier)
        panel = panel.but(
            shot=choose_shot(story, panel, previous),
            angle=lookup(panel.picture, lexicon.ANGLES) or "eye level",
            undrawn=(*panel.undrawn, *crowd),
        )
        story = story.with_panels(panel)
        used = {one.scene for one in story.panels}
        story = story.but(scenes=tuple(scene for scene in story.scenes if scene.id in used))
        prompts = Prompts(story, self.profile)
        lines = [prompts.in_scene(panel, a).text for a in panel.appearances] or [prompts.scene(panel).text]
        self.decide(story, f"Panel {story.number(panel.id)}, {panel.shot}, in {panel.scene}: {' | '.join(lines)}")

    async def _set_scene(self, story: Story, panel: Panel, previous: Panel | None) -> tuple[Story, Panel]:
        # A story that opens in "room" opens in the first place that it does name.
        named = (one.location for one in story.panels if not lexicon.is_vague(one.location))
        location = next(named, panel.picture) if not previous and lexicon.is_vague(panel.location) else panel.location
        request = PlacePage(
            location=location,
            scenes={scene.id: scene.description for scene in story.scenes},
            previous=previous.scene if previous else None,
            seed=self.seed(panel.id),
        )
        scene_id = (await self.call(catalogue.PLACE_PAGE, request)).scene
        light = lookup(panel.picture, lexicon.LIGHTS) or lookup(location, lexicon.LIGHTS)
        if scene_id is None:
            scene = Scene(id=new_id("scene", _taken(story)), description=location, light=light or "day")
            picture = _supplied(story, location)
            plate = Sheet(id=scene.id, subject=scene.id, kind="scene", picture=picture, supplied=bool(picture))
            wording = await self.call(catalogue.WORD_PLACE, WordPlace(description=location, mark=plate.mark))
            story, scene_id = story.but(scenes=(*story.scenes, scene)).with_sheets(plate.but(wording=wording)), scene.id
        lasting = previous.light if previous and previous.scene == scene_id else story.scene(scene_id).light
        return story, panel.but(scene=scene_id, light=light or lasting)

    async def _cast(
        self, story: Story, panel: Panel, deeds: tuple[Deed, ...], earlier: tuple[Panel, ...]
    ) -> tuple[Story, Panel]:
        labels = {sheet.id: sheet.wording.label for sheet in story.sheets.values() if sheet.wording}
        accounted = " ".join([panel.location, *(f"{who.name} {who.category}" for who in story.characters)])
        request = WordPage(
            page=panel.picture, deeds=deeds, labels={d.who: labels[d.who] for d in deeds}, accounted=accounted
        )
        worded = await self.call(catalogue.WORD_PAGE, request)
        cast = []
        for deed, pose in zip(deeds, worded.poses, strict=True):
            story, sheet = await self._costume(story, deed, earlier)
            story, held = self._prop(story, pose.holding) if pose.holding else (story, None)
            cast.append(
                Appearance(
                    subject=deed.who, sheet=sheet, action=deed.action, pose=pose.words, mood=deed.mood, holding=held
                )
            )
        # Characters keep their sides from panel to panel, as they do on film.
        cast.sort(key=lambda appearance: [who.id for who in story.characters].index(appearance.subject))
        if worded.standing_prop:
            story, prop = self._prop(story, worded.standing_prop)
            cast.insert(1, Appearance(subject=prop, sheet=prop))
        return story, panel.but(cast=tuple(cast), undrawn=worded.undrawn)

    async def _costume(self, story: Story, deed: Deed, earlier: tuple[Panel, ...]) -> tuple[Story, str]:
        """A change that the story intends gets a sheet of its own, so the Auditor holds later panels to that."""
        worn = [a.sheet for panel in earlier for a in panel.appearances if a.subject == deed.who]
        sheet = story.sheets[worn[-1] if worn else deed.who]
        look = sheet.look
        if look and deed.takes_off:
            look = look.without(deed.takes_off.part)
        if look and deed.puts_on:
            look = look.wearing(deed.puts_on)
        # The user's own picture cannot be redrawn in other clothes.
        if sheet.supplied or look is None or sheet.look is None or set(look.traits) == set(sheet.look.traits):
            return story, sheet.id
        changed = Sheet(id=new_id(deed.who, _taken(story)), subject=deed.who, kind="character", look=look)
        return story.with_sheets(await self._complete(story, changed)), changed.id

    def _prop(self, story: Story, noun: str) -> tuple[Story, str]:
        for sheet in story.sheets.values():
            if sheet.kind == "prop" and sheet.wording and sheet.wording.label == noun:
                return story, sheet.id
        prop, picture = new_id(noun, _taken(story)), _supplied(story, noun)
        sheet = Sheet(id=prop, subject=prop, kind="prop", picture=picture, supplied=bool(picture))
        height = 0.8 if first(noun, lexicon.LARGE_THINGS) else 0.45
        return story.with_sheets(
            sheet.but(wording=Wording(label=noun, text=f"a {sheet.mark} {noun}", height=height))
        ), prop
