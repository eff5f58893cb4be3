from panelwright import limits
from panelwright.agents import adapting
from panelwright.agents.adapting import in_english
from panelwright.agents.adapting import members as members
from panelwright.agents.base import Agent
from panelwright.agents.camera import choose_shot
from panelwright.agents.directions.places import lit
from panelwright.agents.prompts import Prompts
from panelwright.agents.turns import Assignment
from panelwright.memory.panels import Appearance, Panel, Script
from panelwright.memory.sheets import Sheet
from panelwright.memory.story import Scene, Story
from panelwright.tools import catalogue
from panelwright.tools.language import lexicon, looks, rewording
from panelwright.tools.language.design import DesignLook
from panelwright.tools.language.posing import Pose, Poses, WordPage
from panelwright.tools.language.reading import Deed, PlacePage, ReadPage
from panelwright.tools.language.sight import light_in
from panelwright.tools.language.wording import WordCharacter, WordPlace, WordProp, WordStyle
from panelwright.tools.language.words import first, lookup
from panelwright.tools.language.writing import is_low_point
from panelwright.values import Light, Look, Part


def _first_sheet(story: Story, sheet: Sheet, *names: str) -> Sheet:
    """With whatever the user brought for it: a reference by one of these names, or the panels themselves."""
    # Tom's picture is not that of Tom's bedroom.
    others = {who.name.casefold() for who in story.characters if who.id != sheet.subject}
    references = {name: one for name, one in story.brief.references.items() if name.casefold() not in others}
    named = next(filter(None, (name if name in references else first(name, references) for name in names)), "")
    return sheet.but(supplied=story.to_survey).given(references.get(named))


def _excused(story: Story, deed: Deed) -> tuple[Part, ...]:
    earlier = [part for panel in story.panels if (a := panel.appearance(deed.who)) for part in a.excused]
    return tuple(dict.fromkeys([*earlier, *(trait.part for trait in (deed.takes_off, deed.puts_on) if trait)]))


def _is_pet(story: Story, sheet: Sheet, look: Look) -> bool:
    """An animal with no clothes on, in a story of people. Once drawn, it stays as it was whatever it puts on."""
    earlier = story.sheets.get(sheet.subject)
    if earlier and earlier.wording and earlier.look and earlier.look.noun == look.noun:
        return earlier.wording.gait == "pet"
    # A rabbit or a mouse that leads its story has things to do with its hands.
    company = story.characters if first(look.noun, ["cat", "kitten", "dog", "puppy"]) else story.characters[:1]
    among_people = any(looks.is_person(who.category) for who in company if who.id != sheet.subject)
    said = bool(first(f"{sheet.category} {looks.opening(sheet.description)}", ["pet"]))
    return said or (among_people and not (sheet.supplied or look.trait("top") or look.trait("cape")))


def _posed(appearance: Appearance, pose: Pose, holding: str | None) -> Appearance:
    return appearance.but(pose=pose.words, holding=holding, using=pose.using, side=pose.side, shared=pose.shared)


