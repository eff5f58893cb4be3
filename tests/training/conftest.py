import json
import sys

import pytest

from training.world import sprites


@pytest.fixture(scope="module")
def stand_in_sprites(tmp_path_factory):
    """Runs the sprites command on a set in which every icon is an orange disc."""
    folder = tmp_path_factory.mktemp("world")
    disc = {"body": '<circle cx="16" cy="16" r="14" fill="#f08020"/>'}
    icons = folder / "icons.json"
    icons.write_text(json.dumps({"icons": dict.fromkeys(sprites.icon_names(), disc)}))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("POCKET_SPRITES", str(folder / "sprites"))
        patch.setattr(sys, "argv", ["sprites", str(icons)])
        sprites.main()
        yield
