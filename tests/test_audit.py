"""What the Auditor sees and lets pass, on panels whose truth is known."""

import json
from dataclasses import replace

import numpy as np
import pytest
import torch
from PIL import Image, ImageChops, ImageOps

from panelwright.configs.profile import read_setup
from panelwright.tools.bench import Bench
from panelwright.tools.vision.align import Figure, align
from panelwright.tools.vision.masks import bounds
from panelwright.tools.vision.viewer import LocalViewer
from panelwright.values import Look, Trait
from tests import tiny
from tests.rendered import BEAR, MINA, ROSA, inspect, scene, sheet, target
from training import world

PLATE = scene()[0]


def audited(bench, *shown, change=lambda picture: picture, mina=None, **more):
    cast = (
        target("mina", "girl", sheet=sheet(bench, MINA), **mina or {}),
        target("bear", "bear", sheet=sheet(bench, BEAR)),
    )
    return inspect(
        bench,
        change(scene(*shown, seed=1, spots=(45, 128, 210)[:: 1 + (len(shown) < 3)])[0]),
        cast,
        change(PLATE),
        **more,
    )


def set_to(bench, **changes):
    return Bench(read_setup("pocket").changed(changes).profile(), bench.models, bench.files)


@pytest.mark.parametrize("degrees", [0, 40, -90])
def test_a_head_is_found_whatever_its_tilt_size_and_side(degrees):
    picture, [mask] = scene(replace(MINA, hat="cap"), spots=[128])
    moved = [ImageOps.mirror(one).rotate(degrees).resize((384, 384)) for one in (picture, Image.fromarray(mask))]
    upright = Figure(picture, mask)
    pose, fit = align(upright, Figure(moved[0], np.asarray(moved[1])))
    assert fit > 0.9
    assert (np.degrees(np.angle(np.exp(-1j * pose.turn))), pose.side) == (pytest.approx(degrees, abs=4), -1)
    assert pose.radius == pytest.approx(1.5 * upright.head.radius, rel=0.05)


def test_another_pose_is_no_fault(bench):
    assert audited(bench, MINA, BEAR).faults == ()


@pytest.mark.parametrize(
    ("change", "zone"),
    [
        ({"top": "green"}, "body"),
        ({"hair": "blonde"}, "head"),
        ({"hairstyle": "bun"}, "head"),
        ({"hat": "crown"}, "head"),
        ({"glasses": True}, "face"),
        ({"scarf": "blue"}, "neck"),
    ],
)
def test_a_changed_trait_is_found_where_it_is_and_only_on_whoever_has_it(bench, change, zone):
    faults = audited(bench, replace(MINA, **change), BEAR).faults
    assert {fault.subject for fault in faults} == {"mina"}
    fault = next(fault for fault in faults if fault.zone == zone)
    assert fault.region.left + fault.region.right < 0.7
    assert (fault.confidence >= 0.5, "Mina" in fault.fix, bool(fault.trait and fault.expected)) == (True, True, True)


def test_a_double_a_stranger_and_an_absence_are_each_named(bench):
    assert [fault.problem for fault in audited(bench, MINA, BEAR, BEAR).faults] == ["Bear is there twice"]
    assert [fault.problem for fault in audited(bench, MINA).faults] == ["Bear is missing"]
    kinds = {(fault.subject, fault.kind) for fault in audited(bench, MINA, ROSA).faults}
    assert kinds == {("bear", "missing"), (None, "extra")}


def test_moonlight_is_no_fault_but_hides_none(bench):
    def night(picture):
        return ImageChops.multiply(picture, Image.new("RGB", picture.size, (170, 180, 225)))

    assert audited(bench, MINA, BEAR, change=night, dim=True).faults == ()
    faults = audited(bench, replace(MINA, top="green"), BEAR, change=night, dim=True).faults
    assert {fault.subject for fault in faults} == {"mina"}


def test_a_change_that_the_story_tells_of_is_let_pass_and_no_other(bench):
    seen = audited(bench, replace(MINA, top="green"), BEAR, mina={"excused": ("top",)})
    assert (seen.faults, "the story has changed it" in seen.dismissed[0]) == ((), True)
    assert audited(bench, replace(MINA, hat="crown"), BEAR, mina={"excused": ("top",)}).faults


@pytest.mark.parametrize(
    ("turned", "hair", "found"), [(True, "blue", False), (True, "red", True), (False, "blue", True)]
)
def test_hair_that_the_sheet_hardly_shows_is_no_fault_from_the_side(bench, turned, hair, found):
    look = Look(noun="girl", traits=(Trait(part="hair", colour=hair),))
    mina = target("mina", "girl", sheet=sheet(bench, replace(MINA, hairstyle="bald")), look=look, turned=turned)
    picture = scene(replace(MINA, hair="blue", hairstyle="short"), spots=[128])[0]
    assert any(fault.seen == "blue" for fault in inspect(bench, picture, (mina,), PLATE).faults) == found


