"""Edits on the pocket profile, judged by their pixels."""

import json

import numpy as np
import pytest
from PIL import Image, ImageDraw

from panelwright import Mistake, Project
from panelwright import changes as c
from panelwright.cli import main
from tests.looking import box, images, pixels, red_to_green, snapshot, traits


def calls(project, name):
    return [entry for entry in project.transcript() if entry.kind == "call" and entry.text == name]


def assert_same_in(project, area, before, after):
    left, top, right, bottom = area
    assert (pixels(project, before) == pixels(project, after))[top:bottom, left:right].all()


def test_edits_stack_leave_every_other_pixel_alone_and_can_be_undone_or_forked(project, tmp_path):
    first = images(project)
    project.feedback("make Mina's dress blue")
    assert [traits(project, number, "mina")["top"] for number in (1, 2, 3)] == ["blue"] * 3
    for name, patch in zip(first, calls(project, "edit_in_grids")[-1].result["panels"], strict=True):
        outside = pixels(project, patch["mask"]) == 0
        assert outside.mean() > 0.85
        assert (pixels(project, name) == pixels(project, patch["file"]))[outside].all()
    blue = images(project)
    project.feedback("give Mina a crown from panel 2 on")
    seen = [traits(project, number, "mina") for number in (1, 2, 3)]
    assert [(one["top"], one["hat"]) for one in seen] == [("blue", "none"), ("blue", "crown"), ("blue", "crown")]
    assert_same_in(project, box(project, 3, "bolt"), first[2], images(project)[2])
    assert not any(panel.findings for panel in project.story.panels)

    assert [version.name for version in project.versions()][1] == "make Mina's dress blue"
    fork = project.fork(tmp_path / "fork", 2)
    assert (images(fork), fork.status) == (blue, "done")
    assert fork.undo() == "make Mina's dress blue"
    assert images(fork) == first
    project.feedback("undo that")
    assert images(project) == blue


def test_of_two_girls_only_the_one_meant_is_edited(project):
    project.edit(c.Lock(panels=(1, 2)), c.Replace(who="the robot", by="a girl in a red dress"))
    assert traits(project, 3, "bolt")["top"] == "red"
    before = images(project)[2]
    project.edit(c.Dress(who="Bolt", trait="green dress"))
    assert traits(project, 3, "bolt")["top"] == "green"
    assert_same_in(project, box(project, 3, "mina"), before, images(project)[2])


@pytest.mark.parametrize("backdrop_known", [True, False])
def test_someone_taken_out_leaves_no_ghost(project, backdrop_known):
    panel, (left, top, right, bottom) = project.story.panels[2], box(project, 3, "mina")
    if not backdrop_known:
        project.store.commit(project.story.with_panels(panel.but(backdrop=None)), project.transcript()[0])
    project.edit(c.Remove(who="Mina", panels=(3,)))
    was, now, place = (pixels(project, name).astype(int) for name in (panel.image, images(project)[2], panel.backdrop))
    her = np.abs(was - place).max(2) > 60
    her[:, right:] = False
    assert her.sum() > 0.3 * (right - left) * (bottom - top)
    assert (np.abs(now - was).max(2) < 20)[her].mean() < 0.03
    assert np.median(np.abs(now - place).max(2)[her]) < (3 if backdrop_known else 40)
    assert project.storyboard()["panels"][2]["characters"] == ["bolt"]
    assert_same_in(project, box(project, 3, "bolt"), panel.image, images(project)[2])


def test_night_falls_and_figures_change_sides_in_the_poses_that_they_had(project):
    before, poses = images(project), [traits(project, 3, who)["pose"] for who in ("mina", "bolt")]
    project.feedback("make scene 2 night and put Bolt on the left in panel 3")
    assert pixels(project, images(project)[2])[:40].mean() < 0.6 * pixels(project, before[2])[:40].mean()
    assert box(project, 3, "bolt")[2] < box(project, 3, "mina")[0]
    assert [traits(project, 3, who)["pose"] for who in ("mina", "bolt")] == poses
    assert images(project)[:2] == before[:2]


def test_a_new_style_keeps_everyone_where_they_stood(project):
    before, stood = images(project), project.story.panels[1].appearance("mina").box
    project.edit(c.Lock(panels=(1, 3)), c.Restyle(style="pencil sketch"))
    assert np.ptp(pixels(project, images(project)[1]), axis=2).mean() < 8
    assert project.story.panels[1].appearance("mina").box.overlap(stood) > 0.8
    assert (images(project)[0], images(project)[2]) == (before[0], before[2])


def test_one_of_several_takes_can_be_chosen(project, capsys):
    assert main(["edit", str(project.folder), "redo", "2", "--takes", "2"]) == 0
    takes = project.storyboard()["panels"][1]["takes"]
    assert len(set(takes)) == 2
    assert takes[1] in capsys.readouterr().out
    project.edit(c.Choose(panel=2, take=2))
    assert images(project)[1] == takes[1]


