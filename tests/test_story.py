"""A real run on the pocket profile, and what a user can do with it."""

import json

import numpy as np
import pytest
from PIL import Image

from panelwright import Cancelled, Project
from panelwright.agents.turns import AgentName
from panelwright.tools.bench import Bench, png
from panelwright.tools.diffusion.backbone import backbone
from panelwright.values import file_name
from tests.looking import images, red_to_green, traits


def repaint(project, number, change):
    panel = project.story.panels[number - 1]
    data = png(Image.fromarray(change(np.array(Image.open(project.folder / panel.image)))))
    (project.folder / file_name(data, "png")).write_bytes(data)
    project.store.commit(project.story.with_panels(panel.but(image=file_name(data, "png"))), project.transcript()[0])


def test_the_folder_holds_a_finished_storyboard(finished):
    board = json.loads((finished.folder / "storyboard.json").read_text())
    assert (board["format"], board["status"]) == (1, "done")
    assert [panel["text"] for panel in board["panels"]] == ["Mina met Bolt.", "She sat down to think.", "Off they ran!"]
    files = [one["reference"] for one in board["characters"] + board["scenes"]]
    assert {Image.open(finished.folder / name).size for name in files} == {(256, 256)}
    assert {Image.open(finished.folder / panel["image"]).size for panel in board["panels"]} == {(512, 512)}
    assert Image.open(finished.folder / "contact-sheet.png").width > 3 * 256
    assert 50 < board["consistency"]["dino_index"] <= 100


def test_room_after_a_laboratory_is_that_laboratory_and_they_are_both(finished):
    first, second, third = finished.storyboard()["panels"]
    assert first["scene"] == second["scene"] != third["scene"]
    assert (second["characters"], third["characters"]) == (["mina"], ["mina", "bolt"])


def test_an_independent_judge_sees_the_described_characters(finished):
    assert [traits(finished, number, "mina")["top"] for number in (1, 2, 3)] == ["red"] * 3
    assert [traits(finished, number, "bolt")["kind"] for number in (1, 3)] == ["robot"] * 2
    assert traits(finished, 2, "mina")["pose"] == "sitting"


def test_what_could_not_be_drawn_is_reported_and_the_description_kept(finished):
    board = finished.storyboard()
    assert "Bolt: jetpack" in board["not_drawn"]
    assert board["characters"][1]["description"] == "A blue robot with a jetpack"


def test_every_picture_can_say_where_it_came_from(finished):
    origin = finished.store.origin(images(finished)[1])
    while origin.agent != "merge_renderer":
        origin = finished.store.origin(origin.parent)
    assert "<mina>" in origin.prompt
    assert finished.store.origin(origin.parent).agent == "concept_trainer"


def test_no_concept_stays_on_the_shared_model(finished, models):
    denoiser = backbone(Bench(finished.story.brief.setup.profile(), models)).denoiser
    assert not any(layer._forward_hooks for layer in denoiser.modules())
    assert not any(weight.requires_grad for weight in denoiser.parameters())


def test_a_run_stopped_twice_repeats_nothing_and_ends_with_the_same_pictures(finished, plan, models, tmp_path):
    Project.create(tmp_path / "p", plan=plan, profile="pocket")
    for purpose in ("learning a concept", "inspecting a panel"):
        project = Project(tmp_path / "p", models)
        project.on_progress = lambda progress, p=project, purpose=purpose: progress.text == purpose and p.stop()
        with pytest.raises(Cancelled):
            project.resume()
        assert project.storyboard()["status"] == "cancelled"
    project = Project(tmp_path / "p", models)
    project.resume()
    assert images(project) == images(finished)
    made = [(e.text, str(e.inputs)) for e in project.transcript() if e.kind == "call" and not e.reused]
    assert len(made) == len(set(made))


def test_a_recoloured_dress_is_found_and_mended_and_other_panels_are_left_alone(project):
    repaint(project, 2, red_to_green)
    before = images(project)
    project.audit()
    assert images(project) == before
    found = project.storyboard()["panels"][1]["findings"]
    assert ("mina", "red", "green") in {(f["character"], f["expected"], f["seen"]) for f in found}
    project.repair()
    assert traits(project, 2, "mina")["top"] == "red"
    assert not project.story.panels[1].findings
    assert [images(project)[0], images(project)[2]] == [before[0], before[2]]
    assert {entry.agent for entry in project.transcript()} >= set(AgentName.__args__) - {"story_planner"}


def test_a_missing_character_is_found_and_drawn_again(project):
    plate = np.array(Image.open(project.folder / project.story.sheets[project.story.panels[1].scene].picture))
    repaint(project, 2, lambda pixels: plate)
    project.audit()
    assert [finding.problem for finding in project.story.panels[1].findings] == ["Mina is missing"]
    assert project.story.on_model < 1
    project.repair()
    assert traits(project, 2, "mina")["top"] == "red"


def test_feedback_about_nobody_asks_and_changes_nothing(project):
    before = project.story
    project.feedback("make Zed's coat green")
    assert project.story == before
    assert project.transcript()[-1].kind == "question"


def test_the_planner_rewrites_only_the_ending(project):
    setup = project.story.brief.setup.changed({"language": {"writer": "HuggingFaceTB/SmolLM2-360M-Instruct"}})
    before = project.story.but(brief=project.story.brief.but(setup=setup))
    project.store.commit(before, project.transcript()[0])
    project.feedback("give it a sadder ending")
    assert project.story.panels[:2] == before.panels[:2]
    assert project.story.panels[2].text != before.panels[2].text
    assert project.story.panels[2].image not in (None, before.panels[2].image)
