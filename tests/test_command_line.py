"""The command as a user meets it, in processes of its own where that matters."""

import io
import json
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from panelwright import Project
from panelwright.cli import main
from tests.looking import snapshot

COMMAND = [sys.executable, "-m", "panelwright"]
ROOT = Path(__file__).parents[1]


def start(folder, plan, profile, until):
    process = subprocess.Popen(
        [*COMMAND, "new", "--from", plan, "--profile", profile, "--out", folder],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )
    assert any(until in line for line in process.stdout)
    return process


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([""], "idea is empty"),
        ([], "either an idea or --from"),
        (["A fox", "--panels", "0"], "from 1 to 200"),
        (["A fox", "--panels", "1000000"], "from 1 to 200"),
        (["fox " * 600], "limit is 2000"),
        (["A fox", "--aspect", "wide"], "such as 16:9"),
        (["A fox", "--profile", "sd99"], "sdxl, flux, klein, openai"),
        (["A fox", "--reference", "Fox=nowhere.png"], "nowhere.png"),
        (["A fox", "--profile", "pocket", "--llm-url", "http://127.0.0.1:1/v1"], "needs --llm"),
        (["A fox", "--profile", "pocket", "--llm", "m", "--llm-url", "localhost"], "takes an address"),
        (["A fox", "--pictures", "pages"], "--pictures needs --from"),
        (["A fox", "--profile", "pocket", "--method", "magic"], "concepts.method"),
        (["A fox", "--profile", "klein", "--image-prompt", "Fox=fox.png"], "--image-prompt cannot work"),
        (["A fox", "--profile", "pocket", "--lora", "Fox=nowhere.safetensors"], "nowhere.safetensors"),
        (["A fox", "--cast", "nowhere"], "nowhere holds no project"),
        (["--from", "nowhere.json"], "Cannot read nowhere.json"),
    ],
)
def test_a_mistake_gets_one_line_and_leaves_no_folder(arguments, cause, tmp_path, capsys):
    assert main(["new", *arguments, "--out", str(tmp_path / "p")]) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert cause in line
    assert not (tmp_path / "p").exists()


def test_a_folder_that_holds_a_project_is_left_as_it_is(project, capsys):
    before = snapshot(project.folder)
    assert main(["new", "A fox", "--out", str(project.folder)]) == 2
    assert "already holds a project" in capsys.readouterr().err
    assert snapshot(project.folder) == before


def test_a_model_that_will_not_load_is_named_with_the_alternatives(tmp_path, capsys):
    assert main(["new", "A fox", "--profile", "pocket", "--llm", str(tmp_path), "--out", str(tmp_path / "p")]) == 1
    message = capsys.readouterr().err
    assert f"Cannot load the model {tmp_path}" in message
    assert "--llm-url" in message
    assert Project(tmp_path / "p").storyboard()["status"] == "failed"


def test_help_and_show_load_no_model_library(finished):
    code = (
        f"import sys; from panelwright.cli import main; main(['show', {str(finished.folder)!r}]); print(*sys.modules)"
    )
    words = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "Mina" in words
    assert not {"torch", "transformers", "autogen_core", "openai"} & set(words)


def test_notes_are_taken_a_line_at_a_time_until_one_gets_a_question(plan, tmp_path, monkeypatch):
    assert main(["new", "--from", str(plan), "--profile", "pocket", "--review", "--out", str(tmp_path / "p")]) == 0
    lines = "\ufeffgive Mina a crown\r\n\nmake scene 1 night\ngive Zebedee a cape\ngive Mina a scarf\n"
    monkeypatch.setattr(sys, "stdin", io.StringIO(lines))
    assert main(["feedback", str(tmp_path / "p")]) == 2
    story = Project(tmp_path / "p").story
    look = story.sheets[story.worn("mina", story.panels[0])].look
    assert (look.trait("hat").item, look.trait("scarf"), story.panels[0].light) == ("crown", None, "night")


def test_notes_in_another_encoding_are_refused_by_name(project, monkeypatch, capsys):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO("make it night".encode("utf-16")), "utf-8"))
    assert main(["feedback", str(project.folder)]) == 2
    assert "not in utf-8" in capsys.readouterr().err


