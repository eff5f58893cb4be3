"""What training draws beyond the core repertoire, and that the core one stays as it was."""

import zlib
from dataclasses import replace
from random import Random

import numpy as np
import pytest
from scipy import ndimage

from panelwright.tools.language.vocabulary import vocabulary
from training import world
from training.adapter import TRAITS, random_pair
from training.collage import EVERY_STYLE, KINDS, collage
from training.formats import PANEL_SIZES
from training.traits import trait_numbers, traits_of
from training.world import CORE, PART, WHOLE, Character, Place, Shot, caption, describe, render
from training.world.acts import ACTS, VEHICLES
from training.world.cast import MOUNTS, PETS
from training.world.casting import random_for, with_pets
from training.world.labels import BEFORE, prop_slot
from training.world.pages import random_script
from training.world.places import INDOORS, OUTDOORS
from training.world.roles import ROLES
from training.world.shots import TURNED_POSES, random_act_shot

pytestmark = pytest.mark.usefixtures("stand_in_sprites")

PLAIN = Place("plain", 0, "day")
GIRL = Character("girl", "tan", "black", "long", "dress", "red", stature=0.85)
MAN = Character("man", "dark", "black", "short", "shirt", "green")


def draw(shot):
    return render(shot, Random(0))


def acted(name, *cast):
    return random_act_shot(Random(1), name, list(cast), PLAIN, "flat")


def slot(panel, number):
    return panel.labels // 16 == number


def height(mask):
    return np.ptp(mask.nonzero()[0])


def touch(one, other):
    return (ndimage.binary_dilation(one) & other).any()


def test_the_core_repertoire_gives_what_the_published_figures_were_measured_on():
    """If this fails, a seed names another sample, and every benchmark has changed. It hashes no pixels, since those
    may differ between versions of Pillow."""
    told = []
    for seed in range(120):
        rng = Random(seed)
        cast = [world.random_character(rng) for _ in range(seed % 4)]
        shot = world.random_shot(rng, cast, world.random_place(rng), "flat")
        render(shot, rng)
        looks = [(describe(who, rng, 0.5), traits_of(who, "standing")) for who in cast]
        told.append((looks, shot.poses, shot.place, shot.mood, shot.prop, shot.framing, rng.random()))
    assert zlib.crc32(repr(told).encode()) == 4191522600


def test_the_whole_world_can_be_drawn_and_told_in_every_shape():
    scripts = [random_script(Random(seed), 1, WHOLE) for seed in range(2000)]
    shots = {}  # one that shows each thing
    for script in scripts:
        [shot] = script.shots
        assert script.caption(Random(0))
        looks = [word for who in shot.cast for word in (who.kind, who.role, who.hat, (who.pet, shot.poses[0]))]
        shots |= dict.fromkeys([shot.act, shot.place.kind, shot.view, len(shot.cast), *looks], shot)
    assert shots.keys() >= {*ACTS, *ROLES, *WHOLE.places, "baby", "hijab", "turban", "side", "back", 4}
    for index, shot in enumerate(shots.values()):
        size = PANEL_SIZES[index % len(PANEL_SIZES)]
        panel = render(replace(shot, style="flat"), Random(index), size)
        assert panel.picture.shape[1::-1] == panel.labels.shape[::-1] == panel.depth.shape[::-1] == size
        assert all(slot(panel, number + 1).sum() > 100 for number in range(len(shot.cast))), shot


@pytest.mark.parametrize("name", ["holding hands", "hugging", "helping", "carrying", "riding"])
def test_two_who_touch_do_touch_and_the_one_in_front_is_nearer(name):
    rng = Random(0)
    for _ in range(4):
        panel = draw(acted(name, *(random_for(rng, spot.need, WHOLE) for spot in ACTS[name].spots)))
        front, back = (slot(panel, number) for number in ((2, 1) if ACTS[name].spots[0].behind else (1, 2)))
        assert touch(front, back)
        assert panel.depth[front & (panel.labels % 16 != PART["cape"])].min() > panel.depth[back].max()


def test_a_gift_lies_in_the_hands_of_both():
    panel = draw(replace(acted("giving", MAN, GIRL), prop=("gift", None)))
    assert all(touch(panel.labels == 16 * number + PART["skin"], slot(panel, 4)) for number in (1, 2))


