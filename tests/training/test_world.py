from dataclasses import replace
from random import Random

import numpy as np
import pytest

from training.world import (
    ANIMALS,
    COLOURS,
    OUTDOORS,
    PART,
    POSES,
    Character,
    Place,
    Shot,
    caption,
    describe,
    page,
    render,
)

PLAIN = Place("plain", 0, "day")
GIRL = Character("girl", coat="tan", hair="black", hairstyle="long", garment="dress", top="red")
FOX = Character("fox", coat="orange", scarf="blue")


def draw(*cast, pose="standing", place=PLAIN, **details):
    return render(Shot(list(cast), [pose] * len(cast), place, **details), Random(0))


def part(panel, slot, name):
    return panel.labels == 16 * slot + PART[name]


def main_colour(panel, mask):
    return np.median(panel.picture[mask], axis=0)


@pytest.mark.usefixtures("stand_in_sprites")
@pytest.mark.parametrize("cells", [1, 4])
def test_a_seed_always_gives_the_same_page(cells):
    for seed in range(8):
        first = page(Random(seed), cells)
        assert len(first.panels) == cells
        np.testing.assert_equal(page(Random(seed), cells), first)
        assert page(Random(seed + 1), cells).caption != first.caption


def test_the_dress_is_labelled_where_it_is_drawn():
    red = draw(GIRL)
    green = draw(replace(GIRL, top="green"))
    dress = part(red, 1, "top")
    changed = (red.picture != green.picture).any(axis=2)
    assert tuple(main_colour(red, dress)) == COLOURS["red"]
    assert changed[dress].all()
    assert dress[changed].mean() > 0.9  # the rest is the smoothed edge
    assert np.array_equal(red.labels, green.labels)


def test_two_characters_are_labelled_apart_from_left_to_right():
    panel = draw(GIRL, FOX)
    columns = np.indices(panel.labels.shape)[1]
    assert columns[part(panel, 1, "hair")].max() < columns[part(panel, 2, "scarf")].min()
    assert not part(panel, 1, "scarf").any()


def test_every_animal_and_every_pose_looks_different():
    panels = [draw(Character(kind, coat="green")) for kind in ANIMALS] + [draw(GIRL, pose=pose) for pose in POSES]
    assert len({panel.picture.tobytes() for panel in panels}) == len(panels)


def test_a_character_is_nearer_than_the_skyline_and_the_ground_slopes_away():
    panel = draw(FOX, place=Place("city", 3, "day"))
    assert panel.depth[panel.labels >= 16].min() > panel.depth[:150][panel.labels[:150] < 16].max()
    assert panel.depth[190, 0] < panel.depth[220, 0] < panel.depth[255, 0]


@pytest.mark.usefixtures("stand_in_sprites")
def test_night_darkens_a_place_without_rearranging_it():
    for kind in OUTDOORS.keys() - {"underwater", "space", "cave"}:
        day = draw(place=Place(kind, 5, "day"))
        night = draw(place=Place(kind, 5, "night"))
        assert np.array_equal(day.labels, night.labels), kind
        assert night.picture.mean() < 0.75 * day.picture.mean(), kind


@pytest.mark.usefixtures("stand_in_sprites")
def test_a_blue_balloon_is_blue_and_belongs_to_its_holder():
    panel = draw(GIRL, pose="holding", prop=("balloon", "blue"))
    assert main_colour(panel, part(panel, 1, "prop")) == pytest.approx(COLOURS["blue"], abs=6)


@pytest.mark.parametrize("style", ["sketch", "comic", "watercolor", "sepia", "noir"])
def test_a_style_changes_the_picture_but_not_its_labels(style):
    flat = draw(GIRL)
    styled = draw(GIRL, style=style)
    assert styled.picture.shape == (256, 256, 3)
    assert not np.array_equal(styled.picture, flat.picture)
    assert np.array_equal(styled.labels, flat.labels)


def test_detail_decides_how_much_of_a_look_is_told():
    for seed in range(20):
        assert describe(FOX, Random(seed), 0) in ("a fox", "the fox")
        full = describe(FOX, Random(seed), 1)
        assert "orange fox" in full
        assert "a blue scarf" in full


def test_a_caption_for_a_grid_leaves_out_what_its_panels_do_not_share():
    shot = Shot([FOX], ["holding"], Place("castle", 0, "night"), prop=("kite", None))
    for seed in range(20):
        assert "kite" in caption(shot, Random(seed))
        shared = caption(shot, Random(seed), action=False, place=False)
        assert "fox" in shared
        assert not any(word in shared for word in ("kite", "castle", "night"))


def test_a_character_without_a_skin_tone_is_refused_with_the_choices():
    with pytest.raises(ValueError, match="girl's coat is None; choose one of light, tan, dark"):
        draw(Character("girl"))
