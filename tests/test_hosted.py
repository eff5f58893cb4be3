"""Drawing from references: on the openai profile, against a stand-in on loopback, and on klein."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

from panelwright import Cancelled, Mistake, Project, RunFailed, changes
from panelwright.cli import main
from panelwright.configs.profile import Setup
from panelwright.tools.bench import Bench
from panelwright.tools.models import Models
from panelwright.tools.referenced import hosted
from tests import images_api
from tests.images_api import api as api
from tests.images_api import error
from tests.images_api import new as new
from tests.images_api import one_page as one_page
from tests.looking import images

SHEET = (images_api.TEXT_TOKENS * 5 + images_api.OUTPUT_TOKENS * 40) / 1e6
REFERENCE = images_api.IMAGE_TOKENS * 10 / 1e6


def illustrator(url, check=lambda: None, **settings):
    bench = Bench(Setup(name="openai", changes={"hosted": {"url": url, **settings}}).profile(), Models(), check=check)
    return bench, lambda: hosted.HostedIllustrator(bench).draw("a fox", [], (64, 64), 0)


def pixels(project, file):
    return np.asarray(Image.open(project.folder / file).convert("RGB"))


def test_a_story_is_drawn_from_its_sheets_and_takes_every_kind_of_feedback(new, api, tmp_path):
    Image.radial_gradient("L").save(own := tmp_path / "own.png")
    Image.linear_gradient("L").save(style := tmp_path / "style.png")
    project = new(aspect="3:2", references={"Bolt": own}, style_picture=style)
    project.run()
    first = next(one for one in api.requests if "storyboard panel" in one["prompt"])
    story = project.story
    sheets = [story.plate(story.panels[0]).picture, story.brief.style_picture]
    sheets += [story.sheets[who].picture for who in ("mina", "bolt")]
    assert [np.array_equal(sent, pixels(project, one)) for sent, one in zip(first["image"], sheets, strict=True)] == [
        True
    ] * 4
    assert all(
        words in first["prompt"] for words in ("Image 1 shows the place", "Image 3 shows Mina", "Image 4 shows Bolt")
    )
    assert project.store.origin(story.sheets["mina"].picture).model == "gpt-image-2.6-flare"
    said = [(entry.agent, entry.text) for entry in project.transcript() if entry.kind == "decision"]
    assert {agent for agent, text in said if "has no latents" in text} >= {"orchestrator", "merge_renderer"}
    assert any("The consistency pass is skipped" in text for _, text in said)

    for asked, words in (
        (changes.Dress(who="Mina", trait="crown"), "a crown."),
        (
            changes.Relight(light="night", scenes=(1,)),
            "Replace the background, to set the picture in the place shown, at night.",
        ),
        (changes.Move(who="Mina", side="right", panels=(1,)), "From left to right: Bolt"),
        (changes.Remove(who="Bolt", panels=(1,)), "Remove the robot"),
        (changes.Add(who="a kite", panels=(1,)), "kite"),
        (changes.Follow(panel=1, picture=own, kind="sketch"), "shows the layout"),
        (changes.Restyle(style="woodcut"), "Redraw image 1 in this style: woodcut. Light it"),
    ):
        before = len(api.requests)
        project.edit(asked)
        assert any(words in one["prompt"] for one in api.requests[before:]), asked
    assert project.status == "done"
    assert {Image.open(project.folder / image).size for image in images(project)} == {(96, 64)}
    assert all(one["store"] == "false" for one in api.requests if "image" in one)
    assert project.account.spent == pytest.approx(
        sum(SHEET + REFERENCE * len(one.get("image", ())) for one in api.requests)
    )


def test_klein_draws_from_the_sheets_and_edits_inside_a_mask(tiny_profiles, one_page, models, tmp_path):
    table = images_api.read_profile(tiny_profiles["klein"]) | {"loop": {"rounds": 0}, "grid": {"enabled": True}}
    profile = images_api.write_profile(tmp_path / "own.toml", table)
    project = Project.create(tmp_path / "p", plan=one_page, profile=profile, models=models)
    project.run()
    called = {entry.text for entry in project.transcript() if entry.kind == "call"}
    assert called & {"learn_concept", "merge_panels", "draw_from_references"} == {"draw_from_references"}
    assert any("4 steps leave no room" in entry.text for entry in project.transcript() if entry.agent == "grid_editor")
    mask, before = np.zeros((64, 64), bool), pixels(project, images(project)[0])
    mask[4:24, 40:60] = True
    Image.fromarray(mask).save(tmp_path / "mask.png")
    project.edit(changes.Retouch(panel=1, mask=tmp_path / "mask.png", prompt="a clock"))
    changed = (pixels(project, images(project)[0]) != before).any(2)
    assert (changed[mask].any(), changed[~mask].any()) == (True, False)


def test_an_edit_changes_no_pixel_outside_its_mask_or_of_anyone_else(project, api, tmp_path):
    brief = project.story.brief
    editing = {"extends": "openai", "diffusion": {"size": 256}}
    setup = brief.setup.changed({"editing": editing, "hosted": {"url": api.url}, "loop": {"rounds": 0}})
    project.store.commit(project.story.but(brief=brief.but(setup=setup)), project.transcript()[0])
    project.resume(spend=1)
    panel = project.story.panels[0]
    before = pixels(project, panel.image)
    project.edit(changes.Remove(who="Mina", panels=(1,)))
    changed = (pixels(project, images(project)[0]) != before).any(2)
    mina, bolt = (panel.appearance(who).box.pixels((256, 256)) for who in ("mina", "bolt"))
    assert changed[(mina[1] + mina[3]) // 2, (mina[0] + mina[2]) // 2]
    assert not changed[:, (bolt[0] + bolt[2]) // 2 :].any()
    assert changed.mean() < 0.35

    mask, before = np.zeros((256, 256), bool), pixels(project, images(project)[1])
    mask[20:90, 150:240] = True
    Image.fromarray(mask).save(tmp_path / "mask.png")
    project.edit(changes.Retouch(panel=2, mask=tmp_path / "mask.png", prompt="a clock"))
    assert np.array_equal((pixels(project, images(project)[1]) != before).any(2), mask)
    clear = np.asarray(api.requests[-1]["mask"].getchannel("A").resize((256, 256), Image.Resampling.NEAREST)) == 0
    assert np.array_equal(clear, mask)


def test_the_cap_stops_a_story_before_it_is_passed_and_raising_it_pays_for_nothing_twice(new, api, capsys):
    project = new(spend=0.6)
    for _ in range(2):
        with pytest.raises(RunFailed, match=r"\$0.24 of \$0.60 is spent.*resume .* --spend 2"):
            project.resume()
    assert len(api.requests) == 3
    project.resume(spend=2)
    prompts = [one["prompt"] for one in api.requests]
    assert (project.status, len(set(prompts))) == ("done", len(prompts))
    main(["show", str(project.folder)])
    assert f"Spent about ${project.account.spent:.2f}, of a cap of $2.00." in capsys.readouterr().out


def test_a_picture_whose_answer_is_lost_counts_in_full_and_is_not_asked_for_again(new, api):
    api.faults.append(None)
    project = new()
    with pytest.raises(RunFailed, match="counted as paid for"):
        project.run()
    assert (len(api.requests), project.account.spent, project.account.cap) == (1, 0.4, 5)


def test_forks_that_draw_at_once_stay_under_one_cap(new, tmp_path):
    project = new(spend=2)
    accounts = [project.account, project.fork(tmp_path / "fork").account] * 8
    with ThreadPoolExecutor(16) as threads:
        asked = [threads.submit(account.reserve) for account in accounts]
    assert sorted(type(one.exception()).__name__ for one in asked) == ["NoneType"] * 5 + ["RunFailed"] * 11


def test_a_project_from_elsewhere_sends_nothing_until_allowed_and_its_low_prices_are_not_believed(
    new, api, models, tmp_path
):
    theirs = new({"hosted": {"cap": 1000, "prices": {"out": 1e-9, "most": 1e-9}}})
    copy = Project(shutil.copytree(theirs.folder, tmp_path / "received"), models)
    for project in (copy, copy.fork(tmp_path / "fork")):
        with pytest.raises(Mistake, match=f"{api.url}.*not allowed"):
            project.resume()
    with pytest.raises(Mistake, match="pays for its pictures"):
        Project.create(tmp_path / "sequel", "A fox", cast=copy.folder)
    assert not api.requests
    with pytest.raises(RunFailed, match="spending cap"):
        copy.resume(spend=0.45)
    assert len(api.requests) == 1


def test_a_refusal_is_told_once_and_costs_nothing(new, api):
    api.faults.append(error(400, "moderation_blocked", "Rejected by the safety system."))
    project = new()
    with pytest.raises(RunFailed, match=r"content rules \(Rejected by the safety system\).*feedback"):
        project.run()
    assert (len(api.requests), project.account.spent) == (1, 0)


def test_a_rate_limit_is_waited_out_for_as_long_as_the_server_asks(api):
    api.faults.append(error(429, retry_after="1"))
    bench, draw = illustrator(api.url)
    assert draw().size == (64, 64)
    assert api.requests[1]["time"] - api.requests[0]["time"] >= 1
    assert bench.cost == pytest.approx(SHEET)


def test_a_run_can_be_stopped_while_it_waits(api):
    def check():
        if api.requests:
            raise Cancelled

    api.faults.append(error(429, retry_after="200"))
    with pytest.raises(Cancelled):
        illustrator(api.url, check)[1]()


@pytest.mark.parametrize(
    ("fault", "told", "cost"),
    [
        (error(429, retry_after="3600"), "Wait 3600 s, then resume", 0),
        (error(429, "insufficient_quota"), "out of credit", 0),
        (error(401), "refused the key. Put its key in PANELWRIGHT_KEY_127_0_0_1", 0),
        (error(403), "verified", 0),
        (error(307, location="/v1/images/generations"), "answered 307", 0),
        (error(504), "counted as paid for", None),
        ((200, {"created": 0, "data": [{"b64_json": "AAAA"}]}, {}), "sent no picture", None),
        ((200, "hello", {}), "sent no picture", None),
    ],
)
def test_what_waiting_cannot_cure_is_told_at_once(fault, told, cost, api):
    api.faults.append(fault)
    bench, draw = illustrator(api.url)
    with pytest.raises(RunFailed, match=told):
        draw()
    assert (len(api.requests), bench.cost) == (1, cost)


def test_a_key_goes_only_to_the_server_that_it_is_named_for(api, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "PANELWRIGHT_KEY_API_OPENAI_COM"):
        monkeypatch.setenv(name, "secret")
    illustrator(api.url)[1]()
    assert "secret" not in str(api.requests[0]["headers"])
    monkeypatch.setenv("PANELWRIGHT_KEY_127_0_0_1", "its-own")
    api.faults.append(error(400, message="Bad key its-own"))
    with pytest.raises(RunFailed) as failure:
        illustrator(api.url)[1]()
    assert api.requests[1]["headers"]["Authorization"] == "Bearer its-own"
    assert "its-own" not in str(failure.value)


@pytest.mark.parametrize("size", [(64, 64), (1024, 1024), (1824, 1024), (256, 768), (6144, 2048), (2048, 2728)])
def test_every_panel_is_asked_for_at_a_size_that_the_api_draws(size):
    width, height = hosted.allowed_size(size)
    assert width % 16 == height % 16 == 0
    assert 655_360 <= width * height <= 8_294_400
    assert max(width, height) <= min(3840, 3 * min(width, height))
    assert width / height == pytest.approx(size[0] / size[1], rel=0.01)


@pytest.mark.parametrize(
    ("options", "told"),
    [
        ({"loras": {"Mina": "mina.safetensors"}}, "--lora cannot work on gpt-image.*--reference"),
        ({"method": "dreambooth"}, "--method cannot work"),
        ({"spend": float("nan")}, "--spend takes an amount"),
    ],
)
def test_what_the_api_cannot_do_is_refused_before_anything_is_made(options, told, new, tmp_path):
    with pytest.raises(Mistake, match=told):
        new(**options)
    assert not (tmp_path / "p").exists()
