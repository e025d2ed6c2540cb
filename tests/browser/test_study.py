import json
import re
from pathlib import Path

import pytest
from browser.page import (
    centre,
    click,
    current,
    in_both_browsers,
    load,
    moves,
    pieces,
    saved_games,
    square,
    start,
    title,
)
from playwright.sync_api import expect
from web.serving import serving

from engine import pdn

FILE = """[Event "Club"] [White "Ann"] [Black "Ben"] [Result "2-0"] [GameType "20"] [Annotator "Cy"]
{Intro} 1. 32-28! 18-23 {usual} (1... 19-23 2. 28x19 $14 (2. 28x19 14x23) {even}) 2. 37-32 23-29 *

[White "Di"] [Black "Ed"] [Result "1-0"] [GameType "21"] [FEN "B:W27,31:B17,19"]
21. 17-22 {holds} *
"""


def written(games):
    return "".join(map(pdn.write_game, games))


def tried(page, move):
    click(page, *move.split("-"))
    expect(current(page)).to_contain_text(move)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


@pytest.fixture
def page(visit):
    page = visit()
    load(page, FILE)
    page.uncheck("#engine")
    return page


@in_both_browsers
def test_a_file_is_saved_whole_with_the_changes(page):
    assert written(saved_games(page)) == written(pdn.read_text(FILE))
    tried(page, "31-27")
    page.click("#comment")
    page.fill("#notes", "my idea")
    page.check('input[name="mark"][value="!?"]')
    press(page, "Keep")
    expect(page.locator("#moves")).to_contain_text("my idea")
    assert written(saved_games(page)) == written(pdn.read_text(FILE.replace("32-28!", "32-28! (31-27!? {my idea})")))


@in_both_browsers
def test_a_reload_keeps_the_place_in_a_variation(page):
    tried(page, "31-27")
    tried(page, "19-24")
    before = pieces(page)
    page.reload()
    expect(current(page)).to_contain_text("19-24")
    assert pieces(page) == before
    page.click("#promote")
    expect(moves(page)).to_have_text(["31-27", "19-24"])
    page.click("#delete")
    expect(moves(page)).to_have_text(["31-27"])
    press(page, "Undo")
    expect(moves(page)).to_have_count(2)
    assert len(saved_games(page)[0].nodes[0].variations[0].nodes) == 4


def test_a_move_tried_at_the_end_stays_out_of_the_record(page):
    page.keyboard.press("End")
    expect(current(page)).to_contain_text("23-29")
    page.fill("#typed", "34x23")
    page.keyboard.press("Enter")
    expect(current(page)).to_contain_text("34x23")
    assert len(saved_games(page)[0].moves) == 4


def test_the_list_puts_the_first_mover_first_and_the_arrows_still_step(page):
    expect(page.locator("#games option").last).to_contain_text("Ed \u2013 Di 1-0")
    page.focus("#games")
    page.select_option("#games", index=1)
    expect(page.locator("#moves")).to_contain_text("21")
    page.keyboard.press("ArrowRight")
    expect(current(page)).to_contain_text("17-22")


def test_work_that_was_replaced_comes_back(page):
    tried(page, "31-27")
    page.click("#open")
    expect(page.locator("#open-keeps")).to_be_visible()
    page.keyboard.press("Escape")
    load(page, "W:W31:B5")
    page.click("#open")
    page.locator("#shelf button", has_text="with your changes").click()
    expect(current(page)).to_contain_text("31-27")
    assert len(saved_games(page)) == 2


@in_both_browsers
def test_two_tabs_both_keep_their_work(page, visit):
    second = visit(beside=page, first="White to move")
    tried(second, "31-26")
    page.bring_to_front()
    tried(page, "35-30")
    third, found = visit(beside=page, first="Black to move"), set()
    page.close()
    second.close()
    for _ in range(2):
        found.add(current(third).text_content())
        third.click("#open")
        third.locator("#shelf button", has_text="with your changes").click()
        expect(third.locator("#open-dialog")).to_be_hidden()
    assert found == {"1. 31-26", "1. 35-30"}


@pytest.mark.parametrize("route", ["setup", "game"])
def test_a_failure_while_loading_replaces_nothing(page, route):
    tried(page, "31-27")
    page.route(f"**/api/{route}*", lambda request: request.abort())
    page.reload()
    expect(title(page)).to_have_text("Waiting for the server")
    page.unroute_all()
    expect(current(page)).to_contain_text("31-27")


