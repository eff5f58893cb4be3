"""Each form that `--from` takes, as people save it, and the limits that refuse it."""

import csv
import datetime
import io
import json
import zipfile
from pathlib import Path

import openpyxl
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from panelwright import Mistake
from panelwright.formats.readers import read_source
from panelwright.formats.readers.headings import read_heading
from panelwright.tools.language.languages import language_of
from tests.conftest import PLAN

STORIES = Path(__file__).parent / "stories"
SAMPLES = Path(__file__).parents[2] / "shared/samples"
SHOTS = list(csv.reader(io.StringIO((STORIES / "lantern.csv").read_text("utf-8"))))
seeded = settings(derandomize=True, max_examples=60, deadline=None, database=None)


def read(folder, name, text, **options):
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_source(folder / name, **options)


def table(rows, **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(rows)
    return text.getvalue()


def texts(plan):
    return [panel.text for panel in plan.panels]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("sources")


@pytest.mark.parametrize("name", ["lantern.txt", "lantern.md"])
def test_prose_gives_its_title_its_author_and_a_page_for_each_paragraph(name):
    plan = read_source(STORIES / name)
    assert (plan.title, plan.author) == ("The Lantern", "A. Writer")
    assert texts(plan) == [
        "Mina, a girl with pigtails, lived in a cottage with an old robot called Bolt.",
        'One night they walked into the dark forest. "Look!" said Mina.',
        "Bolt held up the lantern, and they ran to the beach.",
    ]


@pytest.mark.parametrize("path", sorted(STORIES.iterdir()), ids=lambda path: path.name)
def test_a_byte_order_mark_crlf_and_trailing_spaces_change_nothing(path, folder):
    saved = "\ufeff\r\n" + path.read_text("utf-8").replace("\n", " \r\n") + "\r\n\r\n"
    assert read(folder, path.name.upper(), saved) == read_source(path)


WORD = st.sampled_from(
    ["Mr.", "Fox", "ran", "home.", "'Oh!'", "said", "she;", "naïve", "1.5", "well--", "狐狸。", "Why?"]
)


@seeded
@given(st.lists(st.lists(WORD, min_size=1, max_size=150), min_size=1, max_size=8), st.integers(0, 6))
def test_every_word_of_prose_is_kept_in_its_order(folder, paragraphs, pages):
    text = "It began. " * 10 + "\n\n".join(map(" ".join, paragraphs))
    plan = read(folder, "story.txt", text, pages=pages + 3 if pages else None)
    assert "".join("".join(texts(plan)).split()) == "".join(text.split())
    assert all(texts(plan))
    assert not pages or len(plan.panels) == pages + 3


def test_verse_keeps_its_lines_and_a_heading_stays_with_its_chapter(folder):
    text = "---\ntitle: Rain\n---\n## One\n\nRain, rain,\nGo away.\n\n## Two\n\nCome again\nAnother day.\n"
    plan = read(folder, "story.md", text)
    assert (plan.title, texts(plan)) == ("Rain", ["One\nRain, rain,\nGo away.", "Two\nCome again\nAnother day."])


def test_pages_turn_between_sentences_and_not_after_mr(folder):
    plan = read(folder, "story.txt", "Fen ran to see Mr. Owl at once. " * 40, pages=7)
    assert {page[-5:] for page in texts(plan)} == {"once."}
    assert max(map(len, texts(plan))) < 1.3 * min(map(len, texts(plan)))


@pytest.mark.skipif(not SAMPLES.exists(), reason="the samples are not at hand")
def test_peter_rabbit_and_the_parsers_own_cases_are_read_whole():
    path = SAMPLES / "peter-rabbit/story.txt"
    assert " ".join(texts(read_source(path, 12))).split() == path.read_text().replace("[Illustration]", "").split()
    assert all(read_source(case).panels for case in (SAMPLES / "fountain").iterdir())


def test_a_screenplay_gives_shots_with_their_places_light_camera_and_lines():
    plan = read_source(STORIES / "lantern.fountain")
    assert (plan.title, [who.name for who in plan.characters]) == ("The Lantern", ["Mina", "Bolt"])
    assert [(p.script.scene, p.script.shot, p.location, p.script.light, p.script.camera) for p in plan.panels] == [
        ("1", "1", "kitchen, mina's house", "night", ""),
        ("1", "2", "kitchen, mina's house", "night", "CLOSE ON BOLT"),
        ("7", "3", "beach", "day", ""),
    ]
    assert texts(plan)[0].endswith("table.\nMINA (whispering): Did you hear that?\nBOLT (O.S.): Only me.")
    assert "Bolt" not in plan.panels[0].picture


@seeded
@given(
    st.lists(
        st.sampled_from(["INT. HALL - DAY", "MINA\nline{}", "BOLT ^\n(aside) line{}\nline{}b", "Act line{}."]),
        max_size=20,
    )
)
def test_no_line_of_a_screenplay_is_lost(folder, parts):
    script = "\n\n".join(["Start.", *(part.replace("{}", str(number)) for number, part in enumerate(parts))])
    plan = read(folder, "play.fountain", script)
    assert [word for word in " ".join(texts(plan)).split() if "line" in word] == [
        w for w in script.split() if "line" in w
    ]
    assert [panel.script.shot for panel in plan.panels] == [str(n + 1) for n in range(len(plan.panels))]


@pytest.mark.parametrize(
    ("heading", "meaning"),
    [
        ("EXT. SCHOOL - LATE AFTERNOON", ("outside school", "day")),
        ("INT./EXT. CAR -- DUSK (1985)", ("car", "sunset")),
        ("INT. NIGHT CLUB - MOMENTS LATER", ("night club", None)),
        ("INT. CUISINE - NUIT", ("cuisine", "night")),
    ],
)
def test_a_heading_gives_a_place_and_a_light(heading, meaning):
    assert read_heading(heading) == meaning


def test_a_shot_list_gives_its_cast_camera_dialogue_and_times():
    plan = read_source(STORIES / "lantern.csv")
    assert [(who.name, who.description) for who in plan.characters] == [
        ("Zoé", "a girl in a red dress"),
        ("Bolt", "a blue robot"),
    ]
    assert texts(plan)[:2] == [
        "Zoé sits, listening.\nZoé: Did you hear that?",
        'Bolt holds a lantern.\nBOLT: Only me, "Zed".',
    ]
    assert [(p.script.camera, p.script.seconds, p.script.light, p.script.cast) for p in plan.panels] == [
        ("CU", 2.5, "night", ("zoe",)),
        ("WS", 4, "night", ("zoe", "bolt")),
        ("MS", 3, "day", ("bolt",)),
    ]


@pytest.mark.parametrize(
    "saved",
    [
        table(SHOTS, delimiter=";").replace("2.5", "2,5"),
        table(SHOTS, delimiter="\t"),
        "sep=;\n" + table(SHOTS, delimiter=";", quoting=csv.QUOTE_ALL),
        table([["Date:", "1 May"], [], [name.upper() for name in SHOTS[0]], SHOTS[1], [""] * 9, *SHOTS[2:]]),
        table([*SHOTS[:2], ["", SHOTS[2][1], "", "", *SHOTS[2][4:]], SHOTS[0], SHOTS[3]]),
        table([row[::-1] for row in SHOTS]).replace("é", "e\u0301"),
        f"```csv\n{table(SHOTS)}```",
    ],
    ids=["semicolons", "tabs", "sep", "above", "merged", "reordered", "fenced"],
)
def test_a_shot_list_as_people_save_it_reads_as_the_clean_one(saved, folder):
    assert read(folder, "shots.csv", saved) == read_source(STORIES / "lantern.csv")


def test_a_list_that_gives_sizes_under_shot_and_no_cast_takes_its_speakers(folder):
    saved = "#,Shot,Description,Caption,Dialogue\n7,Wide,Fen by a lake.,At last!,FEN: Water!\n,Total,,,\n"
    plan = read(folder, "shots.csv", saved)
    [panel] = plan.panels
    assert (panel.script.shot, panel.script.camera, panel.picture) == ("7", "Wide", "Fen by a lake.")
    assert (panel.text, plan.characters[0].name) == ("At last!\nFEN: Water!", "Fen")
    assert plan.notes == ("passed over row 3, which has no words",)


def test_a_workbook_reads_as_its_csv(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Budget", 100])
    sheet = book.create_sheet("Shots")
    for row in (["The Lantern"], [], *([int(cell) if cell.isdigit() else cell for cell in row] for row in SHOTS)):
        sheet.append(row)
    sheet["I6"], sheet["I6"].number_format = datetime.time(0, 3), "h:mm"
    book.save(tmp_path / "shots.xlsx")
    plan = read_source(tmp_path / "shots.xlsx")
    assert (plan.title, plan.panels) == ("The Lantern", read_source(STORIES / "lantern.csv").panels)


@seeded
@given(
    st.lists(st.text('ab ,;"\t|é', min_size=1).map(lambda text: f"x{text}x"), min_size=1, max_size=5),
    st.sampled_from(",;\t"),
)
def test_any_words_in_a_cell_come_back(folder, actions, separator):
    saved = table([["Shot", "Action"], *enumerate(actions)], delimiter=separator)
    assert texts(read(folder, "shots.csv", saved)) == actions


def test_yaml_reads_as_json_does_and_leaves_words_as_words(folder):
    assert read(folder, "plan.yaml", yaml.dump(PLAN)) == read(folder, "plan.json", json.dumps(PLAN))
    plan = read(folder, "plan.yml", "title: 1984\nmainCharacters: []\nstory:\n- text: No\n  imagePrompt: 1.10\n")
    assert (plan.title, plan.panels[0].text, plan.panels[0].picture) == ("1984", "No", "1.10")


def test_vistorybench_gives_either_languages_captions_with_english_prompts(folder):
    shot = {
        "index": 1,
        "Plot Correspondence": {"en": "Fen waits.", "ch": "小狐在等。"},
        "Setting Description": {"en": "A wood", "ch": "树林"},
        "Shot Perspective Design": {"en": "Close-up", "ch": "特写"},
        "Static Shot Description": {"en": "Fen sitting.", "ch": "小狐坐着。"},
        "Characters Appearing": {"en": ["Fen", "Crowd"], "ch": ["小狐"]},
    }
    story = json.dumps({"Characters": {"Fen": {"name_ch": "小狐", "prompt_en": "A red fox"}}, "Shots": [shot]})
    plan = read(folder, "story.json", story, language="zh")
    [panel] = plan.panels
    assert (panel.text, panel.picture, panel.location, panel.script.cast) == (
        "小狐在等。",
        "Fen sitting.",
        "A wood",
        ("fen",),
    )
    assert '"Crowd", who is not in Characters' in plan.notes[0]
    assert texts(read_source(folder)) == ["Fen waits."]


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Sofia visits Barcelona", "en"),
        ("Mina met Bolt.", "en"),
        ("Mina waving. " * 12, "en"),
        ("Un renard trouve une lanterne", "fr"),
        ("Лиса нашла фонарь", "ru"),
        ("きつねがランタンを見つける", "ja"),
        ("小猫", "zh"),
    ],
)
def test_the_language_of_a_short_idea_is_found(text, language):
    assert language_of(text) == language


