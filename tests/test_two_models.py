"""A story that passes from one image model to another: for its edits and repairs, or by promotion."""

import json

import numpy as np
import pytest
from PIL import Image

from panelwright import Mistake, Project, changes
from panelwright.cli import main
from panelwright.configs.profile import Setup
from panelwright.memory.story import Loop
from panelwright.tools.bench import png
from panelwright.values import Wording, file_name
from tests.conftest import PLAN
from tests.images_api import api as api
from tests.images_api import hosted_profile, read_profile, write_profile
from tests.images_api import new as new
from tests.images_api import one_page as one_page
from tests.looking import images


def calls(project, agent, tool):
    return [one for one in project.transcript() if (one.agent, one.text) == (agent, tool)]


def test_one_model_draws_and_another_edits_without_its_concepts(tiny_profiles, models, tmp_path):
    (plan := tmp_path / "plan.json").write_text(json.dumps(PLAN | {"Story": PLAN["Story"][1:2]}))
    drawing, editing = (read_profile(tiny_profiles[name]) for name in ("sdxl", "sd15"))
    table = drawing | {
        "editing": {"extends": "sd15", "diffusion": editing["diffusion"]},
        "grid": {"masks": "attention", "keep": "always"},
        "loop": {"rounds": 0},
    }
    project = Project.create(
        tmp_path / "p", plan=plan, profile=write_profile(tmp_path / "own.toml", table), models=models
    )
    project.run()
    [drawn], [edited] = calls(project, "merge_renderer", "merge_panels"), calls(project, "grid_editor", "edit_in_grids")
    assert drawn.inputs["panels"][0]["figures"][0]["alone"]["token"]
    assert "concepts/" not in json.dumps(edited.inputs)
    assert "red dress" in edited.inputs["prompt"]["text"]
    assert edited.inputs["pinned"] == project.story.sheets["mina"].picture
    origin = project.store.origin(images(project)[0])
    assert origin.model == editing["diffusion"]["model"]
    assert project.store.origin(origin.parent).model == drawing["diffusion"]["model"]
    assert any("with the words and the sheet but no concept" in one.text for one in project.transcript())