@in_both_browsers
def test_a_game_goes_on_when_the_server_comes_back(visit):
    with serving("--movetime", "0.02") as (_, url):
        page = visit(url)
        page.uncheck("#coach")
    page.fill("#typed", "11-15")
    page.keyboard.press("Enter")
    expect(title(page)).to_have_text("That did not work")
    with serving("--movetime", "0.02", "--port", re.search(r":(\d+)", url)[1]):
        page.keyboard.press("Enter")
        expect(moves(page)).to_have_count(2)


def test_a_study_of_version_1_opens_with_its_tried_line(visit, url):
    old = json.loads((Path(__file__).parents[1] / "release/data/study.json").read_bytes())
    stored = [{"name": name, "value": value} for name, value in old.items()]
    page = visit(first="Black to move", storage_state={"origins": [{"origin": url[:-1], "localStorage": stored}]})
    expect(current(page)).to_contain_text("31-27")
    expected = pdn.read_text('[White "Ann"] 1. 32-28! {first} (31-27) 18-23 * [White "Di"] 1. 11-15 *')
    assert [(game.tags["White"], game.nodes) for game in saved_games(page)] == [
        (game.tags["White"], game.nodes) for game in expected
    ]


def test_refusals_are_explained(page, tmp_path):
    click(page, "32", "23")
    expect(title(page)).to_have_text("It cannot go there")
    (tmp_path / "a.png").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\0\0\0\x01\x08\x06")
    page.click("#open")
    page.set_input_files("#chosen-file", tmp_path / "a.png")
    press(page, "Load")
    expect(page.locator("#open-error")).to_contain_text("not text")
    page.keyboard.press("Escape")
    load(page, FILE.replace("[Annotator", '[FEN "W:W99:B1"] [Annotator'))
    expect(title(page)).to_have_text("This game cannot be shown")
    expect(page.locator(".piece")).to_have_count(0)


def test_a_position_is_set_up(visit):
    page = visit()
    page.click("#set-up")
    page.click("#edit-clear")
    page.check('#palette input[value="W"]')
    click(page, "14")
    page.check('#palette input[value="b"]')
    click(page, "30")
    press(page, "Done")
    expect(page.locator("#edit-error")).to_contain_text("30")
    click(page, "30", "1")
    press(page, "Done")
    expect(page.locator("#editor")).to_be_hidden()
    assert pieces(page) == {"14": "W", "1": "b"}


@in_both_browsers
def test_a_review_finds_the_blunder_and_drills_it(page):
    page.click("#review-start")
    expect(page.locator("#mistakes")).to_contain_text("2. 37-32?")
    expect(page.locator("#graph svg")).to_be_visible()
    page.locator("#mistakes li", has_text="37-32").get_by_role("button", name="Try again").click()
    expect(title(page)).to_have_text("Find a better move for White")
    click(page, "37", "32")
    expect(title(page)).to_have_text("37-32 is not it")
    page.locator("#notice").get_by_role("button", name="Try again").click()
    expect(title(page)).to_have_text("Find a better move for White")
    click(page, "33", "29")
    expect(title(page)).to_have_text("33-29 is right")
    press(page, "Back to the game")
    expect(moves(page)).to_have_count(4)


def test_the_explorer_counts_the_servers_collection(visit, tmp_path):
    (tmp_path / "club.pdn").write_text(3 * FILE, encoding="utf-8")
    with serving("--movetime", "0.02", "--games", str(tmp_path / "club.pdn")) as (_, url):
        page = visit(url)
        load(page, "W:W31-50:B1-20")
        page.click("#explorer summary")
        expect(page.locator("#explored")).to_have_text("3 games reach this position.")
        page.click("#explored-moves button")
        expect(page.locator("#explored-moves b")).to_have_text(["18-23"])
        page.locator("#explored-games button").first.click()
        expect(page.locator("#tags")).to_contain_text("Club")


def test_a_small_phone_fits_and_a_swipe_over_the_board_scrolls(visit):
    page = visit(viewport={"width": 320, "height": 568}, has_touch=True, is_mobile=True)
    page.click("#new")
    start(page, variant="international")
    load(page, FILE)
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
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
