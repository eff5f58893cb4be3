"""What the vision-language model is asked: closed questions if it is small, the paper's comparison if it is strong."""

from collections.abc import Iterator, Sequence

from PIL import Image
from pydantic import ValidationError

from panelwright.tools.audit.figure import Sighting, Suspicion
from panelwright.tools.bench import Bench
from panelwright.tools.language.ask import Reply, Text
from panelwright.tools.vision import masks
from panelwright.tools.vision.align import Figure
from panelwright.tools.vision.memo import remembered
from panelwright.tools.vision.viewer import viewer
from panelwright.values import Fault, Part, Zone

SIDE = 512
ASKED: dict[Zone, tuple[str, Part]] = {
    "head": ("a hat", "hat"),
    "face": ("glasses", "glasses"),
    "neck": ("a scarf", "scarf"),
}
SURE, UNSEEN = 0.8, 0.03
COMPARE = (
    "The first picture is the model sheet of {name}, a {label}. The second shows {name} on this page of a story: "
    '"{page}". List each way in which the clothes, hair, fur, face or accessories differ. Ignore pose, expression, '
    "light and background. For each, say whether the page intends it, and whether the part can be seen in both."
)


class Mismatch(Reply):
    zone: Zone
    trait: Text
    expected: Text
    seen: Text
    intended: bool
    visible: bool


class Comparison(Reply):
    mismatches: list[Mismatch]


def _portrait(figure: Figure) -> Image.Image:
    return masks.cut_out(figure.picture, figure.mask, SIDE, 0.9, "white")[0]


def _in_both(one: Sighting, questions: Sequence[str]) -> Iterator[tuple[float, float]]:
    """The chance of a yes for the sheet, and for the panel."""
    bench, profile = one.bench, one.bench.profile
    key = one.target.sheet, one.target.label, profile.language.viewer, *questions
    wanted = remembered(bench, "answers", key, lambda: viewer(bench).chances(_portrait(one.sheet.figure), questions))
    return zip(wanted, viewer(bench).chances(_portrait(one.upright), questions), strict=True)


def closed_question(one: Sighting, doubt: Suspicion) -> Suspicion:
    """Asks both pictures about what is usually worn there. A small model says yes too seldom, but seldom wrongly."""
    if not doubt.shape or doubt.zone not in ASKED:
        return doubt
    thing, part = ASKED[doubt.zone]
    [(wanted, seen)] = _in_both(one, [f"Is this character wearing {thing}?"])
    if min(wanted, seen) > 0.5 and part != "hat":  # under a hat, the hair may still differ
        return doubt._replace(hidden=f"there {'are' if part == 'glasses' else 'is'} {thing} in both")
    lost, listed = wanted > seen, bool(one.target.look and one.target.look.trait(part))
    if max(wanted, seen) < SURE or min(wanted, seen) > UNSEEN or (listed and not lost):
        return doubt
    problem = f"{one.target.name} " + (f"lacks the {part} of the sheet" if lost else f"has {thing}, unlike the sheet")
    told = {"expected": thing, "seen": "none"} if lost else {"expected": "none", "seen": thing}
    fault = one.fault("lost" if lost else "gained", part, problem, doubt.fault.region, **told)
    return doubt._replace(fault=fault, strength=max(1, doubt.strength))


def comparison(one: Sighting, page: str) -> Iterator[Suspicion]:
    """A claim counts only if each picture, shown alone and asked about plainly, bears it out."""
    prompt = COMPARE.format(name=one.target.name, label=one.target.label, page=page)
    pictures = _portrait(one.sheet.figure), _portrait(one.upright)
    said = viewer(one.bench).reply(pictures, prompt, Comparison.model_json_schema(), one.bench.check)
    try:
        claims = Comparison.model_validate(said).mismatches[:4]
    except ValidationError:
        return
    for claim in claims:
        problem = f"{one.target.name}'s {claim.trait} is {claim.seen} where the sheet has {claim.expected}"
        fault = one.fault("gained", claim.trait, problem, expected=claim.expected, seen=claim.seen)
        doubt = "the page intends it" if claim.intended else "that part cannot be seen" * (not claim.visible)
        if not doubt:
            questions = [
                f"Is this true of the character: {claim.trait}: {state}?" for state in (claim.expected, claim.seen)
            ]
            (was_so, is_so), (was_new, is_new) = _in_both(one, questions)
            doubt = "a second look does not bear it out" * (min(was_so, is_new, 1 - is_so, 1 - was_new) < SURE)
        yield Suspicion(fault, claim.zone, 1, doubt)


def actions(bench: Bench, picture: Image.Image, sightings: Sequence[Sighting]) -> Iterator[Fault]:
    """Each is asked about both ways round, so that a model which only ever says no finds nothing."""
    for one in (one for one in sightings if one.target.action):
        who, action = f"the {one.target.label}", one.target.action
        questions = f"Is {who} {action}?", f"Is {who} doing something other than {action}?"
        doing, other = viewer(bench).chances(picture, questions)
        if (confidence := min(1 - doing, other)) >= SURE:
            problem = f"{one.target.name} is not {action}"
            yield one.fault("action", "action", problem, expected=action, confidence=round(confidence, 2))


def same_place(bench: Bench, plate: Image.Image, picture: Image.Image) -> bool:
    """Unless the model says clearly, and both ways round, that they are two places."""
    pair = Image.new("RGB", (2 * SIDE, SIDE))
    for index, one in enumerate((plate, picture)):
        pair.paste(one.resize((SIDE, SIDE)), (index * SIDE, 0))
    questions = "Could both halves show one place, from any angle?", "Do the two halves show two different places?"
    same, different = viewer(bench).chances(pair, questions)
    return min(1 - same, different) < SURE
