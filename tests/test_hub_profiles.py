"""The hub profiles on tiny random models of their real classes."""

import json
from pathlib import Path

import pytest
import torch
from PIL import Image

from panelwright import Project, changes
from panelwright.configs.profile import read_setup
from panelwright.tools.bench import Bench
from panelwright.tools.diffusion.backbone import backbone
from tests.looking import images

PROFILES = ["sd15", "sdxl", "flux"]


@pytest.mark.parametrize("name", PROFILES)
def test_the_whole_job_runs_from_an_idea_to_wide_panels(name, tiny_profiles, models, tmp_path):
    project = Project.create(
        tmp_path / "p", "A fox", profile=tiny_profiles[name], panels=2, aspect="3:2", models=models
    )
    project.run()
    board = project.storyboard()
    assert board["status"] == "done"
    assert [Image.open(project.folder / panel["image"]).size for panel in board["panels"]] == [(96, 64)] * 2


@pytest.mark.parametrize("name", PROFILES)
def test_a_plan_goes_through_every_kernel(name, tiny_profiles, plan, models, tmp_path):
    project = Project.create(tmp_path / "p", plan=plan, profile=tiny_profiles[name], models=models)
    project.run()
    calls = [entry for entry in project.transcript() if entry.kind == "call"]
    assert {call.text for call in calls} >= {"learn_concept", "merge_panels", "edit_in_grids", "inspect_panel"}
    assert project.status == "done"


@pytest.mark.parametrize(("name", "side"), [("sd15", 3), ("sdxl", 2)])
def test_every_kind_of_edit_runs_on_wide_panels_and_keeps_their_size(name, side, tiny_profiles, plan, models, tmp_path):
    picture = tmp_path / "own.png"
    Image.radial_gradient("L").resize((96, 64)).save(picture)
    (tmp_path / "own.toml").write_text(Path(tiny_profiles[name]).read_text() + f"[grid]\nside = {side}\n")
    project = Project.create(
        tmp_path / "p",
        plan=plan,
        profile=str(tmp_path / "own.toml"),
        aspect="3:2",
        image_prompts={"Bolt": picture},
        models=models,
    )
    project.run()
    for asked in (
        [changes.Dress(who="Mina", trait="crown"), changes.Relight(light="rain", scenes=(2,))],
        [
            changes.Dress(who="Bolt", trait="red cape", panels=(1,), mask=picture),
            changes.Add(who="a kite", panels=(2,)),
        ],
        [changes.Follow(panel=2, picture=picture, kind="depth"), changes.Adopt(who="Mina", pictures=(picture,))],
        [changes.Restyle(picture=picture), changes.Insert(after=0, text="Bolt waves.")],
    ):
        before = images(project)
        project.edit(*asked)
        assert (project.status, images(project) != before) == ("done", True)
    assert {Image.open(project.folder / image).size for image in images(project)} == {(96, 64)}


def test_the_job_runs_in_the_bfloat16_that_newer_processors_get(tiny_profiles, plan, tmp_path, monkeypatch):
    monkeypatch.setattr("panelwright.tools.diffusion.families.base.half_precision", lambda *_: torch.bfloat16)
    project = Project.create(tmp_path / "p", plan=plan, profile=tiny_profiles["sd15"])
    project.run()
    assert len({panel.image for panel in project.story.panels}) == 3


def test_the_end_of_a_long_prompt_still_counts(tiny_profiles, models):
    model = backbone(Bench(read_setup(tiny_profiles["sdxl"]).profile(), models))
    fox, owl = model.encode_text([["very " * 90 + "fox"], ["very " * 90 + "owl"]])["words"]
    assert not torch.allclose(fox, owl)


def test_concepts_are_learned_again_when_the_weights_change(tiny_profiles, plan, models, tmp_path):
    project = Project.create(tmp_path / "p", plan=plan, profile=tiny_profiles["sd15"], models=models)
    project.run()
    story, before = project.story, project.story.sheets["mina"].concept
    project.store.commit(
        story.but(brief=story.brief.but(setup=read_setup(tiny_profiles["sdxl"]))), project.transcript()[0]
    )
    project.feedback("redo panel 2")
    after = project.story.sheets["mina"].concept
    assert after.weights != before.weights
    assert after.file != before.file


def test_each_starting_point_draws_its_own_pictures_and_the_grid_and_the_loop_follow(
    tiny_profiles, plan, models, tmp_path
):
    drawn, pages = set(), json.loads(plan.read_text())
    (plan := tmp_path / "plan.json").write_text(json.dumps(pages | {"Story": pages["Story"][:1]}))
    for start in ("prompt", "shared-attention", "reference", "concepts"):
        options = {"plan": plan, "profile": tiny_profiles["sd15"], "start": start, "models": models}
        project = Project.create(tmp_path / start, **options)
        project.run()
        calls = [entry for entry in project.transcript() if entry.kind == "call"]
        order = list(dict.fromkeys(call.text for call in calls))
        assert order.index("draw_whole") < order.index("edit_in_grids")
        assert all(panel.audit for panel in project.story.panels)
        drawn.add(next(call for call in calls if call.text == "draw_whole").pictures)
    assert len(drawn) == 4
