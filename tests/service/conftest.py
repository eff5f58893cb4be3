import secrets
import shutil

import pytest

from benchmarks.serving import Server


@pytest.fixture(scope="session")
def server(tmp_path_factory, tiny_profiles):
    """New stories are drawn with tiny random models."""
    with Server(tmp_path_factory.mktemp("served") / "library", "--profile", tiny_profiles["sd15"]) as running:
        yield running
    assert "Traceback" not in running.log.read_text()


@pytest.fixture
def story(server, finished):
    """The name of a finished pocket story, put in the library as the command line would leave it."""
    return shutil.copytree(finished.folder, server.library / f"story-{secrets.token_hex(3)}").name
