"""Pictures made elsewhere: reading them, finding their cast, and holding them to the look that most agree on."""

import io
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageCms, ImageDraw, ImageFilter

from panelwright.configs.profile import read_setup
from panelwright.errors import Mistake
from panelwright.formats.pictures import list_pictures, read_map, read_picture
from panelwright.tools.bench import Bench, png
from panelwright.tools.models import Models
from panelwright.tools.requests import Shown, Survey
from panelwright.tools.vision.finder import finder, main_subject
from panelwright.tools.vision.locate import match
from panelwright.tools.vision.masks import bounds
from panelwright.tools.vision.survey import survey_pictures
from tests.rendered import CARPET, FIELD, FOX, MINA, ROSA, inspect, scene, sheet, target
from training import world


def halves(mode="RGB", left="red", right="blue", size=(64, 32)):
    image = Image.new(mode, size, left)
    image.paste(right, (size[0] // 2, 0, *size))
    return image


def saved(tmp_path, image, name="p.png", **options):
    image.save(tmp_path / name, **options)
    return tmp_path / name


def test_pictures_are_listed_in_the_order_that_people_number_them(tmp_path):
    names = ["Page1.PNG", "page2.jpg", "PAGE3.heic", "page04.svg", "page10.JPEG"]
    for name in (*names, "Thumbs.db", "._page2.jpg", "notes.txt"):
        (tmp_path / name).touch()
    (tmp_path / "old.png").mkdir()
    assert [path.name for path in list_pictures(tmp_path)] == names
    for folder, cause in (("old.png", "holds no pictures"), ("absent", "No such"), ("notes.txt", "Not a directory")):
        with pytest.raises(Mistake, match=cause):
            list_pictures(tmp_path / folder)


def test_a_panel_keeps_its_size_and_a_reference_shrinks(tmp_path):
    path = saved(tmp_path, halves(size=(3000, 100)))
    assert (read_picture(path, longest=None).size, read_picture(path).width) == ((3000, 100), 2048)


@pytest.mark.parametrize("name", ["p.jpg", "p.png", "p.webp", "p.tiff", "p.heic"])
def test_a_photograph_comes_upright_and_does_not_say_where_it_was_taken(tmp_path, name):
    if name.endswith("heic"):
        pytest.importorskip("pillow_heif").register_heif_opener()
    exif = Image.Exif()
    exif[0x0112], exif[0x010E], exif[0x8825] = 6, "Secret Street", {1: "N", 2: (51.0, 30.0, 0.0)}
    picture = read_picture(saved(tmp_path, halves(), name, exif=exif.tobytes()))
    assert picture.size == (32, 64)
    assert np.allclose(picture.getpixel((16, 8)), (255, 0, 0), atol=8)
    assert not picture.info
    assert b"Secret" not in png(picture)


@pytest.mark.parametrize(
    ("image", "name", "options", "left"),
    [
        (halves("CMYK", (0, 255, 255, 0), (255, 0, 0, 0)), "p.jpg", {}, (255, 0, 0)),
        (halves("L", 90, 200), "p.png", {}, (90, 90, 90)),
        (Image.fromarray(np.asarray(halves("L", 90, 200), np.uint16) * 257), "p.png", {}, (90, 90, 90)),
        (halves().quantize(), "p.gif", {}, (255, 0, 0)),
        (halves(), "p.png", {"transparency": (255, 0, 0)}, (255, 255, 255)),
        (halves("RGBA", (0, 0, 0, 0)), "p.png", {}, (255, 255, 255)),
        (halves("LA", (0, 128), (0, 255)), "p.png", {}, (127, 127, 127)),
        (halves(), "p.png", {"icc_profile": b"damaged"}, (255, 0, 0)),
    ],
)
def test_every_way_of_storing_colour_gives_what_a_viewer_shows(tmp_path, image, name, options, left):
    assert np.allclose(read_picture(saved(tmp_path, image, name, **options)).getpixel((8, 8)), left, atol=3)


def test_an_embedded_colour_profile_is_obeyed(tmp_path):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"....").replace(b"gXYZ", b"rXYZ").replace(b"....", b"gXYZ")
    assert np.allclose(
        read_picture(saved(tmp_path, halves(), icc_profile=swapped)).getpixel((8, 8)), (0, 255, 0), atol=3
    )


def encoded(image, kind):
    image.save(buffer := io.BytesIO(), kind)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (lambda: b"", "empty"),
        (lambda: b"<html>Not found</html>", "not a kind that can be read"),
        (lambda: encoded(Image.effect_noise((99, 99), 50), "JPEG")[:2000], "cut short"),
        (lambda: encoded(Image.effect_noise((99, 99), 50), "PNG")[:2000], "cut short"),
        (lambda: encoded(Image.new("1", (8000, 8000)), "PNG"), "50 million pixels"),
        (lambda: encoded(halves(size=(8, 8)), "PNG"), "tiny"),
        (lambda: encoded(Image.new("RGB", (64, 64), "teal"), "JPEG"), "all one colour"),
        (lambda: encoded(Image.new("RGBA", (64, 64)), "PNG"), "all one colour"),
    ],
)
def test_a_bad_picture_is_refused_with_its_name_and_the_cause(tmp_path, data, cause):
    (tmp_path / "bad.png").write_bytes(data())
    with pytest.raises(Mistake, match=rf"bad\.png.*{cause}"):
        read_picture(tmp_path / "bad.png")


