"""Answers "what does this change touch?", so that only that is drawn again."""

import networkx as nx

from panelwright.memory.panels import Panel
from panelwright.memory.sheets import Sheet
from panelwright.memory.story import Story


def sheets_of(panel: Panel) -> list[str]:
    used = [panel.plate, *(sheet for a in panel.appearances for sheet in (a.sheet, a.holding))]
    return [sheet for sheet in used if sheet]


def graph(story: Story) -> "nx.DiGraph[tuple[str, str]]":
    """Edges run from a character, prop or scene to its sheets, and from a sheet to the panels drawn from it."""
    edges: nx.DiGraph[tuple[str, str]] = nx.DiGraph()
    edges.add_edges_from((("subject", sheet.subject), ("sheet", sheet.id)) for sheet in story.sheets.values())
    edges.add_edges_from((("sheet", sheet), ("panel", p.id)) for p in story.panels for sheet in sheets_of(p))
    return edges


def touched(story: Story, subject: str) -> list[Panel]:
    reached = nx.descendants(graph(story), ("subject", subject))
    return [panel for panel in story.panels if ("panel", panel.id) in reached]


def sheets_in_use(story: Story) -> list[Sheet]:
    """Those that a panel is held to. A prop seen only once has nothing to stay consistent with."""
    edges = graph(story)
    return [
        s for s in story.sheets.values() if edges.out_degree(("sheet", s.id)) > (s.kind == "prop" and not s.supplied)
    ]


def sheets_wanted(story: Story) -> list[Sheet]:
    """Those in use, each character's own, and those that any of them is yet to be made from; bases first."""
    wanted = {sheet.id for sheet in sheets_in_use(story)} | {story.main(who.id) for who in story.characters}
    for sheet in reversed(story.sheets.values()):
        if sheet.id in wanted and sheet.base and not sheet.picture:
            wanted.add(sheet.base.sheet)
    return [sheet for sheet in story.sheets.values() if sheet.id in wanted]
