"""The HTTP API of a real server."""

import base64
import gc
import io
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import psutil
import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from PIL import Image

from benchmarks.serving import Server, until
from panelwright import Project, changes
from tests.service.stories import calls_made, plan, shown, wait_for


@pytest.fixture(scope="module")
def unbroken(server):
    """A story that nothing disturbed, and all that its stream said."""
    name, events = server.create(plan(7)), []
    for event in server.events(name):
        events.append(event)
        if event["event"] == "project" and event["data"]["state"] in ("done", "failed"):
            return event["data"], events


def test_a_stream_tells_the_whole_run_with_previews(server, unbroken):
    project, events = unbroken
    assert project["state"] == "done"
    assert [e["data"] for e in events if e["event"] == "entry"] == server.get(f"{project['name']}/transcript")
    assert any(
        e["data"]["agent"] == "merge_renderer" and e["data"]["panels"] for e in events if e["event"] == "progress"
    )
    preview = next(event["data"]["picture"] for event in events if event["event"] == "preview")
    assert Image.open(io.BytesIO(base64.b64decode(preview.partition(",")[2]))).format == "JPEG"
    assert project["storyboard"] == Project(server.library / project["name"]).storyboard()
    assert server.metric("panelwright_tool_seconds_count") >= len(calls_made(server, project["name"]))


def test_a_stream_resumes_after_the_last_id(server, story):
    ids = [int(event["id"]) for event in server.events(story, follow=False) if "id" in event]
    for last in (3, ids[-2]):
        resumed = list(server.events(story, {"Last-Event-ID": str(last)}, follow=False))
        assert [int(event["id"]) for event in resumed if "id" in event] == ids[last:]
        assert resumed[-1]["event"] == "project"


def test_a_stream_sees_what_the_command_line_does(server, story):
    events = server.events(story)
    next(event for event in events if event["event"] == "project")
    Project(server.library / story).edit(changes.Retitle(title="Elsewhere"))
    assert next(e for e in events if e["event"] == "project" and e["data"]["storyboard"]["title"] == "Elsewhere")


def test_a_client_that_leaves_gives_its_stream_up(server, story):
    events = server.events(story)
    next(events)
    assert server.metric("panelwright_streams") >= 1
    events.close()
    gc.collect()  # the streams that earlier tests left
    assert until(lambda: server.metric("panelwright_streams") == 0)


def test_a_change_makes_a_version_that_can_be_read_forked_and_undone(server, story):
    before = server.get(story)
    receipt = server.post(f"{story}/changes", changes=[{"op": "reorder", "order": [3, 1, 2]}])
    assert shown(server.settled(story), "id") == ["p3", "p1", "p2"]
    assert "now run 3, 1, 2" in server.get(f"{story}/transcript", **receipt)[-1]["text"]
    assert server.get(f"{story}/versions/1")["panels"] == before["storyboard"]["panels"]
    assert shown(server.post(f"{story}/fork", version=1)) == shown(before)
    server.post(f"{story}/undo")
    assert server.settled(story)["storyboard"] == before["storyboard"]
    assert len(server.get(f"{story}/versions")) == 3


def test_a_draft_is_promoted_to_a_profile_on_offer_and_to_no_other(server, story):
    assert server.http.get("/api/service").json()["profiles"] == ["quick"]
    refused = server.http.post(f"/api/projects/{story}/promote", json={"profile": "openai"})
    assert (refused.status_code, refused.json()["detail"].endswith("Choose quick.")) == (422, True)
    final = server.post(f"{story}/promote", profile="quick")
    server.post(f"{final['name']}/cancel")
    assert (final["state"] in ("queued", "running"), final["storyboard"]["profile"]) == (True, "sd15")


def test_a_change_that_cannot_be_made_is_refused_with_its_reason(server, story):
    answer = server.http.post(f"/api/projects/{story}/changes", json={"changes": [{"op": "delete", "panels": [9]}]})
    assert (answer.status_code, answer.json()["detail"]) == (422, "There is no panel 9; the story has 3.")
    absent = {"op": "dismiss", "panel": 1, "finding": 9}
    assert "no finding 9" in server.http.post(f"/api/projects/{story}/changes", json={"changes": [absent]}).text
    assert server.http.post(f"/api/projects/{story}/undo").status_code == 422
    assert not server.get(story)["in_queue"]


def test_a_panel_says_why_it_looks_as_it_does(server, story):
    why = server.get(f"{story}/panels/p2/why")
    assert why["steps"][-1]["file"] == shown(server.get(story))[1]
    assert any("<mina>" in step["prompt"] for step in why["steps"])
    assert [source["name"] for source in why["sources"]] == ["scene 1", "Mina"]
    staged = server.get(f"{story}/transcript", panel="p2", agent="splitter")
    assert [line["inputs"]["ids"] for line in staged if line["kind"] == "assignment"] == [["p2"]]
    report = server.get(f"{story}/audit")
    assert report["rounds"][-1]["dino_index"] == report["dino_index"] > 50


def test_a_deleted_project_leaves_the_list_and_can_be_restored(server, story):
    def listed(**query):
        return [one["name"] for one in server.http.get("/api/projects", params=query).json()["projects"]]

    before, events = server.get(story), server.events(story)
    next(events)
    assert story in listed()
    assert server.http.delete(f"/api/projects/{story}").status_code == 204
    assert list(events)[-1]["event"] == "gone"
    assert story not in listed()
    assert story in listed(deleted=True)
    assert server.post(f"{story}/restore") == before