@pytest.mark.parametrize(
    "image",
    [
        halves("RGB", "white", "black"),
        halves("1", 1, 0),
        halves("RGBA", "white", "black"),
        halves("RGBA", "black", (255, 255, 255, 0)),
        halves("RGBA", (255, 0, 0, 100), (0, 0, 0, 0)),
        Image.fromarray(np.asarray(halves("L", 200, 0), np.uint16) * 20),
    ],
)
def test_a_mask_marks_the_same_part_however_it_was_saved(tmp_path, image):
    mask = read_map(saved(tmp_path, image))
    assert (mask.mode, mask.getpixel((8, 8)), mask.getpixel((56, 8))) == ("L", 255, 0)


def test_a_deep_depth_map_keeps_its_shades_and_an_empty_mask_is_refused(tmp_path):
    ramp = Image.fromarray(np.tile(np.arange(256, dtype=np.uint16) * 257, (16, 1)))
    assert np.asarray(read_map(saved(tmp_path, ramp)))[0].tolist() == list(range(256))
    with pytest.raises(Mistake, match="marks nothing"):
        read_map(saved(tmp_path, Image.new("L", (32, 32))))


def iou(one, other):
    return (one & other).sum() / (one | other).sum()


def share(picture, colour):
    return (np.abs(np.asarray(picture, int) - world.COLOURS[colour]).max(2) < 12).mean()


def test_a_large_panel_of_the_pocket_world_needs_no_other_model():
    absent = dict.fromkeys(("outliner", "viewer", "features"), "package:absent")
    bench = Bench(read_setup("pocket").changed({"vision": absent}).profile(), Models())
    picture, truth = scene(MINA, FOX)
    cast = [target("fox", "fox", sheet=sheet(bench, FOX)), target("mina", "girl", sheet=sheet(bench, MINA))]
    located, _ = match(bench, picture.resize((1536, 1536)), cast)
    assert min(iou(one.mask[3::6, 3::6], mask) for one, mask in zip(located, truth[::-1], strict=True)) > 0.85


def test_two_girls_are_told_apart_by_their_sheets(bench):
    cast = [target("mina", "girl", sheet=sheet(bench, MINA)), target("rosa", "girl", sheet=sheet(bench, ROSA))]
    for shown in ((MINA, ROSA), (ROSA, MINA)):
        picture, truth = scene(*shown)
        assert iou(match(bench, picture, cast)[0][0].mask, truth[shown.index(MINA)]) > 0.85
    assert [bool(one) for one in match(bench, scene(ROSA)[0], cast)[0]] == [False, True]


@pytest.mark.parametrize(("other", "boxed"), [(ROSA, True), (ROSA, False), (FOX, False)])
def test_figures_that_touch_each_get_their_own_mask(bench, other, boxed):
    picture, truth = scene(MINA, other, spots=(92, 158))
    assert len(finder(bench).find(picture, [])) == 1
    cast = [
        target(f"c{n}", who.kind, sheet=sheet(bench, who), box=bounds(mask) if boxed else None, foreign=not boxed)
        for n, (who, mask) in enumerate(zip((MINA, other), truth, strict=True))
    ]
    assert min(iou(one.mask, mask) for one, mask in zip(match(bench, picture, cast)[0], truth, strict=True)) > 0.8


