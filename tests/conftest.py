import json
import shutil

import pytest

from panelwright import Project
from panelwright.configs.profile import read_setup
from panelwright.tools.bench import Bench
from panelwright.tools.models import Models
from tests import tiny
from tests.concepts import benches  # noqa: F401
from tests.mock_server import mock  # noqa: F401

PLAN = {
    "Main Characters": [
        {"Name": "Mina", "Description": "A girl with pigtails wearing a red dress", "Category": "girl"},
        {"Name": "Bolt", "Description": "A blue robot with a jetpack", "Category": "robot"},
    ],
    "Story": [
        {
            "Text": "Mina met Bolt.",
            "Image_Prompt": "Mina waving while Bolt is jumping.",
            "Location_Description": "A tidy laboratory",
        },
        {"Text": "She sat down to think.", "Image_Prompt": "Mina sitting.", "Location_Description": "room"},
        {"Text": "Off they ran!", "Image_Prompt": "They are running.", "Location_Description": "A sandy beach"},
    ],
}


@pytest.fixture(scope="session", autouse=True)
def private_state(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        yield


@pytest.fixture(scope="session")
def models():
    return Models()


@pytest.fixture
def bench(models):
    return Bench(read_setup("pocket").profile(), models)


@pytest.fixture(scope="session")
def plan(tmp_path_factory):
    path = tmp_path_factory.mktemp("plan") / "plan.json"
    path.write_text(json.dumps(PLAN, indent=1))
    return path


@pytest.fixture(scope="session")
def tiny_profiles(tmp_path_factory):
    return {name: tiny.profile(tmp_path_factory.mktemp(name), name) for name in ("sd15", "sdxl", "flux", "klein")}


@pytest.fixture(scope="session")
def finished(tmp_path_factory, plan, models):
    """One real run on the pocket profile. Tests that change it take `project`."""
    project = Project.create(tmp_path_factory.mktemp("finished") / "story", plan=plan, profile="pocket", models=models)
    project.run()
    return project


@pytest.fixture
def project(finished, tmp_path, models):
    return Project(shutil.copytree(finished.folder, tmp_path / "copy"), models)
