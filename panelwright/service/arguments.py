"""The options of `panelwright serve`. Importing this costs nothing, unlike the service itself."""

from argparse import ArgumentParser
from pathlib import Path


def add(parser: ArgumentParser) -> None:
    option = parser.add_argument
    option("--library", type=Path, default=Path("stories"), metavar="DIR", help="the projects (default: %(default)s)")
    option("--port", type=int, default=8000, metavar="N", help="0 takes any free one (default: %(default)s)")
    option("--host", default="127.0.0.1", metavar="ADDRESS", help="any but loopback needs PANELWRIGHT_TOKEN")
    option("--allow-host", action="append", default=[], metavar="NAME", help="a name to answer to; needs the token")
    option("--profile", metavar="NAME", help="what new stories are drawn with (default: to suit the workers)")
    option("--offer", action="append", default=[], metavar="NAME", help="another profile that a request may choose")
    option("--spend", type=float, metavar="DOLLARS", help="each story's cap on the Images API (default: 5)")
    option("--llm", metavar="MODEL", help="a hub id, a folder, or a model on the server")
    option("--llm-url", metavar="URL", help="an OpenAI-compatible server")
    option("--queue", type=int, default=64, metavar="N", help="stories at work or waiting (default: %(default)s)")
    option("--ray", metavar="ADDRESS", help="run tool calls on this Ray cluster")
    option("--workers", type=int, metavar="N", help="with --ray (default: one for each GPU, or else for each node)")
    option("--otlp", metavar="URL", help="send traces to this OpenTelemetry collector, such as http://localhost:4318")