class Splitter(Agent):
    """Gives every character a complete look, groups pages into scenes, and stages each panel."""

    role = "splitter"

    async def work(self, assignment: Assignment) -> None:
        story = self.story
        if assignment.task == "adapt":
            await adapting.adapt(self, story)
        elif assignment.task == "style":
            style = await self.call(catalogue.WORD_STYLE, WordStyle(style=story.brief.style))
            self.decide(story.but(style=style), f'The style is "{style.text}".')
        elif assignment.task == "look":
            await self._dress(story, assignment.sheet)
        else:
            await (self._stage if assignment.task == "stage" else self._restage)(story, story.panel(assignment.ids[0]))

    async def _dress(self, story: Story, sheet_id: str) -> None:
        if sheet_id not in story.sheets and (who := story.character(sheet_id)):
            words = who.description if story.brief.language == "en" else await in_english(self, story, who.description)
            new = Sheet(id=who.id, subject=who.id, kind="character", category=who.category, description=words)
            story = story.with_sheets(_first_sheet(story, new, who.name, who.category))
        sheet = await self._complete(story, story.sheets[sheet_id])
        looks_like = looks.describe(sheet.look, "") if sheet.look else sheet.description
        self.decide(story.with_sheets(sheet), f"The look of {story.name(sheet.subject)}: {looks_like}.")

    async def _complete(self, story: Story, sheet: Sheet) -> Sheet:
        """Fills what a look leaves open, and words it for the image model."""
        if sheet.kind == "scene":
            place = WordPlace(description=sheet.description, mark=sheet.mark)
            return sheet.but(wording=await self.call(catalogue.WORD_PLACE, place))
        look = sheet.look or looks.read_look(sheet.category, sheet.description)
        if sheet.kind == "prop":
            prop = WordProp(look=look, description=sheet.description, mark=sheet.mark)
            return sheet.but(look=look, wording=await self.call(catalogue.WORD_PROP, prop))
        # Traits invented for a character who came as a picture would contradict the picture.
        if not sheet.supplied:
            others = [story.sheets.get(story.main(who.id)) for who in story.characters if who.id != sheet.subject]
            tops = [other.look.trait("top") for other in others if other and other.look]
            tops += [
                looks.read_look(who.category, who.description).trait("top")
                for who in story.characters
                if who.id != sheet.subject
            ]
            coats = [
                other.look.trait("coat") for other in others if other and other.look and other.look.noun == look.noun
            ]
            request = DesignLook(
                name=story.name(sheet.subject),
                category=sheet.category,
                description=sheet.description,
                look=look,
                taken=tuple(top.colour for top in tops if top),
                coats=tuple(coat.colour for coat in coats if coat),
                seed=self.seed(sheet.subject, *[sheet.take] * bool(sheet.take)),
            )
            look = await self.call(catalogue.DESIGN_LOOK, request)
        pet = _is_pet(story, sheet, look)
        words = WordCharacter(
            look=look, category=sheet.category, description=sheet.description, mark=sheet.mark, pet=pet
        )
        return sheet.but(look=look, wording=await self.call(catalogue.WORD_CHARACTER, words))

    async def _stage(self, story: Story, panel: Panel) -> None:
        previous, script = story.before(panel), panel.script or Script()
        if story.brief.language != "en" and panel.picture == panel.text:  # a page that the user has put in
            panel = panel.but(picture=await in_english(self, story, panel.picture))
        story, panel = await self._set_scene(story, panel, script.light or light_in(panel.picture), None)
        request = ReadPage(
            page=panel.picture,
            caption=panel.text,
            cast=members(story),
            previous_page=previous.picture if previous else "",
            previous_cast=tuple(story.cast_of(previous)) if previous else (),
            present=script.cast,
            low_point=bool(story.problem) and is_low_point(story.number(panel.id), len(story.panels)),
            seed=self.seed(panel.id),
        )
        deeds, room = (
            (await self.call(catalogue.READ_PAGE, request)).deeds,
            limits.CAST if panel.own else limits.ON_STAGE,
        )
        crowd = [f"{story.name(deed.who)} (a panel holds {room} characters)" for deed in deeds[room:]]
        story, panel = await self._cast(story, panel, deeds[:room])
        if panel.own:  # nothing says that the user drew them touching, so each is edited alone
            panel = panel.recast(lambda a: a.but(shared=None))
        panel = panel.but(
            shot=lookup(script.camera, lexicon.CAMERA_SHOTS)
            or lookup(panel.picture, lexicon.SHOTS)
            or ("medium" if panel.own else choose_shot(story, panel, previous)),
            angle=lookup(script.camera, lexicon.CAMERA_ANGLES) or lookup(panel.picture, lexicon.ANGLES) or "eye level",
            undrawn=() if panel.own else (*panel.undrawn, *crowd),
        )
        self._announce(story, panel)

    async def _restage(self, story: Story, panel: Panel) -> None:
        """Finds the scene and the poses that a change has left open."""
        if panel.plate is None:
            story, panel = await self._set_scene(story, panel, None, panel.light)
        for appearance in [a for a in panel.appearances if a.pose is None]:
            held = story.sheets.get(appearance.holding or "")
            thing = held.words.label if held else None
            # An act such as reading keeps its words, if they still name the thing.
            named = thing is None or first(appearance.action, [thing])
            action = appearance.action if named else f"holding {rewording.with_article(thing or '')}"
            deed = Deed(
                who=appearance.subject,
                words=action,
                action=action,
                mood=appearance.mood,
                thing=thing,
                puts_on=None,
                takes_off=None,
            )
            worded = await self._word(story, action, (deed,), {deed.who: appearance.sheet}, "")
            [pose] = worded.poses
            story, holding = (
                await self._prop(story, pose.holding, worded)
                if pose.holding and not held
                else (story, appearance.holding)
            )
            posed = _posed(appearance, pose, holding if pose.holding else None)
            panel = panel.with_appearance(posed).but(undrawn=tuple(dict.fromkeys(panel.undrawn + worded.undrawn)))
        self._announce(story, panel)

    def _announce(self, story: Story, panel: Panel) -> None:
        story = story.with_panels(panel).with_scenes_in_order()
        prompts = Prompts(story, self.profile)
        lines = [prompts.in_scene(panel, a).text for a in panel.appearances] or [prompts.scene(panel).text]
        lines = [prompts.whole(panel).text] if panel.players else lines
        self.decide(story, f"Panel {story.number(panel.id)}, {panel.shot}, in {panel.scene}: {' | '.join(lines)}")

    async def _set_scene(
        self, story: Story, panel: Panel, said: Light | None, had: Light | None
    ) -> tuple[Story, Panel]:
        """`said` is a light that the page names, and `had` the one that the panel keeps unless the place names one."""
        previous = story.before(panel)
        # A story that opens in "room" opens in the first place that it does name.
        named = (one.location for one in story.panels if not lexicon.is_vague(one.location))
        location = next(named, panel.picture) if not previous and lexicon.is_vague(panel.location) else panel.location
        request = PlacePage(
            location=location,
            scenes={scene.id: scene.description for scene in story.scenes},
            previous=previous.scene if previous else None,
            seed=self.seed(panel.id),
        )
        if panel.script and panel.script.heading and panel.location:  # a heading leaves nothing to be guessed
            location, heading = panel.location, panel.script.heading
            same = (p for p in story.panels if p.location == location or (p.script and p.script.heading == heading))
            scene_id = next((other.scene for other in same if other.scene), None)
        else:
            scene_id = (await self.call(catalogue.PLACE_PAGE, request)).scene
        light = said or lookup(location, lexicon.LIGHTS) or had
        if scene_id is None:
            scene = Scene(id=story.fresh_id("scene"), description=location, light=light or "day")
            plate = Sheet(id=scene.id, subject=scene.id, kind="scene", description=location, light=scene.light)
            story = story.with_sheets(_first_sheet(story, await self._complete(story, plate), location))
            story, scene_id = story.but(scenes=(*story.scenes, scene)), scene.id
        lasting = previous.light if previous and previous.scene == scene_id else story.scene(scene_id).light
        panel = panel.but(scene=scene_id, plate=story.main(scene_id), light=light or lasting)
        return (story, panel) if story.to_survey else lit(story, panel)

    async def _word(
        self, story: Story, page: str, deeds: tuple[Deed, ...], sheets: dict[str, str], place: str
    ) -> Poses:
        accounted = " ".join(f"{who.name} {who.category}" for who in story.characters)
        cast = {who: story.sheets[sheet].words for who, sheet in sheets.items()}
        request = WordPage(page=page, deeds=deeds, cast=cast, place=place, accounted=accounted, seed=story.brief.seed)
        return await self.call(catalogue.WORD_PAGE, request)

    async def _cast(self, story: Story, panel: Panel, deeds: tuple[Deed, ...]) -> tuple[Story, Panel]:
        worn = {deed.who: story.worn(deed.who, panel) for deed in deeds}
        worded, cast = await self._word(story, panel.picture, deeds, worn, panel.location), []
        if worded.place and not panel.own:
            story, moved = await self._set_scene(story, panel.but(location=worded.place), panel.light, None)
            panel = moved.but(location=panel.location)
        for deed, pose in zip(deeds, worded.poses, strict=True):
            story, sheet = await self._costume(story, deed, story.sheets[worn[deed.who]])
            story, held = await self._prop(story, pose.holding, worded) if pose.holding else (story, None)
            acting = Appearance(subject=deed.who, sheet=sheet, action=deed.action, mood=deed.mood)
            cast.append(_posed(acting, pose, held).but(excused=_excused(story, deed) if story.to_survey else ()))
        # Characters keep their sides from panel to panel, as they do on film.
        cast.sort(key=lambda appearance: [who.id for who in story.characters].index(appearance.subject))
        if worded.standing_prop:
            story, prop = await self._prop(story, worded.standing_prop, worded)
            cast.insert(1, Appearance(subject=story.sheets[prop].subject, sheet=prop))
        return story, panel.but(cast=tuple(cast), undrawn=worded.undrawn)

    async def _costume(self, story: Story, deed: Deed, sheet: Sheet) -> tuple[Story, str]:
        """A change that the story intends gets a sheet of its own, so the Auditor holds later panels to that."""
        before = look = sheet.look or Look(noun=sheet.category)
        description = sheet.description
        for trait, off in ((deed.takes_off, True), (deed.puts_on, False)):
            if trait:
                look = look.shedding(trait) if off else look.wearing(trait)
                description = rewording.redressed(description, look, trait, off)
        if story.to_survey or set(look.traits) == set(before.traits):
            return story, sheet.id
        changed = story.successor(sheet, tuple(filter(None, (deed.takes_off, deed.puts_on))))
        changed = await self._complete(story, changed.but(look=look, description=description))
        return story.with_sheets(changed), changed.id

    async def _prop(self, story: Story, label: str, worded: Poses) -> tuple[Story, str]:
        for sheet in (story.sheets[story.main(prop)] for prop in story.props()):
            if sheet.words.label == label:
                return story, sheet.id
        prop, called = story.fresh_id(label), worded.called.get(label, label)
        sheet = Sheet(id=prop, subject=prop, kind="prop", category=called, description=rewording.with_article(called))
        sheet = _first_sheet(story, sheet, called, label).but(look=Look(noun=label))
        return story.with_sheets(await self._complete(story, sheet)), prop
