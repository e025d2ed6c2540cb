"""The page, used as a person would use it."""

import pytest
from playwright.sync_api import expect

import engine

in_both_browsers = pytest.mark.parametrize("browser", ["chromium", "firefox"], indirect=True)


def title(page):
    return page.locator("#notice strong")


def moves(page):
    return page.locator("#moves > li > button")


def current(page):
    return page.locator("#moves [aria-current]")


def square(page, name):
    return page.locator(f'.square[data-name="{name}"]')


def centre(page, name):
    box = square(page, name).bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def click(page, *names):
    for name in names:
        page.mouse.click(*centre(page, name))


def pieces(page):
    """What is drawn, by the square that lies under each piece."""
    return page.locator(".piece").evaluate_all(
        """(pieces) => Object.fromEntries(pieces.map((piece) => {
            const { x, y, width, height } = piece.getBoundingClientRect();
            return [document.elementFromPoint(x + width / 2, y + height / 2).dataset.name, piece.dataset.piece];
        }))"""
    )


def marked(page, mark):
    return page.locator(f".square.{mark}")


def wait_for_turn(page, plies):
    """Until the game has so many plies and the person is to move, or it is over."""
    page.wait_for_function(
        """(plies) => document.getElementById("resign").disabled
            || (document.querySelector(".movable") && document.querySelectorAll("#moves button").length >= plies)""",
        arg=plies,
    )


def load(page, text):
    page.click("#open")
    page.fill("#pasted", text)
    page.get_by_role("button", name="Load").click()
    expect(page.locator("#open-dialog")).to_be_hidden()


def start(page, **choices):
    for name, value in choices.items():
        page.check(f'input[name="{name}"][value="{value}"]')
    page.get_by_role("button", name="Start", exact=True).last.click()


def play_from(page, fen):
    load(page, fen)
    page.click("#play-here")
    start(page)
    expect(title(page)).to_have_text("Your move")


def saved_games(page):
    page.click("#share")
    if page.context.browser.browser_type.name == "firefox":  # It does not report downloads to Playwright.
        expect(page.locator("#share-dialog")).to_be_visible()
        text = page.input_value("#pdn-out")
    else:
        with page.expect_download() as download:
            page.click("#download")
        text = download.value.path().read_text(encoding="utf-8")
    page.keyboard.press("Escape")
    return list(engine.pdn.read_text(text))