def test_a_figure_stands_where_the_sketch_has_it(project, tmp_path):
    sketch = Image.new("RGB", (512, 512), "white")
    pen = ImageDraw.Draw(sketch)
    pen.ellipse((370, 220, 450, 300), outline="black", width=4)
    for stroke in (
        (410, 300, 410, 400),
        (360, 350, 460, 350),
        (410, 400, 380, 480),
        (410, 400, 440, 480),
        (0, 420, 512, 420),
    ):
        pen.line(stroke, "black", 4)
    sketch.save(tmp_path / "sketch.jpg")
    project.edit(c.Follow(panel=2, picture=tmp_path / "sketch.jpg"))
    left, top, right, _ = box(project, 2, "mina")
    assert abs((left + right) / 2 - 205) < 15
    assert abs(top - 110) < 20


def test_a_painted_panel_is_kept_and_the_repairer_leaves_it_be(project, tmp_path):
    painted = red_to_green(pixels(project, project.storyboard()["panels"][1]["image"]))
    Image.fromarray(painted).save(tmp_path / "painted.png")
    project.edit(c.PutBack(panel=2, picture=tmp_path / "painted.png"))
    project.repair()
    assert (pixels(project, project.storyboard()["panels"][1]["image"]) == painted).all()
    assert any("but you made it so" in entry.text for entry in project.transcript())


def test_only_what_is_inside_the_users_mask_changes(project, tmp_path):
    mask = Image.new("L", (256, 256))
    mask.paste(255, (10, 10, 80, 70))
    mask.save(tmp_path / "mask.png")
    before = pixels(project, project.story.panels[2].delivered)
    project.edit(c.Retouch(panel=3, mask=tmp_path / "mask.png", prompt="a red balloon"))
    rows, columns = (before != pixels(project, project.story.panels[2].delivered)).any(2).nonzero()
    assert len(rows) > 8000
    assert rows.max() < 2 * 74 and columns.max() < 2 * 84


def test_attention_alone_finds_the_dress(project):
    story = project.story
    setup = story.brief.setup.changed({"grid": {"masks": "attention"}, "loop": {"rounds": 0}})
    project.store.commit(story.but(brief=story.brief.but(setup=setup)), project.transcript()[0])
    project.edit(c.Dress(who="Mina", trait="green dress", panels=(1,)))
    assert traits(project, 1, "mina")["top"] == "green"
    assert (pixels(project, story.panels[0].image) != pixels(project, images(project)[0])).any(2).mean() < 0.12


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda path: c.PutBack(panel=1, picture=path / "wide.png"), "Give it that shape"),
        (lambda path: c.PutBack(panel=1, picture=path / "text.png"), "text.png"),
        (lambda path: c.PutBack(panel=7, picture=path / "wide.png"), "no panel 7"),
        (lambda path: c.Adopt(who="Mina", pictures=(path / "wide.png", path / "blank.png")), "blank.png"),
        (lambda path: c.Retouch(panel=1, mask=path / "blank.png"), "blank.png"),
    ],
)
def test_a_bad_picture_is_refused_with_the_project_untouched(project, tmp_path, change, cause):
    Image.radial_gradient("L").resize((300, 200)).save(tmp_path / "wide.png")
    Image.new("L", (256, 256)).save(tmp_path / "blank.png")
    (tmp_path / "text.png").write_text("not a picture")
    before = snapshot(project.folder)
    with pytest.raises(Mistake, match=cause):
        project.edit(change(tmp_path))
    assert snapshot(project.folder) == before


def test_a_sequel_draws_the_cast_without_learning_it_again(finished, models, tmp_path):
    page = {"Image_Prompt": "Mina jumping.", "Location_Description": "A farm"}
    plan = {"Main Characters": [{"Name": "Mina", "Category": "girl"}], "Story": [page]}
    (tmp_path / "plan.json").write_text(json.dumps(plan))
    sequel = Project.create(tmp_path / "two", plan=tmp_path / "plan.json", cast=finished.folder, models=models)
    sequel.run()
    assert sequel.story.sheets["mina"] == finished.story.sheets["mina"]
    assert [call.inputs["kind"] for call in calls(sequel, "learn_concept")] == ["scene"]
    assert traits(sequel, 1, "mina")["top"] == "red"


def test_own_pictures_are_taken_as_they_are_and_mended_only_when_asked(finished, plan, models, tmp_path):
    (tmp_path / "pages").mkdir()
    given = [pixels(finished, name) for name in images(finished)]
    red_to_green(given[1])
    for name, picture in zip(("page1", "page2", "page10"), given, strict=True):
        Image.fromarray(picture).save(tmp_path / "pages" / f"{name}.png")
    project = Project.create(tmp_path / "p", plan=plan, pictures=tmp_path / "pages", profile="pocket", models=models)
    project.run()
    assert all((pixels(project, name) == picture).all() for name, picture in zip(images(project), given, strict=True))
    faulty = [{finding.subject for finding in panel.findings} for panel in project.story.panels]
    assert ["mina" in subjects for subjects in faulty] == [False, True, False]
    assert not calls(project, "learn_concept")
    before = images(project)
    project.repair()
    assert traits(project, 2, "mina")["top"] == "red"
    assert {new == old for new, old, found in zip(images(project), before, faulty, strict=True) if not found} == {True}
