import secrets
import shutil
from pathlib import Path

import pytest

from benchmarks.serving import Server


@pytest.fixture(scope="session")
def quick(tmp_path_factory, tiny_profiles):
    """Tiny random models, and no repairs, since every panel of theirs would need one."""
    path = tmp_path_factory.mktemp("quick") / "quick.toml"
    path.write_text(Path(tiny_profiles["sd15"]).read_text().replace("rounds = 1", "rounds = 0"))
    return str(path)


@pytest.fixture(scope="session")
def server(tmp_path_factory, quick):
    with Server(tmp_path_factory.mktemp("served") / "library", "--profile", quick) as running:
        yield running
    assert "Traceback" not in running.log.read_text()


@pytest.fixture
def story(server, finished):
    """The name of a finished pocket story, put in the library as the command line would leave it."""
    return shutil.copytree(finished.folder, server.library / f"story-{secrets.token_hex(3)}").name
