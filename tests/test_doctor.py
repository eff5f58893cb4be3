"""What `doctor` says of a machine and its downloads, and which profiles are on offer."""

import pytest
from PIL import Image

from panelwright import Project, doctor
from panelwright.cli import PROFILES, main, parser
from panelwright.configs.downloads import known, needs
from panelwright.configs.profile import BUILT_IN, read_setup
from panelwright.service.settings import Settings
from tests.images_api import api as api
from tests.images_api import hosted_profile, write_profile


def test_doctor_says_what_the_machine_has(capsys):
    assert main(["doctor", "--profile", "pocket"]) == 0
    said = capsys.readouterr().out
    assert "ok    Model package:pocket/model is on this machine." in said
    assert "ok    The video extra is installed" in said


@pytest.mark.parametrize("name", BUILT_IN)
def test_every_download_of_a_built_in_profile_has_a_size_and_a_licence(name):
    models = {need.model for need in needs(read_setup(name).profile())}
    assert {model for model in models if not model.startswith("package:")} <= set(known())
    assert name in PROFILES.replace(",", "").split()


def test_flux_is_said_to_be_gated_and_non_commercial(tmp_path, capsys):
    main(["doctor", "--profile", "flux"])
    assert "FLUX.1-dev (about 33.7 GB, FLUX.1 [dev] licence, non-commercial, gated)" in capsys.readouterr().out
    said = " ".join(entry.text for entry in Project.create(tmp_path / "p", "A fox", profile="flux").transcript())
    assert "non-commercial use only: black-forest-labs/FLUX.1-dev" in said
    assert "Gated: black-forest-labs/FLUX.1-dev" in said


def test_doctor_draws_a_short_story_and_finds_fault_with_blank_pictures(api, tiny_profiles, tmp_path, capsys):
    api.colours = ["black"]
    profile = write_profile(tmp_path / "own.toml", hosted_profile(tiny_profiles["sd15"], api.url))
    assert main(["doctor", "--profile", profile, "--draw", str(tmp_path / "trial")]) == 1
    assert "pictures are blank" in capsys.readouterr().out
    assert Image.open(tmp_path / "trial" / "contact-sheet.png").width


def test_doctor_finds_no_fault_with_a_sound_story(finished):
    checks = list(doctor.drawn(finished.store))
    assert "fault" not in {check.state for check in checks}
    assert any(check.text == "5 of 5 figures were found." for check in checks)


@pytest.mark.parametrize(
    ("options", "offered"),
    [
        ([], ["sd15", "pocket", "sd15-cpu", "sdxl", "flux", "klein"]),
        (["--profile", "sd15"], ["sd15"]),
        (["--offer", "openai"], ["sd15", "openai"]),
    ],
)
def test_the_service_offers_a_profile_that_costs_money_only_when_told_to(options, offered):
    assert list(Settings.from_options(parser().parse_args(["serve", *options])).profiles("sd15")) == offered
