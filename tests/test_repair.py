"""Pictures from another generator, with faults in them, go through `audit` and `repair`."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from benchmarks import judge
from panelwright import Project
from panelwright.agents.repairer import next_scale
from panelwright.configs.profile import read_setup
from panelwright.memory.panels import Attempt
from tests.looking import box, images, pixels
from tests.rendered import BEAR, MINA, scene

PAGES = {
    "clean": (MINA, BEAR),
    "crowned": (replace(MINA, hat="crown"), BEAR),
    "recoloured": (MINA, replace(BEAR, top="green")),
    "doubled": (MINA, BEAR, BEAR),
    "also clean": (MINA, BEAR),
}
SPOTS = (45, 128, 210)


@pytest.fixture(scope="module")
def audited(tmp_path_factory, models):
    folder = tmp_path_factory.mktemp("own")
    for number, shown in enumerate(PAGES.values()):
        scene(*shown, spots=SPOTS if len(shown) == 3 else (70, 186))[0].save(folder / f"{number}.png")
    cast = [
        {"Name": "Mina", "Category": "girl", "Description": "A girl with black pigtails in a red dress"},
        {"Name": "Fen", "Category": "bear", "Description": "A brown bear in a purple coat"},
    ]
    page = {
        "Text": "<script>1</script>",
        "Image_Prompt": "Mina standing. Fen standing.",
        "Location_Description": "bedroom",
    }
    (folder / "plan.json").write_text(json.dumps({"Main Characters": cast, "Story": [page] * len(PAGES)}))
    (profile := folder / "quick.toml").write_text('extends = "pocket"\nconcepts.picture_steps = 4')
    project = Project.create(
        folder / "story", plan=folder / "plan.json", pictures=folder, profile=str(profile), models=models
    )
    project.run()
    project.audit()
    return project


@pytest.fixture
def copy(audited, tmp_path, models):
    return Project(shutil.copytree(audited.folder, tmp_path / "copy"), models)


def test_the_audit_page_shows_each_finding_beside_its_sheet_and_keeps_text_as_text(audited):
    page, findings = (audited.folder / "audit.html").read_text(), [p.findings for p in audited.story.panels]
    assert [bool(own) for own in findings] == [False, True, True, True, False]
    assert page.count('class="region"') == page.count("<figcaption>The sheet") == sum(map(len, findings))
    assert "Fen is there twice" in page
    assert "<script>" not in page


def test_each_fault_is_mended_where_it_is_and_nothing_else_changes(audited, copy):
    copy.repair()
    assert not any(panel.findings for panel in copy.story.panels)
    assert [images(copy)[n] for n in (0, 4)] == [images(audited)[n] for n in (0, 4)]
    changed = [
        (pixels(copy, new) != pixels(audited, old)).any(2)
        for new, old in zip(images(copy), images(audited), strict=True)
    ]
    _, top, right, bottom = box(audited, 2, "mina")
    assert not changed[1][(top + 2 * bottom) // 3 :].any()
    assert not changed[1][:, right + 12 :].any()
    assert not changed[2][:, : box(audited, 3, "mina")[2]].any()
    read = [judge.read(picture(copy, n), box(copy, n, who)) for n, who in ((2, "mina"), (3, "fen"))]
    assert (read[0]["hat"], read[1]["top"]) == ("none", "purple")
    emptied = np.abs(pixels(copy, images(copy)[3]).astype(int) - scene(MINA, BEAR, spots=SPOTS)[0]).max(2) > 60
    other = np.abs(pixels(copy, images(copy)[3]).astype(int) - scene(MINA, BEAR, spots=SPOTS[::2])[0]).max(2) > 60
    assert min(emptied.mean(), other.mean()) < 0.02  # the twins touch, and their seam goes to one or the other


def picture(project, number):
    return Image.fromarray(pixels(project, images(project)[number - 1]))


def test_a_repair_that_does_not_verify_is_thrown_away_and_remembered(audited, copy, monkeypatch):
    monkeypatch.setattr("panelwright.tools.audit.figure.MISFIT", 1e-6)
    loop = copy.story.loop.but(closed=False, round=2, to_repair=("p2",))
    copy.store.commit(copy.story.but(loop=loop), copy.transcript()[0])
    copy.run()
    assert images(copy) == images(audited)
    assert len(copy.story.panels[1].attempts) == 2
    assert "kept" not in {attempt.outcome for attempt in copy.story.panels[1].attempts}


def test_control_falls_after_an_edit_that_did_nothing_and_rises_after_one_that_did_too_much():
    settings = read_setup("pocket").profile().loop
    after = [
        next_scale((Attempt(round=1, method="edit", scale=0.37, outcome=outcome),), settings)
        for outcome in ("too subtle", "kept", "over-edited")
    ]
    assert after == [0.25, 0.37, 0.49]