def test_an_export_is_a_download_and_leaves_nothing_behind(server, story):
    answer = server.http.get(f"/api/projects/{story}/export.csv")
    assert answer.headers["content-disposition"] == f'attachment; filename="{story}.csv"'
    assert "Mina met Bolt." in answer.text
    assert server.http.get(f"/api/projects/{story}/export.csv?layout=comic").status_code == 422
    assert until(lambda: not list((server.library / ".service").glob("tmp*")))


def test_a_paused_story_takes_changes_and_draws_nothing_until_it_is_resumed(server, unbroken):
    name = server.create(plan(7))
    wait_for(server, name, "concept_trainer")
    server.post(f"{name}/pause")
    server.settled(name)
    made = calls_made(server, name)
    server.post(f"{name}/changes", changes=[{"op": "caption", "panel": 1, "text": "Meanwhile."}])
    paused = server.settled(name)
    assert (paused["state"], shown(paused, "text")[0], calls_made(server, name)) == ("paused", "Meanwhile.", made)
    server.post(f"{name}/resume")
    wait_for(server, name, "merge_renderer")
    server.post(f"{name}/cancel")
    assert server.settled(name)["state"] == "cancelled"
    server.post(f"{name}/resume")
    assert shown(server.settled(name)) == shown(unbroken[0])


def test_a_small_edit_does_not_wait_for_a_long_book(server, unbroken):
    short = server.post(f"{unbroken[0]['name']}/fork")["name"]
    book = server.create(plan(21))
    wait_for(server, book, "merge_renderer")
    server.post(f"{short}/changes", changes=[{"op": "redo", "panels": [1]}])
    assert shown(server.settled(short))[0] not in (None, shown(unbroken[0])[0])
    assert server.get(book)["in_queue"]
    assert server.http.delete(f"/api/projects/{book}").status_code == 204


def test_after_kill_9_each_story_goes_on_from_its_last_step_and_is_traced(tmp_path, quick, unbroken):
    spans = []

    class Collector(BaseHTTPRequestHandler):
        def do_POST(self):
            sent = ExportTraceServiceRequest.FromString(self.rfile.read(int(self.headers["Content-Length"])))
            spans.extend(s.name for one in sent.resource_spans for scope in one.scope_spans for s in scope.spans)
            self.send_response_only(200)
            self.end_headers()

    options = tmp_path / "library", "--profile", quick, "--queue", "2"
    with Server(*options) as first:
        held = first.post("", idea="A story with no words yet")["name"]
        first.post(f"{held}/pause")
        names = [first.create(plan(7)), first.create(plan(1))]
        refusal = first.http.post("/api/projects", json={"idea": "One too many"})
        assert (refusal.status_code, refusal.headers["retry-after"]) == (429, "30")
        wait_for(first, names[0], "merge_renderer")
        first.post(f"{names[0]}/changes", changes=[{"op": "retitle", "title": "Heard"}])
        worker = first.worker()
        first.process.kill()
        until(lambda: not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE)
    with ThreadingHTTPServer(("127.0.0.1", 0), Collector) as collector:
        threading.Thread(target=collector.serve_forever, daemon=True).start()
        with Server(*options, "--otlp", f"http://127.0.0.1:{collector.server_port}") as second:
            # The worker is lost too, while it is loading the models.
            until(lambda: second.metric("panelwright_workers_busy"))
            second.worker().kill()
            long, short = map(second.settled, names)
            assert (long["state"], short["state"], second.get(held)["state"]) == ("done", "done", "paused")
            assert (shown(long), long["storyboard"]["title"]) == (shown(unbroken[0]), "Heard")
            made = calls_made(second, names[0])
            assert (len(made), second.metric("panelwright_workers_lost_total")) == (len(set(made)), 1)
        collector.shutdown()
    assert second.process.returncode == 0
    assert {"story", "invoke_agent auditor", "execute_tool inspect_panel"} <= set(spans)


def test_schemathesis_finds_no_server_error(server, unbroken):
    """Each operation meets a real project, whose run is cancelled so that no generated change is drawn."""
    name = server.create(plan(3), review=True)
    server.settled(name)
    schema = schemathesis.openapi.from_dict(server.http.get("/openapi.json").json())
    operations = [found.ok() for found in schema.get_all_operations()]
    assert len(operations) > 20
    for operation in sorted(operations, key=lambda one: one.method == "delete"):
        modes = [operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode]

        @settings(
            max_examples=8,
            derandomize=True,
            database=None,
            deadline=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        @given(modes[0] | modes[1])
        def answers(case):
            if "{name}" in case.path and len(json.dumps(case.path_parameters, default=str)) % 4:
                case.path_parameters["name"] = name
            if case.path.endswith("/events"):
                case.query = {**(case.query or {}), "follow": "false"}
            answer = case.call(base_url=server.url)
            case.validate_response(answer, checks=[schemathesis.checks.not_a_server_error])
            if answer.status_code == 201 and "name" in answer.json():
                server.post(f"{answer.json()['name']}/cancel")
            server.http.post(f"/api/projects/{name}/cancel")

        answers()
