"""An invented story keeps to what the image model can show, and is staged as its words have it."""

import re

import pytest

from panelwright import Project
from panelwright.tools.language import phrasing, posing, reading, sight, steering
from panelwright.tools.language.mentions import Member
from panelwright.tools.language.vocabulary import vocabulary
from panelwright.values import Wording

GIRL = Wording(label="girl", text="a girl")
MAZE = "A girl and her hamster find their way out of a maze"


@pytest.fixture
def world(bench):
    return vocabulary(bench)


@pytest.mark.parametrize(
    ("page", "allowed"),
    [
        ("Dr. Mira and Pip ran to Pip's house.", True),
        ("That night, Pip, the brave hamster, was scared.", True),
        ("Pip built a raft and said, 'Hop on!'", True),
        ("Pip read the map.", True),
        ("Pip built a big dam there, and Mira thanked her warmly.", True),
        ("Pip gave her a cookie and then hugged her.", True),
        ("Pip looked at the calendar.", False),
        ("Pip looked at Mira's calendar.", False),
        ("Pip invited everyone.", False),
        ("Pip watched the ball roll away, sighing.", True),
        ("Pip held the cake tin.", False),
        ("Pip waved, and everyoneapplauded.", False),
        ("Pip sighed when the door didn't open.", True),
        ("Pip sighed when the door didn t open.", False),
        ("Pip ran to her mom.", False),
        ("Pip ran to Grandma.", False),
        ("Pip readed the map.", False),
        ("Pip decided to be brave.", False),
        ("Pip lostted the map.", False),
        ("Pip was tears.", False),
        ("The wind blew.", False),
        ("Pip ran. Then he stopped.", False),
    ],
)
def test_a_page_opens_with_someone_doing_what_can_be_drawn_or_what_the_idea_asks(world, page, allowed):
    pattern = phrasing.page_pattern(world, "A hamster builds a dam", {"Dr. Mira": "woman", "Pip": "hamster"})
    assert bool(re.fullmatch(pattern, page)) == allowed


@pytest.mark.parametrize(
    ("line", "allowed"),
    [("Mr. Bell and a girl fly a kite", True), ("A fox finds Mr. Bell's key.", True), ("Ada wants a violin", False)],
)
def test_a_premise_turns_on_what_can_be_drawn(world, line, allowed):
    assert bool(re.fullmatch(phrasing.premise_pattern(world, "Being kind"), line)) == allowed


def test_a_name_is_taken_as_it_is_however_long_or_odd(world):
    name = "R2 (the [" + "very " * 100 + "odd] one?)"
    pattern = phrasing.page_pattern(world, "z" * 2000, {name: "robot"})
    assert re.fullmatch(pattern, f"{name} waved.")


def test_a_story_goes_to_the_sky_only_if_its_idea_does(world):
    assert ["sky" in steering.places(world, idea) for idea in ("A kite", "A boat in the clouds")] == [False, True]
    assert "room" not in steering.places(world, "A kite")


def test_the_cast_may_be_any_creature_of_the_idea_but_not_its_props_places_or_crowds(world):
    kinds = steering.kinds(world, "A gryphon takes the family to the moon in a rocket")
    assert {"gryphon", "family", "moon", "rocket"} & set(kinds) == {"gryphon"}
    assert "big" not in steering.kinds(world, "A big sister loves the new baby")


@pytest.mark.parametrize(
    ("idea", "pages", "places"),
    [
        (MAZE, [("Pip ran.", "living room"), ("Pip sat.", "kitchen")], ["maze", "maze"]),
        (MAZE, [("Pip woke.", "bedroom"), ("Pip ran into the maze.", "bedroom")], ["bedroom", "maze"]),
        (
            MAZE,
            [("Pip ran.", "maze"), ("Pip sat.", "desert"), ("Pip ran to the park.", "park")],
            ["maze", "maze", "park"],
        ),
        ("Being kind", [("Pip ran.", "forest"), ("Pip hid.", "nook")], ["forest", "forest"]),
        ("Being kind", [("Pip found a ball in the park.", "street")], ["park"]),
        ("Being kind", [("Pip wished for snow.", "yard"), ("Pip saw the snow.", "yard")], ["yard", "snow"]),
        ("Being kind", [("Pip saw a kite in the sky.", "street")], ["street"]),
        ("A cub is lost at night", [("Pip ran.", "jungle at night"), ("Pip sat.", "jungle")], ["jungle at night"] * 2),
        ("An alien wants to get home", [("Zo sat.", "moon"), ("Zo sighed.", "moon")], ["moon", "moon"]),
        (MAZE, [("Pip sat in her room.", "house"), ("Pip sighed.", "house")], ["house", "maze"]),
        (MAZE, [("Pip ran.", "maze"), ("Pip got stuck in a small cave.", "maze")], ["maze", "cave"]),
        ("An octopus lives under the sea", [("Octo swam.", "ocean")], ["under the sea"]),
        (
            "Being kind",
            [("Pip ran.", "woods"), ("Pip sat.", "beach"), ("Pip ran.", "forest")],
            ["woods", "beach", "woods"],
        ),
    ],
)
def test_a_story_happens_where_its_idea_and_its_pages_say(world, idea, pages, places):
    assert steering.settle_places(world, idea, pages) == places


