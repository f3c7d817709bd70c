"""Separate profiles on one server, and the demo inside a course page."""

import re

import pytest
from playwright.sync_api import expect

from engine.runs import control
from engine.runs.status import read_status
from tests.browser.driver import TOKEN, App, projector
from tests.browser.live import no_runs_left, picture, press, start, status
from tests.waiting import eventually


def offered(app):
    return app.control("run").locator("option").evaluate_all("(options) => options.map((option) => option.value)")


@pytest.fixture
def owner(chromium, server):
    """A new profile that opens the link with the token, as `make run` has the browser do."""
    with projector(chromium, owner=False) as profile:
        tab = App(profile, server)
        yield tab.open(f"train?run=new&steps=600&token={TOKEN}")
        assert not tab.problems


@no_runs_left()
def test_workspaces_are_private_and_a_published_run_is_followed_live(owner, visitor):
    assert "token" not in owner.page.url
    expect(visitor.open("train").page.get_by_text("deleted 30 days after your last visit")).to_be_visible()
    homework = start(visitor, "Step")
    eventually(lambda: read_status(homework).state == "paused")
    press(visitor, "Stop")  # which frees its worker for the next
    expect(status(visitor)).to_contain_text("Stopped")
    lecture = start(owner, "Step")
    expect(status(owner)).to_contain_text("Paused · step 1 of 600")

    visitor.open(f"train?run={lecture.name}")
    expect(visitor.page.get_by_text("is not one of the choices")).to_be_visible()
    assert lecture.name not in offered(visitor)

    owner.page.get_by_role("button", name=re.compile("^Publish")).click()
    press(owner, "Publish it")
    link = owner.page.get_by_test_id("stCode").inner_text()
    assert homework.name not in offered(owner)
    visitor.open(link.strip().removeprefix(visitor.url))
    assert {lecture.name, homework.name} <= set(offered(visitor))
    expect(status(visitor)).to_contain_text("Paused · step 1 of 600")
    expect(visitor.page.get_by_role("button", name=re.compile("Step|Stop|Rename|Delete|Publish"))).to_have_count(0)
    early = picture(visitor, "samples")
    control.step(lecture, 199)
    expect(status(visitor)).to_contain_text("Paused · step 200 of 600")
    assert picture(visitor.settle(), "samples") != early

    press(owner, "Make it private again")
    expect(owner.page.get_by_role("button", name="Publish it")).to_be_visible()
    control.step(lecture)
    expect(visitor.page.get_by_text("is not one of the choices")).to_be_visible()
    assert lecture.name not in offered(visitor.settle())


def test_the_demo_works_inside_a_page_of_another_site(visitor, tmp_path):
    (course := tmp_path / "course.html").write_text(
        f'<iframe src="{visitor.url}demo" width="960" height="720"></iframe>'
    )
    visitor.page.goto(course.as_uri())
    demo = visitor.page.frame_locator("iframe")
    shown = demo.get_by_role("tabpanel")
    demo.get_by_text("von Mises-Fisher, κ = 5").wait_for()
    shown.get_by_role("spinbutton").first.fill("2")
    expect(shown).to_contain_text("von Mises-Fisher, κ = 100")

    demo.get_by_role("tab", name="Compare two clouds").click()
    expect(shown).to_contain_text("petal length")
    shown.get_by_text("deleted after 1 hour").click()
    for number in range(2):
        (table := tmp_path / f"{number}.csv").write_text(f"reach,depth\n{number},2\n3,{number}\n5,9\n")
        shown.locator("input[type=file]").last.set_input_files(table)
        expect(shown.locator(".file-preview")).to_have_count(number + 1)
    expect(shown.locator(".js-plotly-plot").nth(1)).to_contain_text("reach")

    demo.get_by_role("tab", name="Sample and reconstruct").click()
    expect(shown.locator(".imagelayer image")).to_have_count(2)
    demo.get_by_role("tab", name="Bounds").click()
    expect(shown).to_contain_text("With 95% confidence")
    expect(shown.locator(".js-plotly-plot")).to_contain_text("PAC-Bayes")
    expect(shown.locator(".main-svg").first).to_have_css("background-color", "rgb(255, 255, 254)")

    visitor.page.goto(f"{visitor.url}demo/?__theme=dark")
    expect(visitor.page.locator(".main-svg").first).to_have_css("background-color", "rgb(30, 41, 59)")
