"""How the user's words become changes, or a question."""

import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.feedback import outcomes
from panelwright import changes as c
from panelwright.configs.profile import Setup
from panelwright.errors import RunFailed
from panelwright.tools.bench import Bench
from panelwright.tools.language import lexicon
from panelwright.tools.language.feedback import Page, Understand, english, restating, understand
from panelwright.tools.language.looks import read_look
from panelwright.tools.language.mentions import Member
from panelwright.tools.language.vocabulary import known, vocabulary
from panelwright.values import Trait

ROOT = Path(__file__).parents[1]
STORY = Understand(
    text="",
    cast=(Member(id="emily", name="Emily", category="girl"), Member(id="pip", name="Pip", category="hamster")),
    looks={
        "emily": read_look("girl", "a girl in a red dress and a hat"),
        "pip": read_look("hamster", "a brown hamster"),
    },
    scenes=("a hedge maze", "a kitchen"),
    pages=tuple(Page(text=f"Page {n}.", scene=1 + n // 3, shows=("emily", "pip")) for n in range(6)),
)
PURPLE = c.Dress(who="emily", trait=Trait(part="top", item="dress", colour="purple"))


@pytest.fixture(scope="module")
def bench(models):
    return Bench(Setup(name="pocket").profile(), models)


def heard(bench, text, **story):
    return understand(bench, STORY.but(text=text, **story))


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("make Emily's dress purple", PURPLE),
        ("Change the girl's red dress to purple.", PURPLE),
        ("the dress should be purple instead of red", PURPLE),
        ("mkae emilys dress purpel", PURPLE),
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
        ("make it rain in panel 3", c.Relight(light="rain", panels=(3,))),
        ("redo it as a pencil sketch", c.Restyle(style="pencil sketch")),
        ("redo panel 3 as a close-up", c.Redo(panels=(3,), shot="close-up")),
        ("redraw the last two panels", c.Redo(panels=(5, 6))),
        ("put Pip on the left in panels 2-4", c.Move(who="pip", side="left", panels=(2, 3, 4))),
        ('the caption of panel 2 should be "No hat. Panel 9!"', c.Caption(panel=2, text="No hat. Panel 9!")),
        ("lock the first panel", c.Lock(panels=(1,))),
        ("delete panels 2 and 5", c.Delete(panels=(2, 5))),
        ("give it a happier ending", c.Rewrite(feedback="give it a happier ending", panels=(5, 6))),
        ("rewrite panel 2 so that she falls", c.Rewrite(feedback="rewrite panel 2 so that she falls", panels=(2,))),
        ("looks good, go on", c.Approve()),
    ],
)
def test_a_clear_request_is_understood(bench, text, meant):
    assert heard(bench, text).changes == (meant,)


@pytest.mark.parametrize(
    ("text", "mentioned"),
    [
        ("make Zed's dress green", "Zed"),
        ("make it better", "What should change"),
        ("redo panel 9", "no panel 9"),
        ("don't make Emily's dress purple", "stays as it is"),
        ("don't delete panel 2", "stays as it is"),
        ("remove the lantern from panel 2", "lantern"),
        ("give him a cape", "him"),
        ("delete panels 1 to 6", "no panel"),
        ("make Emily's dress purple. Make Zed taller", "Zed"),
        ("make Emily's dress blue or green", "Which"),
        ("make panel 2 follow this sketch", "panelwright edit"),
        ("give me 50 takes of panel 2", "up to 8"),
        ("", "What should change"),
    ],
)
def test_an_unclear_request_gets_a_question_that_says_why_and_no_change(bench, text, mentioned):
    understood = heard(bench, text)
    assert mentioned in understood.question
    assert not understood.changes


def test_numbers_mean_the_story_as_the_user_saw_it(bench):
    assert heard(bench, "delete panel 2 and redo panel 5").changes == (c.Delete(panels=(2,)), c.Redo(panels=(5,)))


