"""The studio in real Chromium."""

import io
import json
import re
import shutil

import pytest
from axe_playwright_python.sync_playwright import Axe
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from benchmarks.serving import PATIENCE, Server
from panelwright import Project
from tests.looking import red_to_green, traits
from tests.service.stories import plan, shown
from tests.test_story import repaint

MARKUP = "<img src=x onerror=\"document.title='run'\"><b>bold</b>"
expect.set_options(timeout=PATIENCE * 1000 / 5)


@pytest.fixture(scope="module")
def browser(finished):
    """Playwright keeps an event loop running, beside which no story can be made."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium, "These tests need Chromium on the PATH: apt-get install chromium"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser, server):
    """No test may raise an error in the page, or make it ask another host for anything."""
    with browser.new_context(
        base_url=server.url, viewport={"width": 1280, "height": 1200}, reduced_motion="reduce"
    ) as tab:
        page, faults, own = tab.new_page(), [], (server.url, "data:", "blob:")
        page.on("pageerror", faults.append)
        page.on("console", lambda said: "Content Security Policy" in said.text and faults.append(said.text))
        page.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
        yield page
    assert not faults


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def visit(page, tab):
    page.get_by_role("navigation").get_by_role("link", name=tab).click()


def captions(page, *texts):
    for number, text in enumerate(texts, 1):
        expect(page.get_by_label(f"Caption of panel {number}")).to_have_value(text)


def assert_accessible(page):
    assert [(fault["id"], fault["nodes"][0]["html"]) for fault in Axe().run(page).response["violations"]] == []


def test_a_line_becomes_a_plan_that_is_edited_and_then_drawn(page, server, finished):
    page.goto("/")
    page.get_by_label("Your story, in a line").fill("A fox")
    page.get_by_label("Panels").fill("2")
    page.get_by_label("Let me edit the plan first").check()
    assert_accessible(page)
    press(page, "Make the storyboard")
    expect(page.get_by_text("The plan is ready")).to_be_visible()
    page.get_by_label("Caption of panel 2").fill("My own words.")
    page.keyboard.press("Enter")
    page.locator("button.member").first.click()
    page.get_by_label("Use my picture").set_input_files(finished.folder / finished.story.sheets["mina"].picture)
    expect(page.get_by_role("dialog").get_by_alt_text("The sheet for")).to_be_visible()
    page.keyboard.press("Escape")
    assert page.locator(".panel img").count() == 0
    press(page, "Draw the cast")
    expect(page.get_by_text("The cast and places are drawn")).to_be_visible()
    press(page, "Draw the panels")
    expect(page.get_by_text("Finished", exact=True)).to_be_visible()
    expect(page.locator(".panel img")).to_have_count(2)
    assert shown(server.get(page.url.split("/")[-2]), "text")[1] == "My own words."


def test_the_board_is_reordered_by_mouse_and_keyboard_locked_and_undone(page, server, story):
    page.goto(f"/#/{story}/board")
    first, second, third = shown(server.get(story), "text")
    page.get_by_label("Open panel 2").drag_to(page.get_by_label("Open panel 1"))
    captions(page, second, first, third)
    page.get_by_label("Move panel 3 earlier").focus()
    page.keyboard.press("Enter")
    expect(page.get_by_label("Move panel 2 earlier")).to_be_focused()
    page.keyboard.press("Enter")
    captions(page, third, second, first)
    press(page, "Lock panel 1")
    expect(page.get_by_label("Redo panel 1")).to_be_disabled()
    assert shown(server.settled(story), "locked") == [True, False, False]
    assert_accessible(page)
    press(page, "Undo")
    expect(page.get_by_label("Redo panel 1")).to_be_enabled()
    assert shown(server.settled(story), "text") == [third, second, first]


def test_feedback_mid_run_shows_how_it_was_understood_or_asks(page, server):
    name = server.create(plan(12))
    page.goto(f"/#/{name}/board")
    expect(page.get_by_alt_text("The picture being drawn")).to_be_visible()
    notes = page.get_by_label("Your notes and their answers")
    for said, answer in (("make scene 1 night", "The light is night in"), ("make Zed's coat green", "A question")):
        page.get_by_label("Feedback", exact=True).fill(said)
        page.keyboard.press("Enter")
        expect(notes).to_contain_text(answer)
    press(page, "Pause")
    expect(page.get_by_role("button", name="Go on")).to_be_visible()
    assert set(shown(server.get(name), "light")) == {"night"}


def test_findings_are_drawn_dismissed_and_repaired_and_the_versions_compared(page, server, story):
    project = Project(server.library / story)
    for number in (1, 2):
        repaint(project, number, red_to_green)
    page.goto(f"/#/{story}/audit")
    press(page, "Check again")
    faulty = [page.locator(".faulty", has_text=f"Panel {number}") for number in (1, 2)]
    expect(faulty[1].locator(".mark").first).to_be_visible()
    assert "Mina" in faulty[1].inner_text()
    assert_accessible(page)
    for left in reversed(range(len(server.settled(story)["storyboard"]["panels"][0]["findings"]))):
        faulty[0].get_by_role("button", name="Dismiss").first.click()
        expect(faulty[0].locator(".mark")).to_have_count(left)
    faulty[1].get_by_role("button", name="Accept and repair").first.click()
    expect(faulty[1]).to_have_count(0)
    server.settled(story)
    assert [traits(project, number, "mina")["top"] for number in (1, 2)] == ["green", "red"]
    assert not project.story.panels[0].findings
    expect(page.get_by_role("img", name="On model")).to_have_accessible_name(re.compile(r"audit, \d\d%.*round 1"))
    visit(page, "Versions")
    expect(page.get_by_role("slider", name="panel 2")).to_be_attached()
    assert page.get_by_role("slider").count() == 1
    assert_accessible(page)


def test_a_painted_mask_changes_only_what_is_under_it(page, server, story):
    def corners():
        picture = Image.open(
            io.BytesIO(server.http.get(f"/api/projects/{story}/{shown(server.settled(story))[1]}").content)
        )
        return picture.crop((0, 0, 200, 200)).tobytes(), picture.crop((256, 0, 512, 512)).tobytes()

    before = corners()
    page.goto(f"/#/{story}/board")
    press(page, "Open panel 2")
    press(page, "Paint a mask")
    canvas = page.locator("canvas")
    canvas.drag_to(canvas, source_position={"x": 50, "y": 60}, target_position={"x": 130, "y": 110})
    page.get_by_label("What to draw there").fill("a red balloon")
    assert_accessible(page)
    press(page, "Redraw inside the mask")
    expect(page.get_by_role("dialog")).to_have_count(0)
    after = corners()
    assert (after[0] != before[0], after[1] == before[1]) == (True, True)


def test_a_panel_leads_to_its_reasons_and_to_its_tool_calls(page, story):
    page.goto(f"/#/{story}/board")
    press(page, "Open panel 2")
    press(page, "Why does it look like this?")
    expect(page.get_by_role("dialog")).to_contain_text("a <mina> girl")
    press(page, "See every tool call")
    expect(page.get_by_role("combobox", name="Panel")).to_have_value("p2")
    page.get_by_role("combobox", name="Agent").select_option("Merge Renderer")
    expect(page.locator(".turn:not(.merge_renderer)")).to_have_count(0)
    page.get_by_text("merge_panels").click()
    expect(page.locator(".call[open]")).to_contain_text("Prompts")
    assert_accessible(page)


def test_it_is_read_and_downloaded_on_a_phone_and_words_stay_words(page, server, story):
    words = [{"op": "caption", "panel": 2, "text": MARKUP}, {"op": "retitle", "title": MARKUP}]
    server.post(f"{story}/changes", changes=[*words, {"op": "rename", "who": "Bolt", "name": MARKUP}])
    server.settled(story)
    page.set_viewport_size({"width": 360, "height": 740})
    for address in ("/", *(f"/#/{story}/{tab}" for tab in ("transcript", "versions", "audit", "board"))):
        page.goto(address)
        expect(page.locator("body")).to_contain_text(MARKUP)
        assert page.locator("img[src=x]").count() == 0
        assert page.evaluate("[...document.querySelectorAll('html, main')].every(e => e.scrollWidth <= 360)"), address
    press(page, "Read")
    expect(page.get_by_role("button", name="Next page")).to_be_focused()
    page.keyboard.press("ArrowRight")
    expect(page.get_by_role("dialog").locator("figcaption")).to_have_text(MARKUP)
    page.keyboard.press("Escape")
    press(page, "Download")
    with page.expect_download() as download:
        press(page, "PNG, sheet")
    assert Image.open(download.value.path()).width > 3 * 256


def test_mistakes_are_explained(page):
    page.goto("/#/nothing/board")
    expect(page.get_by_text("There is no such project.")).to_be_visible()
    page.get_by_text("Back to your stories").click()
    broken = {"name": "plan.json", "mimeType": "application/json", "buffer": json.dumps({"Story": []}).encode()}
    page.get_by_label("Script or story").set_input_files(broken)
    press(page, "Make the storyboard")
    expect(page.get_by_role("alert")).to_contain_text("plan.json")


def test_a_private_studio_asks_for_its_token(browser, tmp_path, finished):
    shutil.copytree(finished.folder, tmp_path / "library" / "story")
    token = {"PANELWRIGHT_TOKEN": "a-token-for-this-test"}
    with Server(tmp_path / "library", "--profile", "pocket", environment=token) as own, browser.new_page() as page:
        page.goto(f"{own.url}/#/story/board")
        page.get_by_label("Its token").fill("a guess")
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_contain_text("not this server's token")
        page.get_by_label("Its token").fill(*token.values())
        page.keyboard.press("Enter")
        expect(page.locator(".panel img").first).to_have_js_property("naturalWidth", 512)
        own.process.terminate()
        expect(page.get_by_role("alert")).to_contain_text("The connection is lost")


def test_the_api_page_needs_no_other_host(page):
    page.goto("/docs")
    expect(page.get_by_text("/api/uploads")).to_be_visible()
