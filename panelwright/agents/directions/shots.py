"""Changes to a panel's picture as a whole."""

from panelwright import changes
from panelwright.agents.directions.desk import Desk, carry_out, stored
from panelwright.errors import Mistake
from panelwright.memory.panels import Panel, Retouching
from panelwright.tools.briefs import Guide


def _again(panel: Panel) -> Panel:
    return panel.blank().but(take=1 + max([panel.take, *(take.number for take in panel.takes)]))


def _drawn(desk: Desk, number: int) -> Panel:
    [panel] = desk.open([number])
    if panel.image is None:
        raise Mistake(f"Panel {number} has not been drawn yet. Ask again once it is.")
    return panel


@carry_out.register
def _redo(change: changes.Redo, desk: Desk) -> str:
    panels = desk.open(change.panels)
    for panel in map(_again, panels):
        # A new camera leaves the user's sketch of the old one behind.
        guide = None if change.shot or change.angle else panel.guide
        desk.put(
            panel.but(
                shot=change.shot or panel.shot,
                angle=change.angle or panel.angle,
                guide=guide,
                takes_wanted=change.takes,
            )
        )
    how = [change.shot, change.angle, f"in {change.takes} takes" * (change.takes > 1)]
    return ", ".join(filter(None, [f"draw {desk.where(panels)} again", *how]))


@carry_out.register
def _choose(change: changes.Choose, desk: Desk) -> str:
    panel = _drawn(desk, change.panel)
    if not 1 <= change.take <= len(panel.takes):
        more = f'Ask for "3 takes of panel {change.panel}".'
        raise Mistake(f"Panel {change.panel} has {len(panel.takes) or 'no'} takes to choose from. {more}")
    take = panel.takes[change.take - 1]
    desk.put(panel.showing(take).but(take=take.number, attempts=()))
    return f"panel {change.panel} shows take {change.take}"


@carry_out.register
def _follow(change: changes.Follow, desk: Desk) -> str:
    [panel] = desk.open([change.panel])
    # The guide gives each figure a pose of its own.
    panel = panel.parted(panel.players[0].subject) if panel.players else panel
    desk.put(_again(panel).but(guide=Guide(picture=stored(change.picture), kind=change.kind)))
    return f"draw panel {change.panel} again, after your {'sketch' if change.kind == 'sketch' else 'depth map'}"


@carry_out.register
def _put_back(change: changes.PutBack, desk: Desk) -> str:
    [panel] = desk.open([change.panel])
    panel = panel.recast(lambda appearance: appearance.settled()).but(owed=(), retouchings=()).stale()
    desk.put(
        panel.but(image=stored(change.picture), enlarged=None, backdrop=None, own=True, accepted=None, takes_wanted=1)
    )
    return f"your picture is panel {change.panel}"


@carry_out.register
def _retouch(change: changes.Retouch, desk: Desk) -> str:
    panel = _drawn(desk, change.panel)
    asked = Retouching(mask=stored(change.mask), prompt=change.prompt)
    desk.put(panel.but(retouchings=(*panel.retouchings, asked)).stale())
    return f"draw {change.prompt or 'the place'} inside your mask in panel {change.panel}"
