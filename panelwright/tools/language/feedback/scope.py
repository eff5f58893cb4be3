"""Which panels a clause means, from words such as "from panel 4 on" or "everywhere except the kitchen"."""

from panelwright.tools.language.feedback.numbers import numbers_of
from panelwright.tools.language.feedback.request import Unclear, Understand
from panelwright.tools.language.feedback.tokens import Found, Token, Tokens, find, matches, use


def panels_of(token: Token, story: Understand) -> tuple[int, ...]:
    return numbers_of(token) if token.kind == "PANEL" else story.panels_in(numbers_of(token))


def _stretch(found: Found, story: Understand, so_far: set[int], *, onward: bool) -> tuple[int, ...]:
    """The panels of one phrase, with its "after", "until" or "onwards" applied."""
    token, every = found.groups["it"][0], story.numbers
    own, said = panels_of(token, story), {one.word for one in found.groups["lead"]}
    low, high = min(own, default=1), max(own, default=1)
    if said & {"after", "once"}:
        # "After she falls" takes in the fall, and "after panel 3" does not take in panel 3.
        return every[high - (token.value == "described") :]
    if "before" in said:
        return every[: low - 1]
    if "between" in said or (so_far and said & {"to", "through", "until"}):
        return every[min({low, *so_far}) - 1 : high]
    if "until" in said or {"up", "to"} <= said:
        return every[:high]
    if found.groups["on"] or "starting" in said or {"as", "of"} <= said or (onward and "from" in said and low == high):
        return every[low - 1 :]
    return own


def panels_in(tokens: Tokens, story: Understand, *, onward: bool = False) -> tuple[int, ...]:
    """Empty if none is named. `onward` says whether a bare "from panel 3" runs to the end."""
    chosen: dict[str, set[int]] = {}
    for found in matches("<stretch>|(?P<end><at_an_end>)", tokens):
        if found.groups["end"]:
            key, numbers = "PANEL", {1 if find("start|beginning|opening|opener|open", found.tokens) else story.panels}
        elif (token := found.groups["it"][0]).value == "place":
            continue
        else:
            excepts = find("except|and" if "except" in chosen else "except", found.groups["lead"])
            key = "except" if excepts else "all" if token.value == "all" else token.kind
            numbers = set(_stretch(found, story, chosen.get("PANEL", set()), onward=onward))
        chosen.setdefault(key, set()).update(numbers)
        use(found.tokens)
    if not chosen:
        return ()
    panels = chosen.get("PANEL", chosen.get("SCENE", set(story.numbers)))
    if find("PANEL and ... SCENE|SCENE and ... PANEL", tokens):
        panels |= chosen.get("SCENE", set())
    if not (panels := panels - chosen.get("except", set())):
        raise Unclear("That leaves no panel. Which do you mean?")
    return tuple(sorted(panels))
