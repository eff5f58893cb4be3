"""What the Splitter takes from a page's own words."""

import pytest

from panelwright.configs.profile import Setup
from panelwright.tools.bench import Bench
from panelwright.tools.language import looks, reading, wording
from panelwright.tools.language.mentions import Member, clause, on_stage
from panelwright.tools.language.writing import beats
from panelwright.tools.models import Models
from panelwright.values import Look, Trait

CAST = Member(id="mira", name="Dr. Mira", category="woman"), Member(id="robin", name="Robin", category="sparrow")


@pytest.fixture
def bench(models):
    return Bench(Setup(name="pocket").profile(), models)


@pytest.mark.parametrize(
    ("category", "description", "words"),
    [
        ("hamster", "a brave and adventurous white hamster", "a white hamster"),
        (
            "boy",
            "a boy with short hair, dressed in a shirt and shorts",
            "a boy with short hair wearing a shirt and shorts",
        ),
        ("man", "An elderly man with a beard and overalls", "a grandpa with a beard wearing overalls"),
        (
            "scientist",
            "a woman with long, dark hair and an orange cap",
            "a woman with long black hair wearing an orange cap",
        ),
    ],
)
def test_a_description_keeps_its_traits(category, description, words):
    assert looks.describe(looks.read_look(category, description), "") == words


@pytest.mark.parametrize(
    ("page", "shown"),
    [
        ("Robin perched on Dr. Mira's open window.", ["robin"]),
        ("Close-up of Mira's face as the sparrow sings.", ["mira", "robin"]),
        ("An empty laboratory.", []),
    ],
)
def test_a_page_shows_those_whom_it_puts_there(page, shown):
    assert on_stage(page, CAST) == shown


def test_each_character_gets_its_own_verb_unless_they_share_one():
    assert [clause("Mira sits while Robin flies.", who, CAST) for who in ("mira", "robin")] == ["sits", "flies"]
    assert [clause("Mira and Robin run.", who, CAST) for who in ("mira", "robin")] == ["run", "run"]
    assert [clause("With Robin's help, Mira and Robin won.", who, CAST) for who in ("mira", "robin")] == ["won"] * 2


def test_a_park_seen_from_a_laboratory_is_a_scene_of_its_own(bench):
    scenes = {"lab": "A cluttered laboratory with a window overlooking the park"}

    def scene(location):
        return reading.place_page(
            bench, reading.PlacePage(location=location, scenes=scenes, previous="lab", seed=0)
        ).scene

    assert [scene("A vibrant park with benches"), scene("laboratory"), scene("the room")] == [None, "lab", "lab"]


def test_a_costume_change_in_the_text_is_recorded(bench):
    page = "Mira puts on a purple hat."
    request = reading.ReadPage(page=page, caption=page, cast=CAST, previous_page="", previous_cast=(), seed=0)
    [deed] = reading.read_page(bench, request).deeds
    assert deed.puts_on == Trait(part="hat", item="hat", colour="purple")


def test_a_creature_outside_the_world_gets_the_nearest_and_a_note(bench):
    words = wording.word_character(
        bench, wording.WordCharacter(look=Look(noun="unicorn"), category="unicorn", description="", mark="<u>")
    )
    assert words.undrawn == (f"unicorn (drawn as {words.label})",)
    assert words.text == f"a <u> {words.label}"


def test_a_place_is_known_by_its_noun_before_its_furniture(bench):
    request = wording.WordPlace(description="a sunny workshop with wood shavings", mark="<s>")
    assert wording.word_place(bench, request).text == "in a <s> workshop"


@pytest.mark.parametrize("total", [1, 2, 3, 4, 6, 13, 200])
def test_a_story_of_any_length_has_one_beat_a_page_and_an_ending(total):
    assert len(set(beats(total))) == total
    assert beats(total)[-1] == "ending"


def test_a_page_whose_words_settle_it_needs_no_language_model():
    bench = Bench(Setup(name="pocket", changes={"language": {"reader": "/no/such/model"}}).profile(), Models())
    page = "Mira carries a map, smiling, while Robin flies."
    request = reading.ReadPage(page=page, caption=page, cast=CAST, previous_page="", previous_cast=(), seed=0)
    assert [deed.action for deed in reading.read_page(bench, request).deeds] == ["carries a map", "flies"]
    place = reading.PlacePage(location="the heart of the maze", scenes={"s": "a tall green maze"}, previous="s", seed=0)
    assert reading.place_page(bench, place).scene == "s"
