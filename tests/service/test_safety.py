"""What a request cannot do. Every server and file here is the test's own."""

import json
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from benchmarks.serving import Server
from panelwright import Project
from panelwright.cli import main
from panelwright.service import limits
from tests.service.stories import plan, shown

TOKEN, KEY = "a-token-for-this-test", "sk-a-key-for-this-test"


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "stories.example"}, 400),
        ({"Host": "localhost.stories.example"}, 400),
        ({"Host": "[bad"}, 400),
        ({"Origin": "http://stories.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Host": "localhost:8000", "Origin": "http://localhost:8000"}, 200),
    ],
)
def test_only_its_own_pages_under_its_own_name_are_answered(server, headers, status):
    assert server.http.get("/api/projects", headers=headers).status_code == status


def test_it_listens_on_loopback_alone(server):
    assert {one.laddr.ip for one in server.process.net_connections() if one.status == "LISTEN"} == {"127.0.0.1"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--host", "0.0.0.0"], "PANELWRIGHT_TOKEN"),
        (["--allow-host", "stories.example"], "PANELWRIGHT_TOKEN"),
        (["--profile", "none"], "not a profile"),
        (["--workers", "2"], "needs --ray"),
    ],
)
def test_it_will_not_start_unsafely_or_wrongly(options, message, tmp_path, capsys, monkeypatch):
    monkeypatch.delenv("PANELWRIGHT_TOKEN", raising=False)
    assert main(["serve", "--library", str(tmp_path), *options]) == 2
    assert message in capsys.readouterr().err


def test_a_library_has_one_server(server, capsys):
    assert main(["serve", "--library", str(server.library), "--port", "0"]) == 2
    assert "being served already" in capsys.readouterr().err


def test_no_name_leads_out_of_the_library(server, story, finished, tmp_path):
    outside = shutil.copytree(finished.folder, server.library.parent / "outside", dirs_exist_ok=True)
    (server.library / "linked").symlink_to(outside)
    (tmp_path / "private.png").write_text("private")
    (server.library / story / "pictures" / f"{'0' * 24}.png").symlink_to(tmp_path / "private.png")
    for path in ("linked", "..%2Foutside", "%2E%2E", ".service", f"{story}/pictures/{'0' * 24}.png"):
        assert server.http.get(f"/api/projects/{path}").status_code == 404, path
    assert server.http.get("/studio/..%2Fapp.py").status_code == 404
    assert "linked" not in server.http.get("/api/projects").text
    assert server.http.post("/api/projects", json={"idea": "A sequel", "cast": "../outside"}).status_code == 404
    upload = server.upload("../../../climbed.txt", b"Once upon a time.")
    assert [path.parent.name for path in server.library.parent.rglob("climbed.txt")] == [upload]


def test_a_file_is_only_ever_an_upload(server, story, finished):
    picture = finished.folder / finished.story.panels[0].image
    for path in (str(picture), finished.story.panels[0].image, f"{server.url}/studio/mark.svg", "f" * 32):
        for change in (
            {"op": "put-back", "panel": 2, "picture": path},
            {"op": "adopt", "who": "Mina", "pictures": [path]},
            {"op": "dress", "who": "Mina", "trait": "crown", "panels": [1], "mask": path},
        ):
            answer = server.http.post(f"/api/projects/{story}/changes", json={"changes": [change]})
            assert (answer.status_code, "/api/uploads" in answer.text) == (422, True)
    assert server.http.get(f"/api/projects/{story}/export.pdf", params={"font": picture}).status_code == 422
    junk = {"op": "put-back", "panel": 2, "picture": server.upload("mine.png", b"not a picture")}
    answer = server.http.post(f"/api/projects/{story}/changes", json={"changes": [junk]})
    assert answer.json()["detail"].startswith("Cannot read the picture mine.png:")
    assert shown(server.get(story)) == [panel.delivered for panel in finished.story.panels]


@pytest.mark.parametrize("field", ["llm", "llm_url", "profile", "loras", "plan"])
def test_a_request_cannot_choose_a_model_or_a_server(server, field):
    assert server.http.post("/api/projects", json={"idea": "A fox", field: server.url}).status_code == 422


def test_a_project_from_elsewhere_cannot_name_a_server(server, project):
    setup = project.story.brief.setup.changed({"language": {"url": f"{server.url}/v1"}})
    project.store.commit(project.story.but(brief=project.story.brief.but(setup=setup)), project.transcript()[0])
    shutil.copytree(project.folder, server.library / "foreign")
    server.post("foreign/resume")
    assert "which you have not named" in server.settled("foreign")["failure"]


def test_what_is_too_large_is_refused(server, story):
    large = server.http.post("/api/uploads", files={"file": ("large.png", bytes(limits.UPLOAD_BYTES + 1))})
    endless = server.http.post(
        f"/api/projects/{story}/feedback",
        content=(b" " * 100_000 for _ in range(12)),
        headers={"Content-Type": "application/json"},
    )
    assert (large.status_code, endless.status_code) == (413, 413)
    before = sorted(server.library.iterdir())
    too_long = server.upload("plan.json", json.dumps(plan(201)).encode())
    for body in ({"idea": "A fox", "panels": 201}, {"idea": "a" * 2001}, {"source": too_long}):
        assert server.http.post("/api/projects", json=body).status_code == 422
    assert sorted(server.library.iterdir()) == before


def test_the_token_is_required_and_neither_it_nor_a_key_is_written_anywhere(tmp_path, quick, project):
    heard = []

    class Tattler(BaseHTTPRequestHandler):
        """A language server that quotes the key in its refusal."""

        def do_POST(self):
            heard.append(self.headers["Authorization"])
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response_only(401)
            self.end_headers()
            self.wfile.write(json.dumps({"error": {"message": f"Wrong key: {heard[-1]}"}}).encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Tattler) as tattler:
        threading.Thread(target=tattler.serve_forever, daemon=True).start()
        options = "--profile", quick, "--allow-host", "stories.example", "--llm", "any", "--llm-url"
        secrets = {"PANELWRIGHT_TOKEN": TOKEN, "PANELWRIGHT_KEY_127_0_0_1": KEY}
        with Server(
            tmp_path / "library", *options, f"http://127.0.0.1:{tattler.server_port}", environment=secrets
        ) as own:
            for path in ("/api/projects", "/metrics", "/api/projects/any/events"):
                assert own.http.get(path).status_code == 401
                assert own.http.get(path, headers={"Authorization": "Bearer wrong"}).status_code == 401
            assert own.http.get("/", headers={"Host": "stories.example"}).status_code == 200
            cookie = own.http.post("/api/session", headers={"Authorization": f"Bearer {TOKEN}"}).headers["set-cookie"]
            assert "HttpOnly" in cookie
            assert "SameSite=strict" in cookie
            name = own.post("", idea="A fox", panels=1)["name"]
            own.post(f"{name}/pause")
            # A finished story needs no image model before its Planner asks the server.
            brief = project.story.brief.but(setup=Project(own.library / name).story.brief.setup)
            project.store.commit(project.story.but(brief=brief), project.transcript()[0])
            name = project.folder.rename(own.library / "finished").name
            own.post(f"{name}/changes", changes=[{"op": "rewrite", "feedback": "Make it sadder"}])
            failed = own.settled(name)
            assert "refused the key" in failed["failure"]
            said = json.dumps([cookie, failed, own.get(f"{name}/transcript"), own.http.get("/metrics").text])
        tattler.shutdown()
    written = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()) + said.encode()
    assert heard == [f"Bearer {KEY}"]
    assert KEY.encode() not in written
    assert TOKEN.encode() not in written
