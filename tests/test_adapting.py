"""From the user's file to staged panels, and from a revised file to the same project."""

from pathlib import Path

import pytest
from PIL import Image

from panelwright import Mistake, Project, changes
from panelwright.cli import main
from panelwright.formats.shots import shots
from tests.scripted import scripted_server

STORIES = Path(__file__).parent / "stories"
SCRIPT = (STORIES / "lantern.fountain").read_text("utf-8")


@pytest.fixture
def server():
    with scripted_server() as server:
        yield server


@pytest.fixture
def staged(tmp_path, tiny_profiles, models, server):
    def stage(idea=None, review=True, **options):
        project = Project.create(
            tmp_path / "p",
            idea,
            profile=tiny_profiles["sd15"],
            review=review,
            models=models,
            **server.options,
            **options,
        )
        project.run()
        return project

    return stage


def written(folder, name, text):
    (folder / name).write_text(text, "utf-8")
    return folder / name


def test_prose_gets_a_cast_scenes_and_light_and_keeps_its_words(staged):
    board = staged(plan=STORIES / "lantern.md").storyboard()
    assert [(who["name"], who["description"]) for who in board["characters"]] == [
        ("Mina", "a girl with pigtails"),
        ("Bolt", "an old robot"),
    ]
    assert [scene["description"] for scene in board["scenes"]] == ["cottage", "dark forest", "beach"]
    assert board["panels"][0]["characters"] == ["mina", "bolt"]
    assert board["panels"][1]["text"] == 'One night they walked into the dark forest. "Look!" said Mina.'


def test_no_question_grows_with_the_length_of_the_story(staged, server, tmp_path):
    chapter = (
        "Then Otto said nothing for a while, and the rain went on. Otto walked to the park with a heavy heart. " * 16
    )
    project = staged(plan=written(tmp_path, "long.txt", "\n\n".join([chapter] * 12)), panels=12)
    assert sum(len(panel.text) for panel in project.story.panels) > 19_000
    assert max(map(len, server.prompts)) < 2_100


def test_a_screenplay_is_staged_by_its_headings_and_camera_directions(staged):
    story = staged(plan=STORIES / "lantern.fountain").story
    assert [(who.name, who.category) for who in story.characters] == [("Mina", "girl"), ("Bolt", "robot")]
    assert [(p.scene, p.light, story.cast_of(p)) for p in story.panels] == [
        ("scene", "night", ["mina"]),
        ("scene", "night", ["bolt"]),
        ("scene-2", "day", ["mina", "bolt"]),
    ]
    assert (story.panels[1].shot, story.brief.story_style) == ("close-up", "film")


def test_a_shot_list_says_who_is_seen_and_a_picture_of_someone_is_not_their_room(staged, tmp_path):
    Image.radial_gradient("L").save(tmp_path / "zoe.png")
    saved = (STORIES / "lantern.csv").read_text("utf-8").replace("kitchen", "Zoé's room at home")
    story = staged(plan=written(tmp_path, "shots.csv", saved), references={"Zoé": tmp_path / "zoe.png"}).story
    assert [(p.shot, story.cast_of(p)) for p in story.panels] == [
        ("close-up", ["zoe"]),
        ("wide", ["zoe", "bolt"]),
        ("medium", ["bolt"]),
    ]
    assert [sheet.id for sheet in story.sheets.values() if sheet.supplied] == ["zoe"]


def test_a_french_idea_gets_french_captions_and_english_prompts(staged):
    story = staged("Un renard trouve une lanterne dans la forêt", panels=1).story
    assert (story.brief.language, story.title) == ("fr", "La lanterne")
    assert (story.panels[0].text, story.panels[0].picture) == ("Le renard court.", "Fen runs.")


def test_french_prose_keeps_its_words_and_is_drawn_from_english(staged, tmp_path):
    pages = ["Zoé, une fille aux cheveux longs, court dans la forêt.", "Le soir, Zoé dort sur la plage."]
    story = staged(plan=written(tmp_path, "conte.txt", "\n\n".join(pages))).story
    assert [(p.text, p.location, p.light) for p in story.panels] == [
        (pages[0], "forest", "day"),
        (pages[1], "beach", "night"),
    ]
    assert "girl with long" in story.sheets["zoe"].wording.text


def numbers(project):
    return [(shot.scene, shot.number, shot.panel.id) for shot in shots(project.story)]


def test_a_revised_script_keeps_unchanged_shots_their_pictures_and_their_numbers(staged, tmp_path, capsys):
    project = staged(plan=STORIES / "lantern.fountain", review=False)
    before = project.story
    revised = SCRIPT.replace("Wait for me!", "Slow down!").replace(
        "EXT. BEACH", "INT. HALL - NIGHT\n\nMina waves.\n\nEXT. BEACH"
    )
    assert main(["revise", str(project.folder), str(written(tmp_path, "blue.fountain", revised))]) == 0
    assert "Unchanged: 2 of 4 panels. New: panel 3. New words only: panel 4." in capsys.readouterr().out
    assert numbers(project) == [("1", "1", "p1"), ("1", "2", "p2"), ("1A", "2A", "p4"), ("7", "3", "p3")]
    assert [project.story.panel(panel.id).image for panel in before.panels] == [panel.image for panel in before.panels]
    assert project.story.panels[2].image
    assert (project.status, project.story.panels[3].text[-10:]) == ("done", "Slow down!")
    project.undo()
    assert project.story == before


def test_a_revision_follows_moved_rewritten_and_dropped_shots_and_spares_the_users_own(staged, tmp_path):
    lines = ["Mina, a girl, sits.", "Mina waves at the sea.", "Mina jumps.", "Mina sleeps."]

    def script(*actions):
        return written(tmp_path, "play.fountain", "\n\n".join(["EXT. BEACH - DAY", *actions]))

    project = staged(plan=script(*lines))
    project.edit(
        changes.Insert(after=1, text="Mina runs."), changes.Caption(panel=1, text="Mine."), changes.Lock(panels=(3,))
    )
    with pytest.raises(Mistake, match="changes or drops panel 4, which a lock is on"):
        project.revise(script(*lines[:2]))
    assert "Unchanged: 5 of 5" in project.revise(script(*lines))
    project.revise(script(lines[2], lines[0], "Mina waves at the sky."))
    assert [(shot.number, shot.text) for shot in shots(project.story)] == [
        ("3", "Mina jumps."),
        ("1", "Mine."),
        ("1A", "Mina runs."),
        ("2", "Mina waves at the sky."),
    ]
