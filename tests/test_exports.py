"""Each export is opened again by a program other than the one that wrote it."""

import csv
import io
import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import av
import lxml.html
import numpy as np
import opentimelineio as otio
import pptx
import pypdfium2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from benchmarks.exports import BOXES, book
from panelwright import Mistake, Project
from panelwright.cli import main
from panelwright.formats.cells import as_text, from_text
from panelwright.formats.exports import FORMATS
from panelwright.formats.exports.job import Job
from panelwright.formats.exports.settings import Settings
from panelwright.formats.layout import fonts
from panelwright.formats.layout.model import Picture, Shape, Text
from panelwright.formats.readers import read_source
from panelwright.memory.records import Entry

MARKUP = '=1+1 <b>&amp; #read("x") $y$ {\\an8} \\'
TEXTS = [
    "The wood was dark.\nMINA: Did you hear that?\nBOLT (whispering): Only my gears.",
    '"Run!" cried Mina.',
    MARKUP,
]
LONG = " ".join(f"word{n}" for n in range(240))
CHINESE, JAPANESE, ARABIC = (
    "小狐狸找到了一盏灯笼。" * 6,
    "きつねはランタンをみつけました。",
    "وجد الثعلب فانوسا في الغابة",
)
EPUBCHECK = Path("/usr/share/java/epubcheck.jar")


def made(folder, texts, size=(96, 96), **more):
    return Project(book(folder / "story", texts, size, **more).folder)


@pytest.fixture(scope="module")
def story(tmp_path_factory):
    return made(tmp_path_factory.mktemp("story"), TEXTS, title="Tom & <Jerry>")


def exported(project, path, **options):
    project.export(path, **options)
    return path


def words(page):
    return " ".join(page.get_textpage().get_text_range().split())


def assert_inside_the_trim(page):
    left, bottom, right, top = page.get_trimbox()
    text = page.get_textpage()
    for box in (text.get_rect(number) for number in range(text.count_rects())):
        assert left + 9 < box[0] < box[2] < right - 9
        assert bottom + 9 < box[1] < box[3] < top - 9


def test_a_book_has_a_cover_a_trim_a_bleed_and_pictures_at_300_dpi(story, tmp_path):
    [note] = story.export(tmp_path / "b.pdf", trim="6x9in", bleed="0.25in", author="A. Writer")
    cover, *pages = pypdfium2.PdfDocument(tmp_path / "b.pdf")
    assert words(cover) == "Tom & <Jerry> A. Writer"
    assert [words(page) for page in pages] == [f"{' '.join(text.split())} {n}" for n, text in enumerate(TEXTS, 1)]
    assert (cover.get_trimbox(), cover.get_size()) == ((18, 18, 450, 666), (468, 684))
    [picture] = pages[0].get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE])
    assert (picture.get_bounds()[::2], picture.get_px_size()) == ((0, 468), (1950, 1950))
    assert "short of 300 dpi at this size, down to 15 dpi" in note
    for page, panel in zip(pages, story.story.panels, strict=True):
        shown = page.render().to_pil().crop((0, 0, 468, 468)).resize((96, 96))
        assert np.abs(np.asarray(shown, int) - np.asarray(Image.open(story.folder / panel.image))).mean() < 5


def test_pictures_that_are_sharp_enough_draw_no_warning(tmp_path):
    assert made(tmp_path, ["Hello."], (640, 640)).export(tmp_path / "f.pdf", layout="film") == []


@pytest.mark.parametrize(("paper", "size"), [("A4", (595, 842)), ("letter", (612, 792))])
def test_a_film_storyboard_gives_scene_shot_camera_action_and_dialogue(paper, size, story, tmp_path):
    [page] = pypdfium2.PdfDocument(exported(story, tmp_path / "f.pdf", layout="film", paper=paper))
    assert tuple(map(round, page.get_size())) == size
    for part in (
        "Scene 1 A wood",
        "SHOT 3",
        "MEDIUM, EYE LEVEL The wood was dark.",
        "BOLT (whispering) Only my gears.",
    ):
        assert part in words(page)


@pytest.mark.parametrize("layout", ["book", "film", "comic"])
def test_no_text_is_clipped_however_long(layout, tmp_path):
    texts = [LONG, "W" * 900, "a\n" * 150, f"MINA: {LONG}"]
    project = made(tmp_path, texts, (48, 144), title="Long " * 60)
    pages = list(pypdfium2.PdfDocument(exported(project, tmp_path / "b.pdf", layout=layout, trim="5x7in")))
    everything = "".join(words(page).replace(" ", "") for page in pages)
    assert everything.count(LONG.replace(" ", "")) == 2
    assert "W" * 900 in everything
    assert "a" * 150 in everything
    for page in pages:
        assert_inside_the_trim(page)


