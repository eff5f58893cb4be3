import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from panelwright import Mistake
from panelwright.formats.readers import read_source
from tests.conftest import PLAN

SAMPLES = Path(__file__).parents[2] / "shared/samples/plans"
CLEAN = json.dumps(PLAN, indent=1)


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "story.json").write_bytes(text.encode(encoding))
    return read_source(tmp_path / "story.json")


@pytest.mark.skipif(not SAMPLES.exists(), reason="the papers' plans are not at hand")
@pytest.mark.parametrize(
    ("name", "pages"),
    [("cloud-boat", 6), ("dragon", 5), ("inventor", 7), ("jellyfish", 5), ("maze", 6), ("weather-machine", 6)],
)
def test_the_papers_plans_are_read_as_printed(name, pages):
    plan = read_source(SAMPLES / f"{name}.json")
    assert (len(plan.characters), len(plan.panels)) == (2, pages)
    assert all(panel.picture and panel.location for panel in plan.panels)


@pytest.mark.parametrize(
    ("old", "new", "note"),
    [
        ('"room"', '"room",', "line 23: dropped ','"),
        ('"room"\n  },', '"room"\n  }', "line 24: added ','"),
        ('{\n   "Text": "Off', '{\n{\n   "Text": "Off', "dropped '{'"),
    ],
)
def test_loose_json_is_mended_and_the_mending_is_told(old, new, note, tmp_path):
    plan = read(tmp_path, CLEAN.replace(old, new))
    assert plan.panels == read(tmp_path, CLEAN).panels
    [mended] = plan.notes
    assert note in mended


def test_a_byte_order_mark_crlf_and_lower_case_keys_change_nothing(tmp_path):
    saved = (
        CLEAN.replace("Image_Prompt", "image prompt")
        .replace("Main Characters", "main_characters")
        .replace("\n", "\r\n")
    )
    assert read(tmp_path, saved, "utf-8-sig") == read(tmp_path, CLEAN)


@pytest.mark.parametrize(
    "page", ["Mina and Boltt sitting.", "Zed and Mina at the door.", "Mina waving at Zed.", "Zed running."]
)
def test_a_page_that_names_a_stranger_is_refused_with_its_line(page, tmp_path):
    with pytest.raises(Mistake, match=r'line 22: page 2 names "(Zed|Boltt)", who is not in the cast \(Mina, Bolt\)'):
        read(tmp_path, CLEAN.replace("Mina sitting.", page))


@pytest.mark.parametrize(
    "page",
    [
        "Mina flying to Paris.",
        "Everyone cheering. Sunlight dancing on the sea.",
        "Glowing door, Mina by the Eiffel Tower.",
        "Rain falling on Christmas Eve.",
    ],
)
def test_a_place_or_a_first_word_is_not_taken_for_a_stranger(page, tmp_path):
    assert read(tmp_path, CLEAN.replace("Mina sitting.", page)).panels[1].picture == page


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN[: len(CLEAN) * 3 // 4], "could lose pages"),
        ("Once upon a time.", "not JSON"),
        ('{"Story": []}', "Main Characters"),
        (CLEAN.replace('"Bolt",', '"mina",'), "two characters are called"),
        ("[" * 100_000, "nested too deeply"),
        (" " * 600_000, "larger than a plan may be"),
    ],
    ids=range(6),
)
def test_a_broken_plan_is_refused_with_the_cause(text, cause, tmp_path):
    with pytest.raises(Mistake, match=cause):
        read(tmp_path, text)


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.text(min_size=1).filter(str.strip))
def test_a_caption_is_kept_word_for_word(tmp_path_factory, caption):
    text = json.dumps(PLAN | {"Story": [PLAN["Story"][0] | {"Text": caption}]})
    assert read(tmp_path_factory.mktemp("plan"), text).panels[0].text == caption
