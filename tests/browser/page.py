"""The page, used as a person would use it."""

import re

import pytest
from playwright.sync_api import expect

import engine

in_both_browsers = pytest.mark.parametrize("browser", ["chromium", "firefox"], indirect=True)
FILE = """[Event "Club"] [White "Ann"] [Black "Ben"] [Result "2-0"] [GameType "20"] [Annotator "Cy"]
{Intro} 1. 32-28! 18-23 {usual} (1... 19-23 2. 28x19 $14 (2. 28x19 14x23) {even}) 2. 37-32 23-29 *

[White "Di"] [Black "Ed"] [Result "1-0"] [GameType "21"] [FEN "B:W27,31:B17,19"]
21. 17-22 {holds} *
"""
BLUNDER_POSITION = "W:W13,18,27:B1,4,5"  # for 13-9


def title(page):
    return page.locator("#notice strong")


def text(page):
    return page.locator("#notice p")


def listed(page, where="games"):
    return page.locator(f"#{where} li > button:first-child")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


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


def move(page, route):
    """By clicks, once the board takes a move."""
    names = re.split("[-x:]", route)
    expect(square(page, names[0])).to_have_class(re.compile("movable"))
    click(page, *names)


def tried(page, route):
    move(page, route)
    expect(current(page)).to_contain_text(route)


def typed(page, *texts):
    for each in texts:
        page.fill("#typed", each)
        page.keyboard.press("Enter")
    page.keyboard.press("Escape")


def comment(page, remark):
    page.click("#comment")
    page.fill("#notes", remark)
    press(page, "Keep")
    expect(page.locator("#moves")).to_contain_text(remark)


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


def load(page, source, chooser="#chosen-file"):
    """Pasted text, or a path."""
    page.click("#open")
    if isinstance(source, str):
        page.fill("#pasted", source)
    else:
        page.set_input_files(chooser, source)
    press(page, "Load")
    expect(page.locator("#open-dialog")).to_be_hidden()


def reopen(page, heading):
    page.click("#open")
    listed(page, "shelf").filter(has_text=heading).first.click()
    expect(page.locator("#open-dialog")).to_be_hidden()


def start(page, **choices):
    for name, value in choices.items():
        page.check(f'#new-form [name="{name}"][value="{value}"]')
    page.get_by_role("button", name="Start", exact=True).last.click()
    expect(page.locator("#new-dialog")).to_be_hidden()


def play_from(page, fen, **choices):
    load(page, fen)
    page.click("#play-here")
    start(page, **choices)
    expect(title(page)).to_have_text("Your move")


def saved_text(page):
    page.click("#save")
    if page.context.browser.browser_type.name == "firefox":  # It does not report downloads to Playwright.
        expect(page.locator("#save-dialog")).to_be_visible()
        pdn = page.input_value("#pdn-out")
    else:
        with page.expect_download() as download:
            page.click("#download")
        pdn = download.value.path().read_text(encoding="utf-8")
    page.keyboard.press("Escape")
    return pdn


def saved_games(page):
    return list(engine.pdn.read_text(saved_text(page)))
