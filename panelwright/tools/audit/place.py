"""Is it the plate's place? Whatever the camera does, the colours that fill the backdrop should fill the plate too."""

from PIL import Image
from scipy.spatial.distance import cdist

from panelwright.tools.audit import opinions
from panelwright.tools.audit.figure import Suspicion
from panelwright.tools.bench import Bench
from panelwright.tools.requests import Inspection
from panelwright.tools.vision import masks
from panelwright.tools.vision.colours import Lab, colour_name, lab
from panelwright.tools.vision.masks import Mask
from panelwright.tools.vision.scale import resized
from panelwright.values import WHOLE, Fault

GLIMPSE = (32, 32)
ZOOM = 8
"""A closer view may give a colour this many times its share of the plate."""
ANOTHER_PLACE = 0.5
"""Another angle brings new colours into view. In another place, this share of each side's is unknown to the other."""


def _new(colours: Lab, known: Lab, tolerance: float) -> Mask:
    here, there = ((cdist(colours, among) < tolerance).mean(1) for among in (colours, known))
    new: Mask = here > ZOOM * there
    return new


def suspect(bench: Bench, request: Inspection, picture: Image.Image, figures: Mask, frontal: bool) -> Suspicion | None:
    plate, settings = bench.picture(request.plate), bench.profile.audit
    backdrop = ~resized(masks.grow(figures, max(4, min(picture.size) / 64)), GLIMPSE)
    if not backdrop.any():
        return None
    seen, wanted = lab(picture.resize(GLIMPSE))[backdrop], lab(plate.resize(GLIMPSE)).reshape(-1, 3)
    tolerance = settings.scene_tolerance * (0.4 if frontal else 1)
    gained, lost = _new(seen, wanted, tolerance), _new(wanted, seen, tolerance)
    if (strength := float(gained.sum() / ((0.15 if frontal else 0.3) * max(len(seen), 256)))) < 1:
        return None
    expected, shown = colour_name(wanted), colour_name(seen[gained])
    problem = f"the place is {'another ' * (shown == expected)}{shown} where its plate is mostly {expected}"
    fault = Fault(
        subject=None, kind="scene", problem=problem, expected=expected, seen=shown, region=WHOLE, confidence=0
    )
    if request.relit:
        return Suspicion(fault, "whole", strength, "the story changes the light")
    # With nobody in it, nothing says that the panel was drawn from its plate.
    free_camera = not (request.cast and frontal) or any(target.foreign for target in request.cast)
    if free_camera and min(gained.mean(), lost.mean()) < ANOTHER_PLACE:
        same = settings.asks != "comparison" or opinions.same_place(bench, plate, picture)
        return Suspicion(fault, "whole", strength, "it may be the same place from another angle" * same)
    return Suspicion(fault, "whole", strength)