@pytest.mark.parametrize(
    ("page", "pose", "prop", "mood"),
    [
        ("Pip walked home, carrying a lantern.", "holding a lantern", None, "happy"),
        ("Pip ran about and looked everywhere for the lantern.", "running", None, "happy"),
        ("Pip sat down, for the lantern was gone.", "sitting", None, "sad"),
        ("Pip waited, too scared to fly.", "standing", None, "surprised"),
        ("Pip waved and invited them in.", "waving", None, "happy"),
        ("Pip cried in the park where she had played.", "sitting", None, "sad"),
        ("Pip looked up at the kite.", "looking up", "kite", "happy"),
        ("Pip ran after the kite.", "running", "kite", "happy"),
        ("Pip flew her kite.", "holding a kite", None, "happy"),
        ("Pip gasped as the kite flew away.", "standing", "kite", "surprised"),
        ("Pip felt nervous, her heart racing.", "standing", None, "sad"),
        ("Pip shook her head.", "standing", None, "happy"),
        ("Pip took a long nap.", "sleeping", None, "happy"),
        ("Pip held a toy clock.", "holding a clock", None, "happy"),
        ("Pip fixed the fence with a hammer.", "holding a hammer", None, "happy"),
        ("Pip brushed her teeth.", "holding a toothbrush", None, "happy"),
        ("Pip waved and bared her teeth.", "waving", None, "happy"),
        ("Pip read the clock.", "holding a clock", None, "happy"),
        ("Pip held the book and looked up.", "holding a book", None, "happy"),
        ("Pip dropped the cake and it fell.", "standing", "cake", "happy"),
        ("Pip found the missing key.", "holding a key", None, "happy"),
        ("Pip waved, and wasn't scared any more.", "waving", None, "happy"),
    ],
)
def test_a_panel_shows_what_happens_and_not_what_is_only_spoken_of(bench, page, pose, prop, mood):
    cast = (Member(id="pip", name="Pip", category="girl"),)
    request = reading.ReadPage(page=page, caption=page, cast=cast, previous_page="", previous_cast=(), seed=0)
    [deed] = reading.read_page(bench, request).deeds
    worded = posing.word_page(bench, posing.WordPage(page=page, deeds=(deed,), cast={"pip": GIRL}, accounted=""))
    assert (worded.poses[0].words, worded.standing_prop, deed.mood) == (pose, prop, mood)


def test_the_light_is_what_the_page_shows_and_not_what_is_said():
    pages = (
        "Pip even stormed off.",
        "Pip sighed, 'It will be a long night.'",
        "Pip hid from the storm.",
        "Pip slept under the stars.",
    )
    assert [sight.light_in(page) for page in pages] == [None, None, "rain", "night"]


def test_two_who_are_always_together_still_get_every_size_of_shot(tmp_path, models):
    cast = "Bo (a pink pig); Fen (a red fox)"
    rows = [f"park,{cast},Bo and Fen {deed}." for deed in ("walk", "stand sadly", "run", "jump", "sit")]
    (tmp_path / "shots.csv").write_text("\n".join(["Location,Characters,Action", *rows]))
    project = Project.create(tmp_path / "p", plan=tmp_path / "shots.csv", profile="pocket", review=True, models=models)
    project.run()
    assert [panel.shot for panel in project.story.panels] == ["wide", "close-up", "medium", "medium", "wide"]