def test_the_chaser_is_named_first_and_runs_behind():
    shot = acted("chasing", MAN, GIRL)
    panel = draw(shot)
    assert slot(panel, 1).nonzero()[1].mean() < slot(panel, 2).nonzero()[1].mean()
    for number in (1, 2):  # both face right
        face, hair = ((panel.labels == 16 * number + PART[name]).nonzero()[1].mean() for name in ("face", "hair"))
        assert face > hair
    texts = [caption(shot, Random(seed), detail=1) for seed in range(20)]
    assert all(text.index("green") < text.index(" chasing ") < text.index("red") for text in texts if "chasing" in text)
    assert any("chasing" in text for text in texts)


def test_four_at_a_table_are_labelled_apart_from_it_and_from_their_meal():
    panel = draw(acted("dining", MAN, GIRL, MAN, GIRL))
    assert set(np.unique(panel.labels // 16)) == {0, 1, 2, 3, 4, 5}
    assert set(np.unique(panel.labels[slot(panel, prop_slot(4))] % 16)) == {PART["prop"]}
    assert panel.depth[panel.labels == BEFORE].min() > panel.depth[slot(panel, 4)].max()


def test_a_hamster_beside_a_girl_is_a_pet_unless_it_is_dressed():
    def ratio(hamster):
        panel = draw(Shot(with_pets([GIRL, hamster], WHOLE), ["standing"] * 2, PLAIN))
        return height(slot(panel, 2)) / height(slot(panel, 1))

    hamster = Character("hamster", "orange", stature=0.85)
    assert ratio(hamster) < 0.5 < 0.8 < ratio(replace(hamster, garment="coat", top="blue"))


def test_less_of_a_face_shows_from_the_side_and_none_from_behind():
    shots = [Shot([GIRL], ["standing"], PLAIN, view=view) for view in ("front", "side", "back")]
    front, side, back = ((draw(shot).labels == 16 + PART["face"]).sum() for shot in shots)
    assert front > side > back == 0
    assert "behind" in caption(shots[2], Random(0)) or "back view" in caption(shots[2], Random(0))


def test_a_wheelchair_is_its_users_own_and_is_never_left_unsaid():
    who = replace(MAN, wheelchair=True)
    assert (draw(Shot([who], ["waving"], PLAIN)).labels == 16 + PART["wheelchair"]).sum() > 500
    assert all("in a wheelchair" in describe(who, Random(seed), 0) for seed in range(10))


def test_the_finder_and_the_adapter_have_a_label_for_all_that_they_are_shown():
    rng = Random(0)
    found = {KINDS[kind] for _ in range(25) for kind in np.unique(collage(rng, EVERY_STYLE, WHOLE, (384, 256)).kinds)}
    assert found - {"scenery", *CORE.people, *CORE.animals, *CORE.creatures, *CORE.held, *CORE.large}
    numbers = np.stack([trait_numbers(random_pair(rng)[2], TRAITS) for _ in range(2000)])
    assert set(numbers[:, list(TRAITS).index("hat")]) == set(range(len(TRAITS["hat"])))


@pytest.fixture
def words(bench):
    return vocabulary(bench)


def test_the_products_vocabulary_names_all_of_the_world_and_nothing_else(words):
    assert set(words.kinds) == {*WHOLE.people, *WHOLE.animals, *WHOLE.creatures}
    assert (set(words.held), set(words.standing)) == (set(WHOLE.held), set(WHOLE.large))
    assert (set(words.roles), set(words.pets), set(words.mounts)) == (set(ROLES), set(PETS), set(MOUNTS))
    assert {side: set(poses) for side, poses in words.sides.items()} == TURNED_POSES
    places = OUTDOORS | INDOORS
    assert {kind for kind in WHOLE.places if set(places[kind].words) & set(words.places)} == set(WHOLE.places)
    assert set(words.places) <= {phrase for kind in WHOLE.places for phrase in places[kind].words}


def test_the_product_asks_for_each_act_in_words_that_the_model_learned(words):
    def prompts(act):
        thing = f"a {{paint}}{act.fixture}" if act.fixture in VEHICLES else "{thing}"
        return [
            one.replace("{thing}", thing).replace("{cast}", "{all}").replace("{paint}", "{paint} ") for one in act.words
        ]

    learned = {prompt: name for name, act in ACTS.items() for prompt in prompts(act)}
    assert {learned[act.prompt] for act in words.acts.values()} == set(ACTS)
    for act, drawn in ((act, ACTS[learned[act.prompt]]) for act in words.acts.values()):
        assert (act.using or None, len(act.parts)) == (drawn.fixture, len(drawn.spots))
        assert act.most <= max(drawn.repeats)
        assert set(act.things) <= {"any", *(drawn.thing.names if drawn.thing else ())}
