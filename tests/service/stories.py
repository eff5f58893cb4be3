"""What the service's tests share."""

from tests.conftest import PLAN


def plan(pages):
    """One character in one place, which leaves little to learn."""
    story = [
        {"Text": f"Page {number}.", "Image_Prompt": "Mina waving.", "Location_Description": "A sandy beach"}
        for number in range(1, pages + 1)
    ]
    return {"Main Characters": PLAN["Main Characters"][:1], "Story": story}


def shown(project, key="image"):
    return [panel[key] for panel in project["storyboard"]["panels"]]


def wait_for(server, name, kind, **fields):
    """The first event of that kind whose data has these fields."""
    return next(e["data"] for e in server.events(name) if e["event"] == kind and fields.items() <= e["data"].items())


def calls_made(server, name):
    lines = server.get(f"{name}/transcript")
    return [(line["text"], str(line["inputs"])) for line in lines if line["kind"] == "call" and not line["reused"]]
