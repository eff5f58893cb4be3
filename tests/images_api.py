"""A stand-in for the Images API, on loopback. It holds requests to the SDK's types, and answers in them."""

import base64
import email
import io
import json
import threading
import time
import tomllib
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from openai.types import Image as Drawn
from openai.types import ImagesResponse
from openai.types.image_edit_params import ImageEditParamsNonStreaming
from openai.types.image_generate_params import ImageGenerateParamsNonStreaming
from openai.types.images_response import Usage, UsageInputTokensDetails
from openai.types.shared import ErrorObject
from PIL import Image

from panelwright import Project
from panelwright.configs.profile import overlay
from panelwright.tools.bench import png
from tests.conftest import PLAN

PARAMETERS = {
    "/v1/images/generations": ImageGenerateParamsNonStreaming,
    "/v1/images/edits": ImageEditParamsNonStreaming,
}
TEXT_TOKENS, IMAGE_TOKENS, OUTPUT_TOKENS = 100, 500, 2000


def error(status, code=None, message="No.", **headers):
    return status, {"error": ErrorObject(code=code, message=message, type="error").to_dict()}, headers


def _fields(kind, body):
    if kind == "application/json":
        return json.loads(body)
    fields = {"image": []}
    for part in email.message_from_bytes(f"Content-Type: {kind}\n\n".encode() + body).get_payload():
        name, data = part.get_param("name", header="content-disposition"), part.get_payload(decode=True)
        value = Image.open(io.BytesIO(data)) if part.get_filename() else data.decode()
        fields[name.removesuffix("[]")] = [*fields["image"], value] if name == "image[]" else value
    return fields


def _answer(path, fields, colour):
    """One flat colour all over, whatever the mask says."""
    size, images, mask = tuple(map(int, fields["size"].split("x"))), fields.get("image", []), fields.get("mask")
    faults = {
        "unknown parameter": set(fields) - set(PARAMETERS[path].__annotations__),
        "size": any(side % 16 or side > 3840 for side in size) or max(size) > 3 * min(size),
        "area": not 655_360 <= size[0] * size[1] <= 8_294_400,
        "images": len(images) > 16,
        "mask": mask and (mask.size, mask.mode) != (images[0].size, "RGBA"),
    }
    if wrong := [name for name, fault in faults.items() if fault]:
        return error(400, "invalid_value", ", ".join(wrong))
    picture = Image.new("RGB", size, colour or f"#{zlib.crc32(fields['prompt'].encode()) >> 8:06x}")
    details = UsageInputTokensDetails(text_tokens=TEXT_TOKENS, image_tokens=IMAGE_TOKENS * len(images))
    taken = details.text_tokens + details.image_tokens
    usage = Usage(
        input_tokens=taken,
        input_tokens_details=details,
        output_tokens=OUTPUT_TOKENS,
        total_tokens=taken + OUTPUT_TOKENS,
    )
    data = [Drawn(b64_json=base64.b64encode(png(picture)).decode())]
    return 200, ImagesResponse(created=0, data=data, usage=usage).to_dict(), {}


@pytest.fixture
def api():
    """It first gives its `faults` in turn: a status with a body and headers, or None to hang up.

    It draws in its `colours` in turn, repeating the last. None is a colour that follows from the prompt.
    """

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            fields = _fields(self.headers["Content-Type"], self.rfile.read(int(self.headers["Content-Length"])))
            server.requests.append(fields | {"headers": self.headers, "time": time.monotonic()})
            colour = server.colours[min(len(server.requests), len(server.colours)) - 1]
            if answer := server.faults.pop(0) if server.faults else _answer(self.path, fields, colour):
                status, body, headers = answer
                self.send_response(status)
                for name, value in {"content_type": "application/json", **headers}.items():
                    self.send_header(name.replace("_", "-"), value)
                self.end_headers()
                self.wfile.write(json.dumps(body).encode())

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.faults, server.url = [], [], f"http://127.0.0.1:{server.server_port}/v1"
        server.colours = [None]
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


def _toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {_toml(one)}" for key, one in value.items()) + "}"
    return json.dumps(value)


def write_profile(path, table):
    path.write_text("".join(f"{key} = {_toml(value)}\n" for key, value in table.items()), "utf-8")
    return str(path)


def read_profile(path):
    return tomllib.loads(Path(path).read_text("utf-8"))


def hosted_profile(tiny, url):
    """`openai` on this server, reading and seeing with a tiny profile's models."""
    shared = {key: read_profile(tiny)[key] for key in ("language", "vision", "audit", "screening", "reading")}
    return {"extends": "openai", "diffusion": {"size": 64}, "hosted": {"url": url}, "loop": {"rounds": 0}} | shared


@pytest.fixture
def one_page(tmp_path):
    (path := tmp_path / "page.json").write_text(json.dumps(PLAN | {"Story": PLAN["Story"][:1]}))
    return path


@pytest.fixture
def new(api, tiny_profiles, one_page, models, tmp_path):
    """Makes a project on `hosted_profile`, with more settings and the options of `Project.create`."""

    def create(settings=None, **options):
        table = overlay(hosted_profile(tiny_profiles["sd15"], api.url), settings or {})
        profile = write_profile(tmp_path / "own.toml", table)
        return Project.create(tmp_path / "p", profile=profile, models=models, **{"plan": one_page} | options)

    return create