@pytest.mark.parametrize(
    ("asked", "answer", "meant"),
    [
        ("make Zed's dress purple", "Emily", PURPLE),
        ("redo panel 9", "panel 3", c.Redo(panels=(3,))),
        ("make it a close-up", "the last one", c.Redo(panels=(6,), shot="close-up")),
        ("rename Pip", "Nibbles", c.Rename(who="pip", name="Nibbles")),
        ("redo panel 9", "lock panel 1", c.Lock(panels=(1,))),
    ],
)
def test_a_short_answer_completes_what_was_asked_about(bench, asked, answer, meant):
    assert heard(bench, answer, asked=asked).changes == (meant,)


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("Not keen on the red dress. Try purple.", PURPLE),
        ("Purple is my niece's favourite, could the dress be that?", PURPLE),
        ("We're a cat family. Could Pip be one?", c.Replace(who="pip", by="a cat")),
        ("The kitchen is too grim. Use a courtyard.", c.Relocate(place="a courtyard", scenes=(2,))),
        ("panels 1 and 2 are night shots", c.Relight(light="night", panels=(1, 2))),
        ("add a red balloon to panel 2", c.Add(who="a red balloon", panels=(2,))),
    ],
)
def test_a_request_is_read_together_with_the_remarks_around_it(bench, text, meant):
    assert heard(bench, text).changes == (meant,)


@pytest.mark.parametrize(
    "text",
    [
        "Emily's dress is red",
        "Don't take her hat off",
        "Panel 3 is a close-up, right?",
        "Make the sky purple",
        "Not keen on the red dress. Try purple and add more pizzazz.",
    ],
)
def test_a_colour_or_a_shot_that_is_only_mentioned_changes_nothing(bench, text):
    assert heard(bench, text).question


def test_yes_in_answer_to_a_question_passes_no_review(bench):
    assert heard(bench, "yes", asked="make panel 3 a watercolour").question


def test_a_take_is_of_the_panel_that_has_takes(bench):
    pages = tuple(page.but(takes=3 * (n == 3)) for n, page in enumerate(STORY.pages))
    assert heard(bench, "use the second one", pages=pages).changes == (c.Choose(panel=4, take=2),)
    assert "3 takes" in heard(bench, "use take 5", pages=pages).question


def test_the_development_set_is_understood(bench):
    results = outcomes(bench, ROOT / "benchmarks/feedback_sets/development.json")
    assert [result.request.text for result in results if result.verdict != "right"] == []


@pytest.mark.parametrize(
    ("text", "reply", "meant"),
    [
        ("panel 3 is surplus to requirements", "delete panel 3", (c.Delete(panels=(3,)),)),
        ("Mach Emilys Kleid lila", "make Emily's dress purple", (PURPLE,)),
        ("panel 3 is surplus to requirements", "delete panel 4", ()),
        ("fix panel 3", "add a lantern to panel 3", ()),
        ("Emily lacks a certain something", "make Emily's dress purple", ()),
        ("well now", "undo", ()),
        ("fix panel 3", RunFailed("no reply"), ()),
    ],
)
def test_a_language_model_is_believed_only_where_the_users_words_bear_it_out(models, monkeypatch, text, reply, meant):
    def ask(*arguments):
        if isinstance(reply, RunFailed):
            raise reply
        return restating.Restatement(commands=[reply])

    monkeypatch.setattr(restating, "ask", ask)
    assert heard(Bench(Setup(name="sd15").profile(), models), text).changes == meant


def test_plain_feedback_is_read_without_torch():
    script = (
        "import sys; from tests.test_understanding import *; from panelwright.tools.models import Models;"
        "assert heard(Bench(Setup(name='pocket').profile(), Models()), 'make emilys dress purpel').changes;"
        "assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True)


def test_every_cue_is_a_pattern():
    for name in english.table("cues", "cues"):
        assert english.pattern(f"<{name}>")


def test_every_colour_has_a_drawable_one(bench):
    assert [word for word in lexicon.COLOURS + lexicon.SHADES if not known(word, vocabulary(bench).colours)] == []


WORDS = """make turn give remove redo delete swap move add insert lock use take rename put Emily Pip her they it into a
the red dress cat night scene panel last first where after before between except instead of left 0 2 3 99 to - from on
and not one . , : " 's"""


@settings(derandomize=True, max_examples=400, deadline=None, database=None)
@given(st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=9))
def test_no_jumble_of_words_leads_to_a_panel_or_scene_that_does_not_exist(bench, words):
    for change in heard(bench, " ".join(words)).changes:
        assert set(getattr(change, "panels", ())) <= set(range(1, 7))
        assert set(getattr(change, "scenes", ())) <= {1, 2}
        assert sorted(getattr(change, "order", range(1, 7))) == list(range(1, 7))
        assert 0 <= getattr(change, "after", 0) <= 6
