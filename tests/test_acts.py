"""Characters who touch, ride or share a thing; pets, roles and wheelchairs."""

import shutil

import numpy as np
import pytest

from panelwright import Project
from panelwright import changes as c
from panelwright.tools.briefs import Prompt
from panelwright.tools.diffusion.painter import painting
from panelwright.tools.language import looks, posing, reading, wording
from panelwright.tools.language.design import DesignLook, design_look
from panelwright.tools.language.mentions import Member
from panelwright.tools.vision.finder import main_subject
from panelwright.values import Trait, Wording
from tests.looking import box, images, pixels, traits

CAST = {
    "Mia": Wording(label="girl", text="", height=0.88),
    "Tom": Wording(label="man", text=""),
    "Rex": Wording(label="dog", text="", gait="pet"),
    "Ember": Wording(label="dragon", text=""),
    "Ben": Wording(label="boy", text="", gait="wheelchair"),
}


def staged(bench, page, place="", before=()):
    cast = tuple(Member(id=name, name=name, category=who.label) for name, who in CAST.items())
    request = reading.ReadPage(page=page, caption=page, cast=cast, previous_page="", previous_cast=before, seed=0)
    deeds = reading.read_page(bench, request).deeds
    return posing.word_page(bench, posing.WordPage(page=page, deeds=deeds, cast=CAST, place=place, accounted=""))


@pytest.mark.parametrize(
    ("page", "words", "players"),
    [
        ("Mia hugged Tom.", "{0} hugging {1}", ["Mia", "Tom"]),
        ("Tom and Mia hugged.", "{0} hugging {1}", ["Tom", "Mia"]),
        ("Tom gave Mia a biscuit.", "{0} giving a cookie to {1}", ["Tom", "Mia"]),
        ("Mia rode on Ember's back.", "{0} riding {1}", ["Mia", "Ember"]),
        ("Rex chased Mia.", "{0} chasing {1}", ["Rex", "Mia"]),
        ("Mia hugged Rex.", "{0} petting {1}", ["Mia", "Rex"]),
        ("Tom carried Rex home.", "{0} carrying {1}", ["Tom", "Rex"]),
        ("Mia and Tom sat on a bench.", "{all} sitting on a bench", ["Mia", "Tom"]),
        ("Mia gave Tom a big hug.", "{0} hugging {1}", ["Mia", "Tom"]),
        ("Mia held Tom's hand.", "{all} holding hands", ["Mia", "Tom"]),
        ("Mia held a cup in her hands and looked at Tom.", None, []),
        ("Mia wanted to hug Tom.", None, []),
        ("Mia sat on a bench with Tom.", "{all} sitting on a bench", ["Mia", "Tom"]),
        ("Mia and Tom hugged their parents.", None, []),
        ("Mia jumped for joy, and Tom hugged her.", "{0} hugging {1}", ["Tom", "Mia"]),
        ("Mia hugged Tom and fell asleep.", "{0} hugging {1}", ["Mia", "Tom"]),
        ("Mia sat on the grass, watching Ember.", None, []),
        ("Mia rode Tom.", None, []),
        ("Mia and Tom followed the path.", None, []),
        ("Mia gave a shout while Tom ran.", None, []),
    ],
)
def test_an_act_needs_its_verb_and_someone_who_suits_each_part(bench, page, words, players):
    sharing = sorted((pose for pose in staged(bench, page).poses if pose.shared), key=lambda pose: pose.shared.part)
    assert [(pose.who, pose.shared.words) for pose in sharing] == [(who, words) for who in players]


@pytest.mark.parametrize(
    ("page", "words", "side", "prop"),
    [
        ("Mia watered the seed.", "planting a seedling", "side", None),
        ("Mia swam in the water.", "flying", "front", None),
        ("Mia frowned at her painting.", "standing", "front", None),
        ("Mia jumped and said, 'We will find the treasure!'", "jumping", "front", None),
        ("Mia read in the sun.", "reading a book", "front", None),
        ("Mia walked into the distance.", "walking", "back", None),
        ("Rex carried a bone.", "standing", "front", "bone"),
        ("Ben ran home.", "standing", "front", None),
    ],
)
def test_someone_alone_does_only_what_their_body_can(bench, page, words, side, prop):
    worded = staged(bench, page)
    assert (worded.poses[0].words, worded.poses[0].side, worded.standing_prop) == (words, side, prop)


@pytest.mark.parametrize("page", ["Mia cried, for Rex was missing.", "Mia ran about, but couldn't find Rex."])
def test_whoever_is_missing_is_not_in_the_picture(bench, page):
    assert [pose.who for pose in staged(bench, page).poses] == ["Mia"]


@pytest.mark.parametrize(
    ("page", "before", "poses"),
    [
        ("Tom handed her a ball.", ("Mia",), {"Tom": "standing", "Mia": "standing"}),
        ("Mia waved at him and smiled.", ("Tom", "Mia"), {"Mia": "waving", "Tom": "standing"}),
        ("Mia waved at them.", ("Tom", "Rex"), {"Mia": "waving", "Tom": "standing", "Rex": "standing"}),
        ("Mia waved at them.", ("Tom",), {"Mia": "waving"}),
        ("Mia waved at him.", ("Tom", "Ben"), {"Mia": "waving"}),
        ("Tom waved, and the rain soaked him.", ("Ben",), {"Tom": "waving"}),
        ("Tom waved at her house.", ("Mia",), {"Tom": "waving"}),
        ("Tom waved and said, 'We are late!'", ("Mia", "Ben"), {"Tom": "waving"}),
        ("Mia waved at Tom and ran home.", (), {"Mia": "waving", "Tom": "standing"}),
        ("Mia and Tom flew their kite.", (), {"Mia": "holding a kite", "Tom": "cheering"}),
        ("Mia sat and watched Tom run.", (), {"Mia": "sitting", "Tom": "running"}),
    ],
)
def test_whoever_something_is_done_to_is_there_and_does_not_do_it(bench, page, before, poses):
    assert {pose.who: pose.words for pose in staged(bench, page, before=before).poses} == poses


