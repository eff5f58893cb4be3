"""A language-model server on loopback that answers any schema, and misbehaves when told to."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

FRENCH = {
    "Un renard trouve une lanterne dans la forêt": "A fox finds a lantern in the forest",
    "Le renard court.": "Fen runs.",
    "La lanterne": "The Lantern",
    "Zoé, une fille aux cheveux longs, court dans la forêt.": "Zoe, a girl with long hair, runs in the forest.",
    "Le soir, Zoé dort sur la plage.": "At night Zoe sleeps on the beach.",
}
WORDS = {
    "category": "fox",
    "name": "Fen",
    "title": "The Lantern",
    "text": "Fen runs.",
    "place": "forest",
    "kind": "thing",
}


def _answer(schema, root, name, prompt):
    schema = root["$defs"][schema["$ref"].split("/")[-1]] if "$ref" in schema else schema
    if "properties" in schema:
        return {key: _answer(value, root, key, prompt) for key, value in schema["properties"].items()}
    if "items" in schema:
        return [_answer(schema["items"], root, name, prompt)]
    if name == "translation":
        target, _, text = prompt.partition("\n")[0].partition(": ")
        return (FRENCH if target == "Into English" else {v: k for k, v in FRENCH.items()}).get(text, text)
    return schema.get("const") or schema.get("enum", [WORDS.get(name, "standing")])[0]


@contextmanager
def scripted_server():
    """Once it has given `sound` replies, it gives its `fault`: a status, "silence" or "nonsense"."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            schema, prompt = body["response_format"]["json_schema"]["schema"], body["messages"][-1]["content"]
            fault = server.fault if len(server.prompts) >= server.sound else None
            if fault == "silence":
                self.rfile.read(1)  # until the client gives up
                return
            server.prompts += [] if fault else [prompt]
            reply = "I like turtles." if fault else json.dumps(_answer(schema, schema, "", prompt))
            self.send_response(fault if isinstance(fault, int) else 200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Retry-After-Ms", "1")
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [{"message": {"content": reply}}]}).encode())

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.prompts, server.sound, server.fault = [], 0, None
        server.options = {"llm": "m", "llm_url": f"http://127.0.0.1:{server.server_port}/v1"}
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()
