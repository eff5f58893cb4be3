"""The manual's examples work, and what it points at is there."""

import ast
import json
import re
import shlex
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

from panelwright import Project, cli
from panelwright.configs.profile import read_setup
from panelwright.edit_command import read_change
from tests.scripted import scripted_server

ROOT = Path(__file__).parent.parent
MANUAL = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
PAGES = [*MANUAL, ROOT / "CHANGELOG.md", ROOT / "training/README.md", ROOT / "panelwright/pocket/README.md"]


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def blocks(*languages):
    return [
        (page, one.content) for page in MANUAL for one in tokens(page) if one.type == "fence" and one.info in languages
    ]


def each(examples):
    assert examples
    return pytest.mark.parametrize("example", [text for _, text in examples], ids=[page.name for page, _ in examples])


def commands():
    lines = [(page, line) for page, text in blocks("sh", "") for line in text.replace("\\\n", " ").splitlines()]
    return [(page, line) for page, line in lines if line.startswith("panelwright ")]


def anchors(page):
    read = tokens(page)
    headings = [read[index + 1].content for index, one in enumerate(read) if one.type == "heading_open"]
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each(commands())
def test_a_command_line_is_accepted(example):
    options = cli.parser().parse_args(shlex.split(example, comments=True)[1:])
    if options.command == "edit":
        read_change(options.change)


@each(blocks("toml"))
def test_a_profile_is_valid(example, tmp_path):
    (tmp_path / "own.toml").write_text(example)
    read_setup(str(tmp_path / "own.toml")).profile()


@each([(page, text) for page, text in blocks("json") if "Main Characters" in text])
def test_a_plan_is_read(example, tmp_path):
    (tmp_path / "plan.json").write_text(example)
    story = Project.create(tmp_path / "p", plan=tmp_path / "plan.json", profile="pocket").story
    assert len(story.panels) == len(json.loads(example)["Story"])


@pytest.fixture
def desk(tmp_path, monkeypatch, tiny_profiles, models):
    """A folder that holds the manual's `maze`, on a machine whose default profile is tiny."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("panelwright.project.Models", lambda budget: models)
    with scripted_server() as server:
        language = f'[language]\nurl = "{server.options["llm_url"]}"'
        tiny = Path(tiny_profiles["sd15"]).read_text().replace("[language]", language)
        Path("tiny.toml").write_text(tiny.replace("rounds = 1", "rounds = 0"))
        monkeypatch.setattr("panelwright.tools.device.default_profile", lambda: ("tiny.toml", "it is quick"))
        rows = [f"{place},Eli (a boy),Eli runs." for place in ["maze"] * 3 + ["garden"] * 3]
        Path("maze.csv").write_text("\n".join(["Location,Characters,Action", *rows]))
        Project.create("maze", plan="maze.csv", review=True).run()
        yield tmp_path


@each(blocks("python"))
def test_python_runs_and_leaves_no_note_unanswered(example, desk):
    names = {}
    exec(example, names)
    assert names["project"].status in ("done", "waiting")
    assert "Nothing was changed" not in " ".join(entry.text for entry in names["project"].transcript())


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_leads_somewhere(page):
    inline = [child for one in tokens(page) for child in one.children or ()]
    links = [urlsplit(unquote(to)) for one in inline if (to := one.attrs.get("href") or one.attrs.get("src"))]

    def leads(link):
        target = page.parent / link.path if link.path else page
        return target.exists() and (not link.fragment or link.fragment in anchors(target))

    assert [link.geturl() for link in links if not link.scheme and not leads(link)] == []


def test_the_code_that_is_named_for_each_paper_exists():
    cited = re.findall(r"`([\w/]+\.py)`((?:[:,] `\w+`)*)", (ROOT / "docs/papers.md").read_text("utf-8"))
    assert cited
    for path, names in cited:
        nodes = ast.walk(ast.parse((ROOT / "panelwright" / path).read_text("utf-8")))
        there = {getattr(node, "name", None) or getattr(node, "id", None) for node in nodes}
        assert set(re.findall(r"\w+", names)) <= there, path
