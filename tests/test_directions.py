"""What each operation does to the story, before anything is drawn."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from panelwright import Mistake
from panelwright import changes as c
from panelwright.agents.directions import direct
from panelwright.agents.turns import agenda
from panelwright.edit_command import read_change
from panelwright.memory.graph import sheets_of
from panelwright.memory.story import Story
from panelwright.tools.language import rewording
from panelwright.tools.language.looks import read_look, trait_from


@pytest.fixture(scope="module")
def story(finished):
    return finished.story


def after(story, *changes):
    return direct(story, changes)[0]


def tasks(story):
    return [turn.task for turn in agenda(story, story.brief.setup.profile())]


def test_a_trait_for_some_panels_touches_only_those(story):
    changed = after(story, c.Dress(who="Mina", trait="crown", panels=(3,)))
    assert changed.panels[:2] == story.panels[:2]
    assert changed.sheets[changed.panels[2].appearance("mina").sheet].look.trait("hat").item == "crown"
    assert changed.panels[2].appearance("bolt") == story.panels[2].appearance("bolt")
    assert (changed.main("mina"), changed.characters) == ("mina", story.characters)
    assert changed.loop.scope == {"p3": ("mina",)}


def test_a_locked_panel_is_left_as_it_is_with_the_sheets_that_it_was_drawn_from(story):
    locked = after(story, c.Lock(panels=(1,)))
    for change in (c.Replace(who="robot", by="a cat"), c.Restyle(style="sepia"), c.Relight(light="night")):
        changed = after(locked, change)
        assert changed.panels[0] == locked.panels[0]
        assert changed.panels[2] != locked.panels[2]
        assert all(changed.sheets[one].picture == locked.sheets[one].picture for one in sheets_of(locked.panels[0]))


def test_the_user_is_told_what_a_lock_kept_out(story):
    locked = after(story, c.Lock(panels=(1,)))
    assert direct(locked, [c.Delete(panels=(1, 2))])[1] == "delete panel 2; a lock keeps panel 1 out of it"


def test_a_new_panel_is_set_in_the_known_place_that_its_text_names(story):
    assert after(story, c.Insert(after=1, text="Bolt digs on the beach.")).panels[1].location == "A sandy beach"


def test_a_lock_holds_against_the_rest_of_its_request_unless_that_names_the_panel(story):
    assert not after(story, c.Relight(light="night"), c.Lock(panels=(1,))).panels[0].owed
    redone = after(story, c.Redo(panels=(1,)), c.Lock(panels=(1,))).panels[0]
    assert (redone.image, redone.locked) == (None, True)


def test_numbers_mean_what_they_did_when_the_request_was_written(story):
    asked = (
        c.Delete(panels=(1,)),
        c.Insert(after=1, text="New."),
        c.Reorder(order=(3, 1, 2)),
        c.Caption(panel=2, text="Two."),
    )
    assert [panel.text for panel in after(story, *asked).panels] == ["Off they ran!", "New.", "Two."]


def test_changes_of_words_and_order_draw_nothing(story):
    changed = after(story, c.Rename(who="Mina", name="Wren"), c.Reorder(order=(3, 2, 1)), c.Retitle(title="Two"))
    assert changed.panels[2].text == "Wren met Bolt."
    assert [scene.description for scene in changed.scenes] == ["A sandy beach", "A tidy laboratory"]
    assert tasks(changed) == []


def test_the_id_of_a_deleted_panel_is_not_used_again(story):
    changed = after(after(story, c.Delete(panels=(3,))), c.Insert(after=2))
    assert [panel.id for panel in changed.panels] == ["p1", "p2", "p4"]
    assert tasks(changed)[0] == "revise"


def test_panels_of_one_place_share_one_plate_in_a_new_light(story):
    night = after(story, c.Relight(light="night", scenes=(1,)))
    assert night.panels[0].plate == night.panels[1].plate != story.panels[0].plate
    assert night.panels[2] == story.panels[2]
    assert after(night, c.Relight(light="day", panels=(1,))).panels[0].plate == story.panels[0].plate


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (c.Dress(who="Zed", trait="hat"), "Mina, Bolt"),
        (c.Dress(who="Mina", trait="green"), "the top, the hair"),
        (c.Dress(who="Bolt", trait="hat", panels=(2,)), "Bolt is not in those panels"),
        (c.Redo(panels=(9,)), "no panel 9"),
        (c.Relight(light="rain", scenes=(5,)), "no scene 5"),
        (c.Delete(panels=(1, 2, 3)), "leave no panel"),
        (c.Reorder(order=(1, 1, 2)), "each number from 1 to 3"),
        (c.Choose(panel=1, take=2), "no takes"),
        (c.Add(who="a dragon", panels=(1,)), "not in the cast"),
        (c.Rename(who="Mina", name="bolt"), "already"),
    ],
)
def test_a_change_that_cannot_be_made_names_the_cause(story, change, cause):
    with pytest.raises(Mistake, match=cause):
        direct(story, [change])


def test_two_of_a_kind_must_be_told_apart_by_name(story):
    twins = after(story, c.Replace(who="Bolt", by="a girl"))
    with pytest.raises(Mistake, match="Mina or Bolt"):
        direct(twins, [c.Dress(who="the girl", trait="hat")])


@pytest.mark.parametrize(
    ("text", "reworded"),
    [
        ("A hamster met the Hamster's friend.", "An owl met the Owl's friend."),
        ("Hamsters like Mr Hamster ate.", "Hamsters like Mr Hamster ate."),
    ],
)
def test_captions_follow_a_replacement(text, reworded):
    assert rewording.renoun(text, "hamster", "owl", keep=["Mr Hamster"]) == reworded


@pytest.mark.parametrize(
    ("description", "words", "remove", "reworded"),
    [
        ("A shy girl wearing a red striped dress", "purple dress", False, "A shy girl with a purple striped dress"),
        ("A girl with a blue hat and pigtails.", "hat", True, "A girl with pigtails"),
        ("A small, brown hamster", "white", False, "A small, white hamster"),
    ],
)
def test_a_description_follows_a_change_and_keeps_its_other_words(description, words, remove, reworded):
    look, trait = read_look("hamster" if "hamster" in description else "girl", description), trait_from(words)
    assert rewording.redressed(description, look.wearing(trait), trait, remove) == reworded


def test_the_edit_command_builds_the_operations_that_python_callers_use():
    assert read_change(["dress", "Mina", "blue hat", "--panels", "1,3-4", "--remove"]) == c.Dress(
        who="Mina", trait="blue hat", panels=(1, 3, 4), remove=True
    )
    assert read_change(["redo", "2", "--shot", "close-up", "--takes", "3"]) == c.Redo(
        panels=(2,), shot="close-up", takes=3
    )
    with pytest.raises(Mistake, match="takes"):
        read_change(["redo", "2", "--takes", "99"])


who, number = st.sampled_from(["Mina", "Bolt", "key"]), st.integers(1, 3)
some, any_of = st.tuples(number), st.lists(number, max_size=2).map(tuple)
CHANGES = st.one_of(
    st.builds(c.Dress, who=who, trait=st.sampled_from(["crown", "blue dress"]), remove=st.booleans(), panels=any_of),
    st.builds(c.Replace, who=who, by=st.sampled_from(["a cat", "a lamp"]), panels=any_of),
    st.builds(c.Redesign, who=who),
    st.builds(c.Act, who=who, action=st.just("sitting"), panels=any_of),
    st.builds(c.Add, who=who, panels=any_of),
    st.builds(c.Remove, who=who, panels=any_of),
    st.builds(c.Move, who=who, side=st.sampled_from(["left", "right"])),
    st.builds(c.Relight, light=st.sampled_from(["day", "night"]), panels=any_of),
    st.builds(c.Relocate, place=st.just("a cave"), panels=any_of),
    st.builds(c.Restyle, style=st.just("sepia")),
    st.builds(c.Redo, panels=some),
    st.builds(c.Delete, panels=some),
    st.builds(c.Insert, after=number),
    st.builds(c.Rewrite, feedback=st.just("sadder"), panels=any_of),
)


@settings(derandomize=True, max_examples=400, deadline=None, database=None)
@given(st.lists(CHANGES, min_size=1, max_size=5))
def test_any_request_is_refused_or_leaves_a_sound_story_and_the_locked_panel_alone(story, changes):
    locked = after(story, c.Lock(panels=(3,)))
    try:
        changed = after(locked, *changes)
    except Mistake:
        return
    assert Story.model_validate_json(changed.model_dump_json()) == changed
    assert all(sheet in changed.sheets for panel in changed.panels for sheet in sheets_of(panel))
    assert changed.panel("p3") == locked.panel("p3")
    owed = [panel for panel in changed.panels if panel.owed or any(a.pending for a in panel.appearances)]
    assert all(panel.audit is None and panel.id in changed.loop.scope for panel in owed)
