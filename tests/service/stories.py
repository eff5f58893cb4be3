"""What the service's tests share."""

from tests.conftest import PLAN


def plan(pages):
    """One character in one place, which leaves little to learn."""
    story = [
        {
            "Text": "Mina waved at the sea.",
            "Image_Prompt": "Mina is waving with her hand.",
            "Location_Description": "A sandy beach",
        }
        for _ in range(pages)
    ]
    return {"Main Characters": PLAN["Main Characters"][:1], "Story": story}


def shown(project, key="image"):
    return [panel[key] for panel in project["storyboard"]["panels"]]


def wait_for(server, name, agent):
    """Returns once that agent has been given a turn."""
    for event in server.events(name):
        if event["event"] == "entry" and event["data"]["agent"] == agent:
            return
        assert event["event"] != "project" or event["data"]["in_queue"], event["data"]["failure"]


def calls_made(server, name):
    lines = server.get(f"{name}/transcript")
    return [(line["text"], str(line["inputs"])) for line in lines if line["kind"] == "call" and not line["reused"]]
