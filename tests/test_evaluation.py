"""`evaluate`, and the benchmark that reruns the papers' ablations."""

import json

import open_clip
import pytest
import torch
import torchvision
from safetensors.torch import save_file

from benchmarks import ablations
from benchmarks.arms import ARMS
from panelwright import Mistake, Project, changes
from panelwright.cli import main
from panelwright.evaluation import METRICS, evaluate
from tests import tiny
from tests.looking import snapshot

CLIP = {
    "embed_dim": 16,
    "vision_cfg": {"image_size": 32, "layers": 1, "width": 64, "patch_size": 16},
    "text_cfg": {"context_length": 77, "vocab_size": 49408, "width": 16, "heads": 1, "layers": 1},
}


def set_to(project, **settings):
    brief = project.story.brief
    project.store.commit(
        project.story.but(brief=brief.but(setup=brief.setup.changed(settings))), project.transcript()[0]
    )


def test_every_metric_runs_through_its_library_on_random_weights(project, tmp_path, monkeypatch, models):
    (clip := tmp_path / "clip").mkdir()
    (clip / "open_clip_config.json").write_text(json.dumps({"model_cfg": CLIP}))
    save_file(open_clip.CLIP(**CLIP).state_dict(), clip / "open_clip_model.safetensors")
    torch.save({"state_dict": open_clip.CLIP(**CLIP).state_dict()}, tmp_path / "hps.pt")
    monkeypatch.setenv("TORCH_HOME", str(tmp_path))
    (cache := tmp_path / "hub/checkpoints").mkdir(parents=True)
    name = torchvision.models.SqueezeNet1_1_Weights.DEFAULT.url.rpartition("/")[2]
    torch.save(torchvision.models.squeezenet1_1().state_dict(), cache / name)
    project.edit(changes.Dress(who="Mina", trait="crown", panels=(2,)))
    local, hps = f"local-dir:{clip}", str(tmp_path / "hps.pt")
    networks = {"clip": local, "lpips": "squeeze", "hps": hps, "hps_architecture": local}
    set_to(project, evaluation=networks, vision={"viewer": tiny.viewer(tmp_path / "viewer")})
    before = snapshot(project.folder)
    report = evaluate([project.folder], models=models)
    [figures] = report.projects.values()
    assert report.not_run == {}
    assert set(figures) == {*METRICS, *(f"{m}-{form}" for m in ("clip-i", "dino", "lpips") for form in ("fg", "edit"))}
    assert figures["hps"] != figures["clip-t"]
    # DINO and the finder have their real weights.
    assert figures["dino"] < figures["dino-fg"]
    assert figures["dino"] < figures["dino-edit"] < 1
    assert (figures["head-count"], figures["copy-paste"] < 0.5) == (1, True)
    assert snapshot(project.folder) == before


def test_a_metric_without_weights_is_not_run_and_a_pasted_figure_is_seen(project, tmp_path, capsys):
    first = project.story.panels[0]
    project.store.commit(project.story.but(panels=(first, first.but(id="p2"))), project.transcript()[0])
    set_to(project, evaluation={"clip": f"local-dir:{tmp_path / 'absent'}"})
    assert main(["evaluate", str(project.folder), "--metrics", "clip-i", "clip-t", "copy-paste"]) == 0
    lines = dict(line.split(None, 1) for line in capsys.readouterr().out.splitlines() if line[:4] in ("clip", "copy"))
    assert lines["clip-i"].startswith("not run: Cannot load")
    assert lines["clip-t"].startswith("not run")
    assert float(lines["copy-paste"]) >= 0.5


def test_an_unknown_metric_or_an_undrawn_story_is_refused(plan, tmp_path):
    undrawn = Project.create(tmp_path / "p", plan=plan, profile="pocket")
    with pytest.raises(Mistake, match="no metric fid"):
        evaluate([undrawn.folder], ["fid"])
    with pytest.raises(Mistake, match="not drawn yet"):
        evaluate([undrawn.folder])


def test_an_interval_resamples_whole_stories():
    together, mixed = ablations.estimate([[1] * 6, [0] * 6] * 4), ablations.estimate([[1, 0] * 3] * 8)
    assert together.low < 0.3 < together.mean == 0.5 < 0.7 < together.high
    assert mixed == (0.5, 0.5, 0.5)


def test_every_arm_has_a_parent_and_settings_that_the_profile_knows(finished):
    for arm in ARMS.values():
        assert arm.parent in {*ARMS, "staged"}
        assert finished.story.brief.setup.changed(arm.changes).profile()
