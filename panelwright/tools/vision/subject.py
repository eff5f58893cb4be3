"""Picks out the subject of a picture that the profile's finder does not know, such as a photograph."""

from PIL import Image

from panelwright.tools.bench import Bench
from panelwright.tools.vision.masks import Mask
from panelwright.tools.vision.memo import fingerprint, remembered
from panelwright.tools.vision.proposals import Proposal, in_box, is_thing, propose, wholes
from panelwright.tools.vision.viewer import answers_to
from panelwright.values import Box

ASKED = 3
CROPPED = Box(left=0.04, top=0.04, right=0.96, bottom=0.96)
"""Where the subject is, if the picture was cropped to it."""
SIZEABLE = 0.06
"""Of the picture. Anything smaller may be only an eye, in a portrait that fills the frame."""


def _choose(bench: Bench, picture: Image.Image, label: str) -> Proposal | None:
    framed = in_box(bench, picture, CROPPED)
    found = wholes(propose(bench, picture) + [framed] * is_thing(framed))
    rivals = [one for one in found if one is found[0] or one.within(found[0]) < 0.5][:ASKED]
    if not rivals:
        return None
    first, *others = rivals
    if first.area > SIZEABLE and all(one.promise < 0.6 * first.promise for one in others):
        return first
    named = (one for one in rivals if answers_to(bench, picture, one.mask(picture.size), label) > 0.9)
    return next(named, first if first.area > SIZEABLE else None)


def striking_subject(bench: Bench, picture: Image.Image, label: str) -> Mask | None:
    """The whole thing that draws the eye most. Between several, the label decides."""
    chosen = remembered(bench, "subjects", (fingerprint(picture), label), lambda: _choose(bench, picture, label))
    return chosen.mask(picture.size) if chosen else None
