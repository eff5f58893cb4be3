"""Jobs and parts that a person is known by, each as a costume."""

from typing import Any, NamedTuple

ANYONE = ("woman", "man", "woman", "man", "girl", "boy")
GROWN_UPS = ("woman", "man", "woman", "man", "grandma", "grandpa")


class Role(NamedTuple):
    kinds: tuple[str, ...]
    costume: dict[str, Any]  # fields of a character; the colours that it leaves open are chosen freely
    synonyms: tuple[str, ...] = ()


ROLES = {
    "farmer": Role(GROWN_UPS, {"garment": "overalls", "hat": "hat", "hat_colour": "yellow"}, ("gardener",)),
    "scientist": Role(ANYONE, {"garment": "coat", "top": "white", "glasses": True}, ("chemist", "professor")),
    "doctor": Role(GROWN_UPS, {"garment": "coat", "top": "white"}, ("nurse", "vet")),
    "chef": Role(ANYONE, {"garment": "apron", "hat": "chef hat", "hat_colour": "white"}, ("baker", "cook")),
    "explorer": Role(
        ANYONE,
        {"garment": "shirt", "hat": "hat", "hat_colour": "brown", "backpack": "green"},
        ("archaeologist", "hiker"),
    ),
    "astronaut": Role(ANYONE, {"garment": "suit", "top": "white", "hat": "space helmet", "hat_colour": "white"}),
    "firefighter": Role(ANYONE, {"garment": "suit", "top": "yellow", "hat": "helmet", "hat_colour": "red"}),
    "police officer": Role(
        GROWN_UPS, {"garment": "suit", "top": "blue", "hat": "police cap", "hat_colour": "blue"}, ("guard",)
    ),
    "builder": Role(
        GROWN_UPS, {"garment": "overalls", "top": "orange", "hat": "helmet", "hat_colour": "yellow"}, ("worker",)
    ),
    "pirate": Role(ANYONE, {"garment": "shirt", "striped": True, "hat": "pirate hat", "hat_colour": "black"}),
    "knight": Role(ANYONE, {"garment": "suit", "top": "gray", "hat": "knight helmet", "hat_colour": "gray"}),
    "superhero": Role(ANYONE, {"garment": "suit", "cape": "red", "glasses": False}, ("hero",)),
    "wizard": Role(("grandpa", "grandpa", "man", "boy"), {"garment": "robe", "hat": "wizard hat"}, ("magician",)),
    "witch": Role(("woman", "grandma", "girl"), {"garment": "robe", "hat": "wizard hat", "hat_colour": "black"}),
    "king": Role(("man", "grandpa"), {"garment": "robe", "hat": "crown", "cape": "red"}),
    "queen": Role(("woman", "grandma"), {"garment": "robe", "hat": "crown", "cape": "red"}),
    "prince": Role(("boy",), {"garment": "coat", "hat": "crown"}),
    "princess": Role(("girl",), {"garment": "dress", "hat": "crown"}),
}
