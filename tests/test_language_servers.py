"""A real OpenAI-compatible server on loopback, and a mock for the ways in which one fails."""

import json
import pickle
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import suppress
from pathlib import Path

import pytest

from panelwright import Mistake, Project, RunFailed
from panelwright.configs.profile import Setup
from panelwright.tools.bench import Bench
from panelwright.tools.language.premise import WritePremise, write_premise
from panelwright.tools.models import Models

MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
GOOD = json.dumps(
    {
        "plot": "A fox finds a lantern",
        "cast": [{"category": "fox", "name": "Fen", "description": "a fox"}],
        "thing": "none",
        "problem": "p",
        "ending": "e",
        "title": "T",
    }
)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def premise(mock, *replies, idea="A fox"):
    mock.replies = replies
    setup = Setup(name="pocket", changes={"language": {"url": mock.url, "writer": "m", "timeout": 0.5}})
    return write_premise(Bench(setup.profile(), Models()), WritePremise(idea=idea, seed=0))


def test_a_story_is_planned_and_split_on_a_real_server(tmp_path):
    port = free_port()
    command = [
        Path(sys.executable).with_name("transformers"),
        "serve",
        MODEL,
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
        "--dtype",
        "float32",
    ]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            for _ in range(600):
                with suppress(OSError), urllib.request.urlopen(f"http://127.0.0.1:{port}/health", timeout=5):
                    break
                assert server.poll() is None
                time.sleep(0.5)
            project = Project.create(
                tmp_path / "p", "A girl and her hamster in a maze", panels=2, profile="pocket", review=True,
                llm=MODEL, llm_url=f"http://127.0.0.1:{port}/v1",
            )  # fmt: skip
            project.run()
        finally:
            server.kill()
    board = project.storyboard()
    assert board["status"] == "waiting"
    assert "hamster" in json.dumps(board["characters"]).lower()
    assert [bool(panel["text"] and panel["scene"]) for panel in board["panels"]] == [True] * 2


def test_a_bad_reply_goes_back_with_the_reason(mock):
    assert premise(mock, '{"title": "T"}', f"Here you are:\n```json\n{GOOD}\n```").cast[0].name == "Fen"
    assert "cast: Field required" in mock.requests[1][1]["messages"][-1]["content"]


def test_a_premise_can_come_back_from_the_service_s_worker(mock):
    assert pickle.loads(pickle.dumps(premise(mock, GOOD))).cast[0].name == "Fen"


def test_a_pattern_goes_to_the_server_s_decoder_and_stays_out_of_the_model_s_context(mock):
    premise(mock, GOOD)
    [(_, body)] = mock.requests
    assert "pattern" in body["response_format"]["json_schema"]["schema"]["properties"]["problem"]
    assert '"problem"' in body["messages"][0]["content"]
    assert len(json.dumps(body["messages"])) < 8000


def test_a_cast_is_what_its_descriptions_say_and_takes_in_an_animal_that_the_ending_needs(mock):
    gran = {"category": "grandmother", "name": "Gran", "description": "a wise fox with a cloak"}
    reply = json.loads(GOOD) | {"cast": [gran], "ending": "The noise was a little deer, not a man or a fox"}
    assert [(role.name, role.category) for role in premise(mock, json.dumps(reply)).cast] == [
        ("Gran", "fox"),
        ("Deer", "deer"),
    ]


def test_a_toy_is_not_asked_for_in_the_cast(mock):
    premise(mock, GOOD, idea="A fox loses a teddy bear")
    assert len(mock.requests) == 1
    assert "cast includes" not in mock.requests[0][1]["messages"][-1]["content"]


def test_a_rate_limit_is_waited_out(mock):
    assert premise(mock, (429, {}), GOOD).title == "T"


def test_an_option_that_the_server_refuses_is_dropped(mock):
    assert premise(mock, (400, {"error": {"message": "Unsupported value: 'temperature'"}}), GOOD).title == "T"
    assert ["temperature" in body for _, body in mock.requests] == [True, False]


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ("I like turtles.", "no usable reply in 3 tries"),
        ((500, {}), "answered 500"),
        ((404, {}), "Check that it serves m"),
        ((401, {}), "PANELWRIGHT_KEY_127_0_0_1"),
        ((200, {"hello": 1}), "sent no chat completion"),
        (None, "did not answer in time"),
    ],
)
def test_a_failing_server_gets_a_message_that_names_the_cause(reply, cause, mock):
    with pytest.raises(RunFailed, match=cause):
        premise(mock, reply)


def test_a_server_gets_only_the_key_that_is_named_for_it(mock, monkeypatch):
    for name in (
        "OPENAI_API_KEY",
        "OPENAI_ADMIN_KEY",
        "OPENAI_ORG_ID",
        "OPENAI_PROJECT_ID",
        "PANELWRIGHT_KEY_LOCALHOST",
    ):
        monkeypatch.setenv(name, "secret")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: Bearer secret\nX-Key: secret")
    premise(mock, GOOD)
    monkeypatch.setenv("PANELWRIGHT_KEY_127_0_0_1", "mine")
    premise(mock, GOOD)
    assert "secret" not in str(mock.requests)
    assert {name.lower(): value for name, value in mock.requests[1][0].items()}["authorization"] == "Bearer mine"


def test_an_unreachable_server_fails_the_run_and_keeps_the_project(tmp_path):
    url = f"http://127.0.0.1:{free_port()}/v1"
    with pytest.raises(RunFailed, match=f"{url} cannot be reached"):
        Project.create(tmp_path / "p", "A fox", profile="pocket", llm="m", llm_url=url).run()
    assert Project(tmp_path / "p").story.brief.idea == "A fox"


def test_a_server_named_in_someone_else_s_project_is_not_called(mock, tmp_path, monkeypatch):
    project = Project.create(tmp_path / "p", "A fox", profile="pocket", llm="m", llm_url=mock.url)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "another user"))
    with pytest.raises(Mistake, match="have not named on this machine"):
        project.resume()
    assert not mock.requests