def test_a_repair_goes_to_the_model_named_for_it_and_is_dropped_unless_it_audits_better(project, api):
    story, panel = project.story, project.story.panels[1]
    repairing = {"extends": "openai", "diffusion": {"size": 256}}
    setup = story.brief.setup.changed({"repairing": repairing, "hosted": {"url": api.url}, "loop": {"tries": 1}})
    pixels = np.array(Image.open(project.folder / panel.image))
    left, top, right, bottom = panel.appearance("mina").box.pixels((256, 256))
    body = pixels[(top + bottom) // 2 : bottom, left:right]
    body[body[..., 0] > 2.0 * body[..., 1]] = 40, 170, 60
    spoiled = file_name(data := png(Image.fromarray(pixels)), "png")
    project.store.keep([(spoiled, data)])
    story = story.with_panels(panel.but(image=spoiled, audit=None)).but(brief=story.brief.but(setup=setup))
    project.store.commit(story.but(loop=Loop(round=1, scope={panel.id: ()})), project.transcript()[0])
    project.resume(spend=1)
    [request] = api.requests
    assert "Image 2 shows Mina" in request["prompt"]
    assert "Correct this: " in request["prompt"]
    assert project.store.origin(calls(project, "repairer", "edit_from_references")[0].result["file"]).model.startswith(
        "gpt"
    )
    assert images(project)[1] == spoiled


@pytest.mark.parametrize(
    ("table", "told"),
    [
        ({"editing": {"diffusion": {"steps": 4}}}, r"\[editing\] needs a line such as extends"),
        ({"repairing": {"extends": "sd15", "screening": {"enabled": False}}}, "cannot have its own screening"),
        ({"editing": {"extends": "sd15", "diffusion": {"steps": 0}}}, "editing.diffusion.steps is wrong"),
        ({"editing": {"extends": "pocket"}}, "closed world"),
    ],
)
def test_a_second_model_that_cannot_work_is_refused(table, told):
    with pytest.raises(Mistake, match=told):
        Setup(name="sdxl", changes=table).profile()


def test_a_promoted_draft_keeps_its_plan_and_layout_and_is_worded_again(project, tiny_profiles, api, tmp_path):
    story = project.story
    bent = story.panels[1].recast(lambda a: a.but(action="juggling", pose="standing"))
    project.store.commit(story.with_panels(bent), project.transcript()[0])
    assert "jetpack" not in story.sheets["bolt"].words.text
    profile = write_profile(tmp_path / "own.toml", hosted_profile(tiny_profiles["sd15"], api.url))
    final = project.promote(tmp_path / "final", profile)
    final.run()

    def plan(story):
        return story.characters, story.scenes, [(p.text, p.shot, p.scene, story.cast_of(p)) for p in story.panels]

    assert (final.status, plan(final.story)) == ("done", plan(story))
    assert final.story.sheets["mina"].look == story.sheets["mina"].look
    drawn = [one.inputs["instruction"] for one in calls(final, "merge_renderer", "draw_from_references")]
    assert all(draft in one["references"] for one, draft in zip(drawn, images(project), strict=True))
    assert all(words in drawn[0]["text"] for words in ("jetpack", "A tidy laboratory", "children's picture book"))
    assert "Mina (juggling" in drawn[1]["text"]
    assert not final.storyboard()["not_drawn"]
    assert not list(final.folder.glob("concepts/*"))


def test_a_costume_and_a_light_are_still_edits_of_one_sheet_after_promotion(new, plan, api, tmp_path):
    draft = new(plan=plan)
    draft.run()
    draft.edit(changes.Dress(who="Mina", trait="crown", panels=(2,)), changes.Relight(light="night", panels=(2,)))
    draft.post_changes(changes.Restyle(style="woodcut"))
    draft.listen()
    draft.store.commit(draft.story.but(style=Wording(label="style", text="woodcut")), draft.transcript()[0])
    before = len(api.requests)
    draft.promote(tmp_path / "final", str(tmp_path / "own.toml"), review=True).run()
    edits = [one["prompt"] for one in api.requests[before:] if "image" in one]
    assert sorted(("Give the girl a crown." in one, "at night" in one) for one in edits) == [
        (False, True),
        (True, False),
    ]


def test_the_command_promotes_a_draft_to_the_merge_and_keeps_the_users_own_picture(project, tiny_profiles, tmp_path):
    Image.radial_gradient("L").save(tmp_path / "own.png")
    project.post_changes(changes.Adopt(who="Bolt", pictures=(tmp_path / "own.png",)), changes.Delete(panels=(2, 3)))
    with pytest.raises(Mistake, match="still being written"):
        project.promote(tmp_path / "final", "sd15")
    project.listen()
    story = project.story
    own = story.sheets[story.main("bolt")].but(wording=story.sheets["bolt"].wording)
    posed = story.panels[0].recast(lambda a: a.but(pose="standing"))
    project.store.commit(story.with_sheets(own).with_panels(posed), project.transcript()[0])
    table = read_profile(tiny_profiles["sd15"]) | {"grid": {"enabled": False}, "loop": {"rounds": 0}}
    profile = write_profile(tmp_path / "own.toml", table)
    assert main(["promote", str(project.folder), str(tmp_path / "final"), "--profile", profile]) == 0
    final = Project(tmp_path / "final")
    [drawn] = calls(final, "merge_renderer", "merge_panels")
    assert drawn.inputs["panels"][0]["guide"]["picture"] == posed.image
    mina, bolt = (who["reference"] for who in final.storyboard()["characters"])
    assert (mina != story.sheets["mina"].picture, bolt) == (True, own.picture)