@pytest.mark.skipif(
    bool(fonts.uncovered(CHINESE + ARABIC, fonts.installed())), reason="this machine has no Chinese or no Arabic font"
)
def test_chinese_japanese_and_arabic_are_drawn_and_can_be_selected(tmp_path):
    project = made(tmp_path, [CHINESE, JAPANESE, ARABIC])
    _, chinese, japanese, arabic = pypdfium2.PdfDocument(exported(project, tmp_path / "b.pdf", trim="5x7in"))
    assert (words(chinese).replace(" ", ""), words(japanese)) == (f"{CHINESE}1", f"{JAPANESE} 2")
    assert " 。" not in words(chinese), "a line may not open with a full stop"
    assert_inside_the_trim(chinese)
    text = arabic.get_textpage()
    lefts = {text.get_text_range(n, 1): text.get_charbox(n)[0] for n in range(text.count_chars())}
    assert set(ARABIC) <= set(lefts)
    assert lefts["ج"] > lefts["ث"] > lefts["س"] > lefts["غ"], "the words run from right to left"


@pytest.mark.parametrize(("text", "font"), [(JAPANESE, "Noto Sans CJK"), (ARABIC, "Noto Naskh Arabic")])
def test_a_missing_font_is_named_but_fails_no_run(text, font, tmp_path, monkeypatch):
    monkeypatch.setattr(fonts, "installed", list)
    project = made(tmp_path, [text])
    with pytest.raises(Mistake, match=f"Install {font}"):
        project.export(tmp_path / "b.pdf")
    assert font in project.export(tmp_path / "sheet.png")[0]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["sheet.png", "story"]


def test_the_users_own_font_is_used(story, tmp_path):
    data = exported(story, tmp_path / "f.pdf", layout="film", font=fonts.SHIPPED["display"].path).read_bytes()
    assert b"Fredoka" in data
    assert b"SourceSerif" not in data


@settings(derandomize=True, max_examples=20, deadline=None, database=None)
@given(
    st.lists(st.tuples(st.sampled_from(["", "MINA: ", "BOLT: "]), st.integers(1, 25)), min_size=1, max_size=4),
    st.floats(0, 0.6),
    st.floats(0, 0.6),
)
def test_lettering_covers_no_figure_and_no_other_lettering(story, lines, left, top):
    job = Job(story.store, Settings(layout="comic"))
    box = BOXES["mina"].but(left=left, top=top, right=left + 0.4, bottom=top + 0.4)
    panel = job.story.panels[0].but(text="\n".join(who + "so it goes " * count for who, count in lines))
    job.story = job.story.but(panels=(panel.with_appearance(panel.appearance("mina").but(box=box)),))
    document = job.lay_out()
    picture, _, *lettering, _ = document.pages[1].items
    figures = [picture.rect.part(box), picture.rect.part(BOXES["bolt"])]
    shapes = [item for item in lettering if isinstance(item, Shape)]
    assert isinstance(picture, Picture)
    assert sum(item.words.count("goes") for item in lettering if isinstance(item, Text)) == sum(n for _, n in lines)
    for shape in shapes:
        assert not any(shape.rect.meets(other) for other in figures + [one.rect for one in shapes if one is not shape])
        assert not any(
            f.x < x < f.right and f.y < y < f.bottom for f in figures for x, y in shape.outline and shape.points
        )
        assert 0 < shape.rect.y < shape.rect.bottom < document.height


def test_a_comic_puts_speech_in_bubbles_and_leaves_every_figure_whole(story, tmp_path):
    [_, page] = pypdfium2.PdfDocument(exported(story, tmp_path / "c.pdf", layout="comic"))
    assert words(page).startswith("The wood was dark. Did you hear that? Only my gears. Run! =1+1")
    with zipfile.ZipFile(exported(story, tmp_path / "c.cbz")) as comic:
        assert comic.namelist() == ["000.jpg", "001.jpg", "ComicInfo.xml"]
        assert ElementTree.fromstring(comic.read("ComicInfo.xml")).findtext("Title") == "Tom & <Jerry>"
        image = Image.open(io.BytesIO(comic.read("001.jpg")))
    document = Job(story.store, Settings(layout="comic")).lay_out()
    scale = image.height / document.height
    for figure in (picture.rect.part(box).inset(8) for picture in document.pictures[1:] for box in BOXES.values()):
        shown = image.crop([round(scale * side) for side in (figure.x, figure.y, figure.right, figure.bottom)])
        assert np.abs(np.asarray(shown, int) - (255, 0, 255)).max() < 60


@pytest.mark.skipif(not (EPUBCHECK.exists() and shutil.which("java")), reason="epubcheck is not installed")
def test_an_epub_passes_epubcheck(story, tmp_path):
    path = exported(story, tmp_path / "b.epub", layout="comic", author="A & B")
    command = ["java", "-XX:TieredStopAtLevel=1", "-jar", EPUBCHECK, "--failonwarnings", path]
    checked = subprocess.run(command, capture_output=True, text=True)
    assert checked.returncode == 0, checked.stderr
    assert b"pre-paginated" in zipfile.ZipFile(path).read("book/package.opf")


def test_a_web_page_is_one_file_in_which_text_stays_text(story, tmp_path):
    page = lxml.html.fromstring(exported(story, tmp_path / "b.html").read_text("utf-8"))
    assert MARKUP in [paragraph.text_content() for paragraph in page.iter("p")]
    assert [link[:11] for *_, link, _ in page.iterlinks() if not link.startswith("data:font")] == ["data:image/"] * 4
    assert [image.get("alt") for image in page.iter("img")] == ["Mina and Bolt walking."] * 4