def test_the_transcript_shows_calls_with_inputs_times_and_pictures(finished, capsys):
    assert main(["transcript", str(finished.folder), "--json"]) == 0
    merge = next(entry for entry in json.loads(capsys.readouterr().out) if entry["text"] == "merge_panels")
    assert (merge["agent"], len(merge["inputs"]["panels"])) == ("merge_renderer", 3)
    assert {panel["file"] for panel in merge["result"]["panels"]} <= set(merge["pictures"])
    assert merge["seconds"] > 0
    main(["transcript", str(finished.folder)])
    assert f"picture: {merge['pictures'][0]}" in capsys.readouterr().out


def test_an_export_replaces_a_file_only_when_told_to(finished, tmp_path):
    path = tmp_path / "board.png"
    path.write_text("mine")
    assert (main(["export", str(finished.folder), str(path)]), path.read_text()) == (2, "mine")
    assert main(["export", str(finished.folder), str(path), "--force"]) == 0
    assert path.read_bytes().startswith(b"\x89PNG")


def test_feedback_joins_a_running_story_and_ctrl_c_stops_it_cleanly(plan, tiny_profiles, models, tmp_path):
    process = start(tmp_path / "p", plan, tiny_profiles["sd15"], until="Splitter")
    # Held still, the run cannot finish before the second terminal has spoken.
    process.send_signal(signal.SIGSTOP)
    second = subprocess.Popen(
        [*COMMAND, "feedback", tmp_path / "p", "make scene 2 night"], stdout=subprocess.PIPE, text=True
    )
    with suppress(subprocess.TimeoutExpired):  # if the run was stopped in the middle of a write
        second.wait(10)
    process.send_signal(signal.SIGCONT)
    assert "joins it at its next step" in second.communicate()[0]
    assert any("the light is night in panel 3" in line for line in process.stdout)
    process.send_signal(signal.SIGINT)
    message = process.communicate()[1]
    assert process.returncode == 130
    assert "panelwright resume" in message
    assert "Traceback" not in message
    project = Project(tmp_path / "p", models)
    assert project.status == "cancelled"
    project.resume()
    assert (project.status, project.story.panels[2].light) == ("done", "night")


def test_a_killed_run_resumes_to_the_pictures_of_an_unbroken_one(plan, tiny_profiles, models, tmp_path):
    process = start(tmp_path / "killed", plan, tiny_profiles["sd15"], until="Learned <")
    process.kill()
    process.communicate()
    killed = Project(tmp_path / "killed", models)
    killed.resume()
    unbroken = Project.create(tmp_path / "unbroken", plan=plan, profile=tiny_profiles["sd15"], models=models)
    unbroken.run()
    assert killed.storyboard() == unbroken.storyboard()


def test_review_waits_on_the_plan_and_then_on_the_sheets(plan, tiny_profiles, models, tmp_path):
    project = Project.create(tmp_path / "p", plan=plan, profile=tiny_profiles["sd15"], review=True, models=models)
    project.run()
    project.feedback("give Mina a crown")
    crowned = project.story.main("mina")
    assert (project.status, project.story.sheets[crowned].picture) == ("waiting", None)
    assert "crown" in project.story.sheets[crowned].wording.text
    project.resume()
    assert project.status == "waiting"
    assert project.story.sheets[crowned].picture
    assert not any(panel.image for panel in project.story.panels)


def test_make_story_hands_the_idea_over_unexpanded(tmp_path):
    for name in ("Makefile", "pyproject.toml"):
        shutil.copy(ROOT / name, tmp_path)
    program = tmp_path / ".venv/bin/panelwright"
    program.parent.mkdir(parents=True)
    program.write_text('#!/bin/sh\nprintf "%s\\n" "$@"\n')
    program.chmod(0o755)
    (tmp_path / ".venv/installed").touch()
    idea = '-Tom\'s "$5" `touch a` $(shell touch b) #1; & more'
    said = subprocess.run(
        ["make", "-s", "story", f"IDEA={idea}"], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    assert said.stdout.splitlines()[-1] == idea
    assert not {"a", "b"} & {path.name for path in tmp_path.iterdir()}