def test_the_sheet_has_the_look_of_the_majority_and_the_odd_panels_are_found_out(bench):
    odd, cast = (0, 3), (target("fox", "fox"), target("mina", "girl"))
    drawn = [scene(replace(MINA, top="green") if n in odd else MINA, FOX, seed=n) for n in range(5)]
    panels = [Shown(picture=bench.keep_picture(picture), cast=cast, scene="room") for picture, _ in drawn]
    panels.append(
        Shown(picture=bench.keep_picture(scene(place=FIELD)[0]), cast=(*cast, target("zed", "owl")), scene="room")
    )
    surveyed = survey_pictures(bench, Survey(panels=tuple(panels)))
    assert set(surveyed.sheets) == {"mina", "fox", "room"}
    assert surveyed.notes == (
        "Fox was not found in picture 6.",
        "Mina was not found in picture 6.",
        "Zed was not found in any picture.",
    )
    mina, plate = (bench.picture(surveyed.sheets[one]) for one in ("mina", "room"))
    assert share(mina, "green") == 0 < share(mina, "red")
    figure = bounds(main_subject(bench, mina, "girl"))
    assert (figure.top, figure.bottom) == pytest.approx((0.18, 0.82), abs=0.02)
    assert np.abs(np.asarray(plate, int) - scene()[0]).mean() < 2
    for n, ((picture, truth), boxes) in enumerate(zip(drawn, surveyed.boxes, strict=False)):
        assert boxes["mina"].overlap(bounds(truth[0])) > 0.85
        placed = tuple(one.but(sheet=surveyed.sheets[one.id], box=boxes[one.id]) for one in cast)
        faults = inspect(bench, picture.resize((1200, 1200)), placed, plate).faults
        assert {fault.subject for fault in faults} == ({"mina"} if n in odd else set())


def test_another_angle_on_a_place_is_no_fault_but_another_place_is(bench):
    cast = (target("mina", "girl", sheet=sheet(bench, MINA)),)
    turned, moved = (inspect(bench, scene(MINA, place=place)[0], cast, scene()[0]) for place in (CARPET, FIELD))
    assert not turned.faults
    assert "another angle" in turned.dismissed[-1]
    assert [fault.kind for fault in moved.faults] == ["scene"]


def test_figures_in_a_pencil_sketch_are_not_called_missing(bench):
    picture, truth = scene(MINA, FOX, spots=(92, 162), style="sketch")
    cast = tuple(
        target(who.kind, who.kind, sheet=sheet(bench, who, "sketch"), box=bounds(mask), foreign=False)
        for who, mask in zip((MINA, FOX), truth, strict=True)
    )
    assert "missing" not in {fault.kind for fault in inspect(bench, picture, cast, scene(style="sketch")[0]).faults}


def grainy(picture):
    """As if painted on rough canvas, which the pocket segmenter has never seen."""
    grain = Image.fromarray(np.random.default_rng(0).integers(0, 256, (128, 128, 3), np.uint8)).resize((384, 384))
    return Image.blend(picture.resize((384, 384)).filter(ImageFilter.GaussianBlur(1.5)), grain, 0.3)


def test_in_a_picture_of_another_world_sheets_and_boxes_find_the_cast(bench):
    picture, truth = scene(FOX, MINA)
    picture, truth = grainy(picture), [np.asarray(Image.fromarray(mask).resize((384, 384))) for mask in truth]
    assert not finder(bench).knows(picture)
    by_sheet = [target("fox", "vixen", sheet=sheet(bench, FOX)), target("mina", "lass", sheet=sheet(bench, MINA))]
    by_box = [one.but(box=bounds(mask)) for one, mask in zip(by_sheet, truth, strict=True)]
    for cast in (by_sheet, by_box):
        assert min(iou(one.mask, mask) for one, mask in zip(match(bench, picture, cast)[0], truth, strict=True)) > 0.7


def test_the_subject_of_a_reference_is_cut_out_of_a_scene_or_off_its_paper(bench):
    picture, [truth] = scene(FOX, spots=[128])
    assert iou(main_subject(bench, grainy(picture), "fox"), np.asarray(Image.fromarray(truth).resize((384, 384)))) > 0.7
    paper, truth = Image.new("RGB", (600, 400), "ivory"), Image.new("1", (600, 400))
    corners = [(200, 330), (230, 90), (300, 160), (370, 90), (400, 330)]
    ImageDraw.Draw(paper).polygon(corners, outline="black", width=3)
    ImageDraw.Draw(truth).polygon(corners, fill=1)
    assert iou(main_subject(bench, paper, "cat"), np.asarray(truth)) > 0.9