def swollen_workbook():
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as book:
        book.writestr("xl/sharedStrings.xml", b" " * 20_000_000)
    return data.getvalue()


LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 40}]\n" for n in range(30))
REFUSED = {
    "a.txt": ("Café".encode("cp1252"), "not UTF-8"),
    "b.txt": (" \n", "is empty"),
    "c.txt": ("Far too long. " * 33_000, "the limit is 300000"),
    "d.txt": ("x" * 500_001, "larger than a plan may be"),
    "a.md": ("> " * 100 + "deep", "nested too deeply"),
    "a.docx": ("PK", "plain text or Markdown"),
    "a.zip": ("PK", "panelwright unpack"),
    "a.fountain": ("Go.\n\n" * 201, "more than 200 panels"),
    "b.fountain": ("".join(f"ACTOR {n}\nHi.\n\n" for n in range(25)), "more than 24 characters"),
    "c.fountain": ("Go.\n\n/* unfinished\n" * 20_000, r"line 3: /\* is never closed"),
    "a.csv": ("Name,Age\nMina,8\n", "no column of words"),
    "b.csv": ("Shot,Action\n1,Mina runs, fast\n", 'row 2: "fast" is under no heading'),
    "c.csv": ('Shot,Action\n1,"Mina runs\n2,Bolt too\n', "row 2: a quotation mark is never closed"),
    "d.csv": ("Action,Seconds\nRun.,soon\n", 'row 2: "soon" is no duration'),
    "e.csv": ("Action\n" + "x" * 2001, "panel 1 has 2001 characters"),
    "a.xlsx": ("Shot,Action", "no workbook"),
    "b.xlsx": (swollen_workbook(), "too many cells"),
    "a.yaml": (LAUGHS, "limit is 800 aliases"),
    "b.yaml": ("[" * 5_000, "nested too deeply"),
    "c.yaml": ("Story: !!python/name:os.getcwd", "no use for YAML tags"),
    "d.yaml": ("Story:\n- Text: One\n  Text: Two\n", 'line 3: "Text" is given twice'),
    "a.json": ('{"Story": [{"Text": "One", "Text": "Two"}]}', '"Text" is given twice'),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_file_that_cannot_be_read_rightly_is_refused_with_the_cause(name, folder):
    with pytest.raises(Mistake, match=REFUSED[name][1]):
        read(folder, name, REFUSED[name][0])


@settings(seeded, max_examples=150)
@given(st.sampled_from([*sorted(STORIES.iterdir()), "plan.json", "plan.yaml"]), st.data())
def test_a_mangled_file_is_read_or_refused_but_never_crashes(folder, path, data):
    text = path.read_text("utf-8") if isinstance(path, Path) else (yaml.dump if "yaml" in path else json.dumps)(PLAN)
    for _ in range(data.draw(st.integers(1, 4))):
        at, cut = data.draw(st.integers(0, len(text))), data.draw(st.integers(0, 30))
        text = text[:at] + data.draw(st.text("\n\"'()[]{}#*>:,-@^.! A\x07", max_size=4)) + text[at + cut :]
    try:
        plan = read(folder, Path(path).name, text)
    except Mistake as refusal:
        assert Path(path).name in str(refusal)
    else:
        assert all(panel.text.strip() and panel.picture for panel in plan.panels)