def test_a_boat_is_rowed_on_the_water_and_is_not_there_twice(bench):
    worded = staged(bench, "Mia rowed the boat.", "a lake")
    assert (worded.poses[0].using, worded.place, worded.standing_prop) == ("boat", "open water", None)
    assert staged(bench, "Mia waved at the boat.", "a lake").place is None


def worded(bench, look, category, description):
    request = wording.WordCharacter(look=look, category=category, description=description, mark="")
    return wording.word_character(bench, request)


def test_a_role_brings_its_costume_and_is_named_only_while_that_is_worn(bench):
    said = "firefighter", "a firefighter with black hair"
    request = DesignLook(
        name="Tom", category=said[0], description=said[1], look=looks.read_look(*said), taken=(), seed=0
    )
    look = design_look(bench, request)
    assert (look.noun, str(look.trait("top")), str(look.trait("hat"))) == ("man", "yellow suit", "red helmet")
    assert worded(bench, look, *said).text.startswith("a male firefighter with")
    assert worded(bench, look.wearing(Trait(part="top", colour="blue")), *said).text.startswith("a man with")


def test_a_wheelchair_and_a_hijab_are_drawn_as_described(bench):
    said = "girl", "a girl in a wheelchair, wearing a purple headscarf"
    words = worded(bench, looks.read_look(*said), *said)
    assert (words.text, words.gait) == ("a girl wearing a purple hijab in a wheelchair", "wheelchair")


@pytest.fixture(scope="module")
def drawn(tmp_path_factory, models):
    folder = tmp_path_factory.mktemp("acts")
    (folder / "shots.csv").write_text(
        "Location,Characters,Action\n"
        "desert,Mia (a girl wearing a red dress); Tom (a man wearing a green coat),Tom hugged Mia.\n"
        "desert,Mia; Rex (a black dog),Rex chased Mia.\n"
    )
    project = Project.create(folder / "p", plan=folder / "shots.csv", profile="pocket", aspect="16:9", models=models)
    project.run()
    return project


@pytest.fixture
def story(drawn, tmp_path, models):
    return Project(shutil.copytree(drawn.folder, tmp_path / "copy"), models)


def colour_in(project, number, who, channel):
    """The share of someone's box that is plainly red (0) or green (1)."""
    left, top, right, bottom = box(project, number, who)
    part = pixels(project, images(project)[number - 1])[top:bottom, left:right].astype(int)
    return (part[..., channel] > 1.7 * np.delete(part, channel, 2).max(2)).mean()


def test_two_who_hug_touch_and_keep_their_own_clothes_and_sides(drawn):
    mia, tom = box(drawn, 1, "mia"), box(drawn, 1, "tom")
    assert mia[0] < tom[0] <= mia[2] < tom[2]
    assert colour_in(drawn, 1, "mia", 0) > 2 * colour_in(drawn, 1, "tom", 0)
    assert colour_in(drawn, 1, "tom", 1) > 2 * colour_in(drawn, 1, "mia", 1)
    assert not drawn.story.panels[0].findings


def test_a_pet_is_at_a_pets_size(drawn):
    (_, top, _, bottom), (left, high, right, low) = box(drawn, 2, "mia"), box(drawn, 2, "rex")
    assert low - high < 0.8 * (bottom - top)
    assert right - left > low - high


def test_a_wide_panel_is_delivered_at_512_on_its_short_side(drawn):
    assert [pixels(drawn, panel["image"]).shape for panel in drawn.storyboard()["panels"]] == [(512, 912, 3)] * 2


def test_whoever_is_left_of_a_hug_is_drawn_alone(story):
    story.edit(c.Remove(who="Tom", panels=(1,)))
    assert not story.story.panels[0].players
    assert (traits(story, 1, "mia")["top"], traits(story, 1, "mia")["pose"]) == ("red", "standing")
    left, _, right, _ = box(story, 1, "mia")
    now, place = (pixels(story, name).astype(int) for name in (images(story)[0], story.story.panels[0].backdrop))
    assert (np.abs(np.delete(now - place, slice(left - 8, right + 8), 1)).max(2) > 40).mean() < 0.002


def test_two_who_hug_change_sides_together(story):
    story.edit(c.Move(who="Tom", side="left", panels=(1,)))
    mia, tom = box(story, 1, "mia"), box(story, 1, "tom")
    assert tom[0] < mia[0] <= tom[2] < mia[2]
    assert colour_in(story, 1, "tom", 1) > 2 * colour_in(story, 1, "mia", 1)


def test_a_figure_alone_forms_nearer_the_middle_when_centred(bench):
    prompt = Prompt(text="a grandpa standing, facing right, on a plain studio backdrop")
    with painting(bench, [prompt]) as painter:
        drawn = painter.draw([prompt] * 12, [*range(6)] * 2, (256, 256), [False] * 6 + [True] * 6)
    offsets = [abs(main_subject(bench, one, "grandpa").nonzero()[1].mean() - 128) for one in drawn]
    assert np.mean(offsets[6:]) < 0.85 * np.mean(offsets[:6]), offsets
