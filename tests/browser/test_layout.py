"""What a person needs is in sight, on phones and on laptops."""

import pytest
from browser.page import (
    BLUNDER_POSITION,
    FILE,
    centre,
    current,
    in_both_browsers,
    load,
    move,
    pieces,
    play_from,
    square,
    start,
    title,
)
from playwright.sync_api import expect


def size(width, height):
    return {"viewport": {"width": width, "height": height}}


def expect_in_sight(*locators):
    for locator in locators:
        expect(locator).to_be_in_viewport(ratio=0.99)


@in_both_browsers
def test_a_short_phone_shows_the_main_variants_and_a_warnings_buttons(visit):
    page = visit(**size(375, 553))
    expect_in_sight(page.locator("#hint"))
    page.click("#new")
    expect_in_sight(page.locator("#new-variants label").first, page.locator("#new-form .primary"))
    page.keyboard.press("Escape")
    play_from(page, BLUNDER_POSITION)
    move(page, "13-9")
    expect(title(page)).to_have_text("13-9 is a blunder")
    expect_in_sight(page.locator("#board"), *page.locator("#notice button").all())


@in_both_browsers
def test_a_short_laptop_has_room_for_the_moves_and_for_whole_lines(visit):
    page = visit(**size(1366, 650))
    load(page, FILE)
    expect(page.locator("#lines li")).to_have_count(3)
    assert page.locator("#moves").bounding_box()["height"] >= 240
    twelve_plies = "(line) => { line.textContent = '32x28 '.repeat(12); return line.scrollHeight - line.clientHeight }"
    assert page.locator("#lines span").first.evaluate(twelve_plies) <= 1
    expect_in_sight(page.locator("#board"), page.locator("#delete"))


def test_a_laptop_shows_the_drills_and_the_explorer_without_scrolling(visit):
    page = visit(**size(1280, 800))
    load(page, FILE)
    expect_in_sight(page.locator("#mode-drill"), page.locator("#tab-explorer"))
    page.click("#tab-explorer")
    expect_in_sight(page.locator("#explored-moves"), page.locator("#explored-games li").first)


@pytest.mark.parametrize("width", [320, 601, 768, 1101])
def test_no_width_scrolls_sideways(visit, width):
    page = visit(**size(width, 700))
    load(page, FILE)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    expect_in_sight(page.locator("#board"), page.locator("#new"))


def test_a_swipe_over_the_board_scrolls(visit):
    page = visit(**size(320, 568), has_touch=True, is_mobile=True)
    page.click("#new")
    start(page, variant="international")
    load(page, FILE)
    expect(page.locator("#hint")).to_be_enabled()
    for name in ("31", "27", "27"):
        square(page, name).tap()
    expect(current(page)).to_contain_text("31-27")
    (x, y), before = centre(page, "29"), pieces(page)
    finger = page.context.new_cdp_session(page)
    for kind, rise in (("touchStart", 0), *(("touchMove", rise) for rise in range(10, 110, 10))):
        finger.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y - rise}]})
    finger.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    page.wait_for_function("scrollY > 0 && visualViewport.scale === 1")
    page.evaluate("scrollTo(0, 0)")
    assert pieces(page) == before
