"""The papers' comparisons and ablations, as a tree: an arm goes on from its parent under other settings."""

from typing import Any, NamedTuple

from panelwright.agents.turns import Task
from panelwright.configs.profile import overlay
from panelwright.values import Method, Start

METHODS: tuple[Method, ...] = ("lora", "textual-inversion", "dreambooth", "custom-diffusion", "reference")
STARTS: tuple[Start, ...] = ("prompt", "shared-attention", "reference", "merge")
DRAWN: tuple[Task, ...] = ("polish", "audit")


class Arm(NamedTuple):
    parent: str
    changes: dict[str, Any]
    until: tuple[Task, ...]
    group: str = ""
    """The comparison that it is scored for. A step on the way has none."""


def _make_a_storyboard() -> dict[str, Arm]:
    """As in the paper, a prompt gives only a character's kind, and its concept must carry the look."""
    arms: dict[str, Arm] = {}
    for method in METHODS:
        arms[method] = Arm("sheets", {"concepts": {"method": method, "spell_out_looks": False}}, ("draw",))
        arms[f"{method}, one prompt"] = Arm(method, {"merge": {"start": "concepts"}}, DRAWN, "methods")
        arms[f"{method}, merged"] = Arm(method, {}, DRAWN, "methods")
    for at in (0.25, 0.5, 0.7):
        arms[f"merged at {at}"] = Arm("lora", {"merge": {"at": at}}, DRAWN, "merge")
    arms["joint control"] = Arm("lora", {"merge": {"alternate": False}}, DRAWN, "merge")
    arms["joint control from 0.5"] = Arm("lora", {"merge": {"at": 0.5, "alternate": False}}, DRAWN, "merge")
    return arms


def _plot_n_polish() -> dict[str, Arm]:
    """As in the paper, no concept is learned, and the pass redraws each figure and is always kept."""
    unaided = {"concepts": {"enabled": False, "spell_out_looks": False}, "merge": {"start": "prompt"}}
    grids: dict[str, dict[str, Any]] = {
        "each panel alone": {"side": 1},
        "2x2": {"side": 2},
        "3x3": {"side": 3},
        "2x2, no blending": {"blend": False},
        "2x2, cells at half size": {"scale": 0.5},
    }
    return {"no pass": Arm("sheets", unaided, DRAWN, "grid")} | {
        name: Arm("no pass", {"grid": {"keep": "always", "strength": 0.9} | grid}, ("audit",), "grid")
        for name, grid in grids.items()
    }


def _audit_and_repair() -> dict[str, Arm]:
    """Looks are spelled out, and there is no grid pass."""
    arms = {}
    for start in STARTS:
        first = {"merge": {"start": start}, "grid": {"enabled": False}, "loop": {"rounds": 0}}
        arms[f"{start}, 0 rounds"] = Arm("sheets", first, DRAWN, "rounds")
        arms[f"{start}, 1 round"] = Arm(f"{start}, 0 rounds", {"loop": {"rounds": 1}}, (), "rounds")
        arms[f"{start}, 2 rounds"] = Arm(f"{start}, 1 round", {"loop": {"rounds": 2}}, (), "rounds")
    return arms


def _shortcuts() -> dict[str, Arm]:
    """Each against 12 steps, guidance on half of them, and 16 steps of training."""
    changes: dict[str, dict[str, Any]] = {
        "no shortcut": {},
        "guidance throughout": {"diffusion": {"guided_share": 1}},
        "guidance on a third": {"diffusion": {"guided_share": 0.34}},
        "inner layers every other step": {"diffusion": {"deep_every": 2}},
        "8 steps": {"diffusion": {"steps": 8}},
        "half the training": {"concepts": {"steps": 8, "scene_steps": 5}},
        "training at half size": {"concepts": {"scale": 0.5}},
        "no concepts": {"concepts": {"enabled": False}},
    }
    training = {"method": "lora", "steps": 16, "scene_steps": 10}
    full = {"diffusion": {"steps": 12, "guided_share": 0.5}, "concepts": training}
    return {name: Arm("sheets", overlay(full, own), DRAWN, "shortcuts") for name, own in changes.items()}


ARMS = {
    "sheets": Arm("staged", {}, ("learn", "draw")),
    **_make_a_storyboard(),
    **_plot_n_polish(),
    **_audit_and_repair(),
    **_shortcuts(),
    "with LoRAs": Arm("sheets", {"concepts": {"method": "lora"}}, DRAWN, "adapter"),
    "with the adapter": Arm("sheets", {}, DRAWN, "adapter"),
    "with the adapter and no words": Arm("sheets", {"concepts": {"spell_out_looks": False}}, DRAWN, "adapter"),
    **{f"in {n} steps": Arm("sheets", {"diffusion": {"steps": n}}, DRAWN, "steps") for n in (12, 8, 6, 4)},
    "drawn": Arm("sheets", {}, DRAWN, "default"),
    "finished": Arm("drawn", {}, (), "default"),
}