def test_a_held_prop_is_held_to_its_own_colours(bench):
    mina = target("mina", "girl", sheet=sheet(bench, MINA))
    picture, [mask] = scene(MINA, spots=[128])
    box, red, blue = bounds(mask), sheet(bench, MINA), sheet(bench, world.Character("fox", "blue"))
    # The finder outlines whatever the label names, so here the girl herself stands for the prop.
    kinds = [
        [
            fault.kind
            for fault in inspect(bench, picture, (mina.but(box=box, holding=prop, holding_label="girl"),), PLATE).faults
        ]
        for prop in (red, blue)
    ]
    assert kinds == [[], ["prop"]]


CLAIM = {"zone": "body", "trait": "belt", "expected": "brown", "seen": "gold", "intended": False, "visible": True}
SHEET_SAYS, PANEL_SAYS = json.dumps({"q1": True, "q2": False}), json.dumps({"q1": False, "q2": True})


def compared(bench, mock, *replies, action=""):
    """Upside down and far from its sheet's view, so that the cheap signals leave the figure to the model."""
    mock.replies = replies
    asking = {"url": mock.url, "viewer": f"eyes at {mock.url}"}
    strong = set_to(bench, language=asking, audit={"asks": "comparison", "frontal": False})
    mina = target("mina", "girl", sheet=sheet(strong, MINA), action=action)
    squashed = scene(MINA, spots=[128])[0].resize((150, 256))
    return inspect(strong, squashed, (mina,), PLATE, page="Mina waves.")


def test_a_strong_model_on_a_server_is_shown_both_pictures_and_believed_once_it_agrees_with_itself(bench, mock):
    [fault] = compared(bench, mock, json.dumps({"mismatches": [CLAIM]}), SHEET_SAYS, PANEL_SAYS).faults
    assert (fault.subject, fault.trait, fault.expected, fault.seen) == ("mina", "belt", "brown", "gold")
    content = mock.requests[0][1]["messages"][-1]["content"]
    assert [part["type"] for part in content] == ["image_url", "image_url", "text"]
    assert "Mina waves." in content[2]["text"]


@pytest.mark.parametrize(
    "replies",
    [
        ["I see a girl."],
        [json.dumps({"mismatches": [{"trait": "belt"}]})],
        [json.dumps({"mismatches": [CLAIM]}), SHEET_SAYS],
        [json.dumps({"mismatches": [CLAIM]}), "nonsense"],
        [json.dumps({"mismatches": [CLAIM | {"intended": True}]}), SHEET_SAYS, PANEL_SAYS],
        [json.dumps({"mismatches": [CLAIM | {"visible": False}]}), SHEET_SAYS, PANEL_SAYS],
    ],
)
def test_a_malformed_unconfirmed_intended_or_hidden_claim_makes_no_finding(bench, mock, replies):
    assert compared(bench, mock, *replies).faults == ()
    assert mock.requests


def test_an_action_is_missed_only_if_the_model_says_so_both_ways_round(bench, mock):
    none, never = json.dumps({"mismatches": []}), json.dumps({"q1": False, "q2": False})
    assert compared(bench, mock, none, never, action="swimming").faults == ()
    mock.requests.clear()
    [fault] = compared(bench, mock, none, PANEL_SAYS, action="swimming").faults
    assert fault.problem == "Mina is not swimming"


def test_the_small_model_tells_who_wears_a_hat():
    viewer, questions = LocalViewer("HuggingFaceTB/SmolVLM-256M-Instruct"), ["Is this character wearing a hat?"]
    bare, hatted = (scene(who, spots=[128])[0].resize((512, 512)) for who in (MINA, replace(MINA, hat="wizard hat")))
    assert viewer.chances(bare, questions)[0] < 0.5 < viewer.chances(hatted, questions)[0]


def test_qwens_architecture_answers_from_a_shared_picture_as_it_does_afresh(tmp_path):
    viewer, questions = LocalViewer(tiny.viewer(tmp_path)), ["Is it day?", "Is there a fox in it?"]
    viewer.model.float()
    for question, chance in zip(questions, viewer.chances(PLATE, questions), strict=True):
        logits = viewer.model(**viewer.inputs([PLATE], f"{question} Answer yes or no.")).logits[0, -1]
        assert chance == pytest.approx(viewer.yes(logits), abs=1e-4)
    torch.manual_seed(0)
    assert "mismatches" not in viewer.reply([PLATE, PLATE], "Compare.", {}, lambda: None)