def test_slides_have_a_picture_and_editable_words_each(story, tmp_path):
    title, *slides = pptx.Presentation(exported(story, tmp_path / "s.pptx")).slides
    assert title.shapes.title.text == "Tom & <Jerry>"
    assert [slide.shapes[-1].text_frame.text for slide in slides] == TEXTS
    assert len({shape.image.sha1 for slide in slides for shape in slide.shapes if hasattr(shape, "image")}) == 3


def test_the_video_its_subtitles_and_the_timeline_keep_one_time(tmp_path):
    project = made(tmp_path, ["Hi.", "This one has many more words, and so it is held longer. <i>"])
    clips = list(otio.adapters.read_from_file(str(exported(project, tmp_path / "a.otio"))).find_clips())
    seconds = [clip.duration().to_seconds() for clip in clips]
    assert seconds == pytest.approx([2.5, 4.42], abs=0.03)
    assert clips[1].media_reference.target_url == (project.folder / project.story.panels[1].image).as_uri()
    assert (
        len([name for name in zipfile.ZipFile(exported(project, tmp_path / "a.otioz")).namelist() if ".png" in name])
        == 2
    )
    assert "2\n00:00:02,500 --> 00:00:06,876\nThis one" in exported(project, tmp_path / "a.srt").read_text("utf-8")
    with av.open(exported(project, tmp_path / "a.mp4")) as movie:
        assert (movie.streams.video[0].frames, movie.streams.video[0].codec.name) == (round(24 * sum(seconds)), "h264")
        said = [(float(p.pts * p.time_base), bytes(p)[2:].decode()) for p in movie.demux(subtitles=0) if p.size > 2]
        assert said == [(0, "Hi."), (2.5, project.story.panels[1].text)]
    with av.open(tmp_path / "a.mp4") as movie:
        assert next(movie.decode(video=0)).to_ndarray(format="gray")[-90:].max() > 200, (
            "the words are in the picture too"
        )


def test_a_shot_list_holds_no_formula_and_reads_back(story, tmp_path):
    path = exported(story, tmp_path / "shots.csv")
    rows = list(csv.DictReader(io.StringIO(path.read_text("utf-8-sig"))))
    assert (rows[2]["Action"], rows[0]["Characters"]) == (f"'{MARKUP}", "Mina, Bolt")
    assert [panel.text for panel in read_source(path).panels] == TEXTS


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.text("=+-@';\t\n \"a", max_size=8))
def test_no_cell_opens_a_formula_whatever_the_separator(text):
    cell = as_text(text)
    assert from_text(cell) == text
    assert not any(part.lstrip(' "').startswith(tuple("=+-@")) for line in cell.split("\n") for part in line.split(";"))


def test_vistorybench_finds_the_shots_where_it_looks_and_the_story_reads_back(story, tmp_path):
    zipfile.ZipFile(exported(story, tmp_path / "v.zip", layout="vistorybench", story_id=7)).extractall(tmp_path)
    [folder] = tmp_path.glob("outputs/panelwright/pocket/en/????????_??????/07/shots")
    assert sorted(path.name for path in folder.iterdir()) == ["shot_01.png", "shot_02.png", "shot_03.png"]
    told = json.loads((tmp_path / "dataset/ViStory/07/story.json").read_text("utf-8"))
    assert told["Characters"]["Bolt"]["tag"] == "non_human"
    plan = read_source(tmp_path / "dataset/ViStory/07")
    assert ([panel.text for panel in plan.panels], list(plan.references), plan.story_id) == (TEXTS, ["Mina", "Bolt"], 7)


def test_an_undrawn_panel_is_left_blank_and_said_to_be(tmp_path):
    project = made(tmp_path, ["One.", "Two."])
    blank = project.story.with_panels(project.story.panels[1].blank())
    project.store.commit(blank, Entry(agent="user", kind="decision", text=""))
    for suffix in FORMATS.keys() - {".mp4", ".zip"}:
        assert "Not yet drawn, and so left blank: panel 2." in project.export(tmp_path / f"b{suffix}", trim="4x5in")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["b.docx"], "one of .pdf, .epub"),
        (["b.cbz", "--layout", "film"], "Choose comic"),
        (["b.pdf", "--trim", "8x10"], "with a unit, such as 8x10in"),
        (["b.pdf", "--bleed", "9in"], "0 to 1 inches"),
        (["b.pdf", "--paper", "a0"], "'a4' or 'letter'"),
        (["b.pdf", "--font", "Nonesuch"], '"Nonesuch" is neither'),
        (["b.mp4"], "pip install '.[video]'"),
    ],
)
def test_a_mistaken_export_gets_one_line_and_writes_nothing(arguments, cause, story, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "av", None)
    monkeypatch.delitem(sys.modules, "panelwright.formats.exports.video", raising=False)
    assert main(["export", str(story.folder), *arguments]) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert cause in line
    assert not list(tmp_path.iterdir())
