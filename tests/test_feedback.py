import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from panelwright import changes as c
from panelwright.agents.changes import apply
from panelwright.tools.language.feedback import Page, Understand, understand
from panelwright.tools.language.looks import read_look
from panelwright.tools.language.mentions import Member
from panelwright.values import Trait

CAST = Member(id="emily", name="Emily", category="girl"), Member(id="pip", name="Pip", category="hamster")
LOOKS = {"emily": read_look("girl", "a girl in a red dress and a hat"), "pip": read_look("hamster", "a brown hamster")}
PAGES = tuple(Page(text="", scene=1 + n // 3, shows=("emily", "pip")) for n in range(6))
PURPLE = c.Dress(who="emily", trait=Trait(part="top", item="dress", colour="purple"))


def heard(text):
    return understand(
        None, Understand(text=text, cast=CAST, looks=LOOKS, scenes=("a hedge maze", "a kitchen"), pages=PAGES)
    )


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("make Emily's dress purple", PURPLE),
        ("Change the girl's red dress to purple.", PURPLE),
        ("the dress should be purple instead of red", PURPLE),
        (
            "give Pip a crown from panel 4 on",
            c.Dress(who="pip", trait=Trait(part="hat", item="crown"), panels=(4, 5, 6)),
        ),
        ("remove the hat", c.Dress(who="emily", trait=Trait(part="hat", item="hat"), remove=True)),
        ("take Emily's hat off", c.Dress(who="emily", trait=Trait(part="hat", item="hat"), remove=True)),
        ("make pip white", c.Dress(who="pip", trait=Trait(part="coat", colour="white"))),
        ("turn the hamster into a cat", c.Replace(who="pip", by="a cat")),
        ("make scene 2 night", c.Relight(light="night", scenes=(2,))),
        ("make it rain in the maze", c.Relight(light="rain", scenes=(1,))),
        ("redo it as a pencil sketch", c.Restyle(style="pencil sketch")),
        ("redo panel 3 as a close-up", c.Redo(panels=(3,), shot="close-up")),
        ("redraw the last two panels", c.Redo(panels=(5, 6))),
        ("put Pip on the left in panels 2-4", c.Move(who="pip", side="left", panels=(2, 3, 4))),
        ('the caption of panel 2 should be "No hat. Panel 9!"', c.Caption(panel=2, text="No hat. Panel 9!")),
        ("lock the first panel", c.Lock(panels=(1,))),
        ("delete panels 2 and 5", c.Delete(panels=(2, 5))),
        ("give it a happier ending", c.Rewrite(feedback="give it a happier ending", panels=(5, 6))),
        ("looks good, go on", c.Approve()),
    ],
)
def test_a_clear_request_is_understood(text, meant):
    assert heard(text).changes == (meant,)


@pytest.mark.parametrize(
    "text",
    [
        "make Zed's dress green",
        "make it better",
        "redo panel 9",
        "don't make Emily's dress purple",
        "don't delete panel 2",
        "remove the lantern from panel 2",
        "give him a cape",
        "make both of them wear hats",
        "delete panels 1 to 6",
        "make Emily's dress purple. Make Zed taller",
    ],
)
def test_an_unclear_request_gets_a_question_and_no_change(text):
    understood = heard(text)
    assert understood.question
    assert not understood.changes


def test_a_recoloured_dress_keeps_its_stripes():
    look = read_look("girl", "a girl in a red striped dress").wearing(PURPLE.trait)
    assert str(look.trait("top")) == "purple striped dress"


def test_a_trait_for_some_panels_touches_only_those(finished):
    before = finished.story
    story, _ = apply(before, c.Dress(who="mina", trait=Trait(part="hat", item="crown"), panels=(3,)))
    assert story.panels[:2] == before.panels[:2]
    assert story.panels[2].image is None
    assert story.sheets[story.panels[2].appearances[0].sheet].look.trait("hat").item == "crown"
    assert story.sheets["mina"] == before.sheets["mina"]


def test_a_locked_panel_keeps_its_picture_and_the_sheet_that_it_was_drawn_from(finished):
    locked, _ = apply(finished.story, c.Lock(panels=(1,)))
    story, _ = apply(locked, c.Replace(who="bolt", by="a cat"))
    assert (story.panels[0].image, story.panels[2].image) == (locked.panels[0].image, None)
    assert story.sheets[story.panels[0].appearances[1].sheet].picture == locked.sheets["bolt"].picture


WORDS = 'make turn give remove redo delete Emily Pip into a the red dress cat night scene panel 0 99 to - from on . "'


@settings(derandomize=True, max_examples=400, deadline=None, database=None)
@given(st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=9))
def test_no_jumble_of_words_leads_to_a_panel_or_scene_that_does_not_exist(words):
    for change in heard(" ".join(words)).changes:
        assert set(getattr(change, "panels", ())) <= set(range(1, 7))
        assert set(getattr(change, "scenes", ())) <= {1, 2}
