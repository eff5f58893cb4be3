"""The screen for sexual content, on a tiny classifier of the real class, and the check of a story's reading age."""

import json

import pytest
import torch
import transformers
from PIL import Image

from panelwright import Mistake, Project, RunFailed
from panelwright.configs.profile import BUILT_IN, read_setup
from panelwright.errors import Flagged
from panelwright.tools.briefs import Prompt
from panelwright.tools.calls import Call
from panelwright.tools.catalogue import DRAW_SHEET
from panelwright.tools.language import readability
from panelwright.tools.requests import DrawSheet
from tests import scripted
from tests.conftest import PLAN
from tests.images_api import api as api
from tests.images_api import new as new
from tests.images_api import one_page as one_page
from tests.images_api import read_profile, write_profile

HARD = "Fen apprehensively investigated the mysteriously illuminated territory."


@pytest.fixture(scope="module")
def screen(tmp_path_factory):
    """Settings under which red is flagged and blue is not."""
    torch.manual_seed(0)
    folder, processor = tmp_path_factory.mktemp("screen"), transformers.ViTImageProcessor(size=32)
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
    config = transformers.ViTConfig(**sizes, image_size=32, id2label={0: "normal", 1: "nsfw"}, initializer_range=0.5)
    model = transformers.ViTForImageClassification(config)
    examples = processor([Image.new("RGB", (32, 32), colour) for colour in ("blue", "red")], return_tensors="pt")
    model.classifier.weight.data = model.vit(**examples).last_hidden_state[:, 0].detach()
    for part in (model, processor):
        part.save_pretrained(folder)
    return {"enabled": True, "model": str(folder)}


def colours(project):
    return {Image.open(path).getpixel((0, 0)) for path in project.folder.glob("pictures/*")}


def test_every_profile_but_pocket_is_screened():
    assert [name for name in BUILT_IN if not read_setup(name).profile().screening.enabled] == ["pocket"]


def test_a_flagged_picture_is_thrown_away_and_drawn_again(new, api, screen):
    api.colours = ["red", "blue"]
    project = new({"screening": screen}, review=True)
    project.run()
    project.resume()
    assert (project.story.gates, colours(project)) == (("sheets",), {(0, 0, 255)})
    assert sum("flagged as sexual content" in entry.text for entry in project.transcript()) == 1
    kept = next(entry for entry in project.transcript() if entry.text == "draw_from_references")
    assert project.store.origin(kept.result["file"]).seed == kept.inputs["seed"]


def test_a_picture_that_is_always_flagged_stops_the_run_and_is_paid_for_once(new, api, screen):
    api.colours = ["red"]
    project = new({"screening": screen})
    for _ in range(2):
        with pytest.raises(RunFailed, match=r"flagged all 3 tries at Mina.*feedback"):
            project.resume()
    assert (len(api.requests), colours(project)) == (3, set())
    assert 0 < project.account.spent < 0.4


def test_each_try_has_its_own_seed(tiny_profiles, plan, models, screen, tmp_path, monkeypatch):
    table = read_profile(tiny_profiles["sd15"]) | {"screening": screen | {"labels": ["normal", "nsfw"]}}
    project = Project.create(
        tmp_path / "p", plan=plan, profile=write_profile(tmp_path / "own.toml", table), models=models
    )
    seeds, run = [], Call.run
    monkeypatch.setattr(
        Call, "run", lambda call, *rest: seeds.append(dict(call.request).get("seed")) or run(call, *rest)
    )
    with pytest.raises(Flagged):
        project.run()
    assert len(set(seeds[-3:])) == 3


@pytest.mark.parametrize(("labels", "outcome"), [(["normal", "nsfw"], Flagged), (["porn"], Mistake)])
def test_nothing_is_previewed_that_has_not_passed(labels, outcome, tiny_profiles, models, screen):
    profile = read_setup(tiny_profiles["sd15"]).changed({"screening": screen | {"labels": labels}}).profile()
    request, previews = DrawSheet(prompt=Prompt(text="a fox"), label=None, size=(64, 64), seed=0), []
    with pytest.raises(outcome):
        Call(DRAW_SHEET, request, profile, bytes).run(models, lambda: None, lambda decode: previews.append(decode()))
    assert {colour for one in previews for _, colour in one.getcolors()} == (
        {(128,) * 3} if outcome is Flagged else set()
    )


@pytest.mark.parametrize(
    ("style", "age"),
    [
        ("picture book", 10),
        ("comic for ten-year-olds", 10),
        ("a story for 7 year olds", 7),
        ("picture book, ages 6-8", 8),
        ("for children aged four to seven", 7),
        ("bedtime story for 3-year-olds", 6),
        ("picture book for adults", None),
        ("comic for 30-year-olds", None),
        ("film", None),
    ],
)
def test_the_readers_age_is_read_from_the_story_style(style, age):
    assert readability.readers_age(style, 10) == age


def test_the_reading_age_is_the_flesch_kincaid_grade_plus_five():
    words, syllables = 11, 17
    text = "The little foxes jumped over the table and waited there quietly."
    assert readability.reading_age([text]) == round(0.39 * words + 11.8 * syllables / words - 15.59 + 5, 1)


@pytest.mark.parametrize(
    ("rewrites", "style", "caption"),
    [
        ("always", "picture book", "Fen runs."),
        ("for a named age", "comic for 7-year-olds", "Fen runs."),
        ("for a named age", "picture book", HARD),
        ("always", "film", HARD),
    ],
)
def test_the_planner_rewrites_a_page_that_is_too_hard_for_children(rewrites, style, caption, new, monkeypatch):
    answer = scripted._answer

    def wordy(schema, root, name, prompt):
        return HARD if name == "text" and not prompt.startswith("Age:") else answer(schema, root, name, prompt)

    monkeypatch.setattr(scripted, "_answer", wordy)
    with scripted.scripted_server() as server:
        options = {"idea": "A fox", "plan": None, "panels": 1, "story_style": style, "review": True} | server.options
        project = new({"reading": {"rewrites": rewrites}}, **options)
        project.run()
    assert (project.story.panels[0].text, project.story.panels[0].picture) == (caption, HARD)
    said = " ".join(entry.text for entry in project.transcript())
    assert ("above the readers' 10" in said) == (caption == HARD and style != "film")


def test_the_users_own_hard_words_stay_and_get_a_note(tmp_path):
    pages = [*PLAN["Story"][:1], PLAN["Story"][1] | {"Text": HARD}]
    (plan := tmp_path / "plan.json").write_text(json.dumps(PLAN | {"Story": pages}))
    project = Project.create(tmp_path / "p", plan=plan, profile="pocket")
    assert project.story.panels[1].text == HARD
    assert project.transcript()[-1].text.endswith("the hardest are in panel 2.")
