"""Answers "what does this change touch?", so that only that is drawn again."""

import networkx as nx

from panelwright.memory.story import Panel, Sheet, Story


def graph(story: Story) -> "nx.DiGraph[tuple[str, str]]":
    """Edges run from a character, prop or scene to its sheets, and from a sheet to the panels drawn from it."""
    edges: nx.DiGraph[tuple[str, str]] = nx.DiGraph()
    edges.add_edges_from((("subject", sheet.subject), ("sheet", sheet.id)) for sheet in story.sheets.values())
    for panel in story.panels:
        used = [panel.scene, *(sheet for a in panel.appearances for sheet in (a.sheet, a.holding))]
        edges.add_edges_from((("sheet", sheet), ("panel", panel.id)) for sheet in used if sheet)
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
