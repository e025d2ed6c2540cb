"""The ways in which work could be lost."""

import json
import re
import signal
import sys

import pytest
from browser.page import (
    BLUNDER_POSITION,
    FILE,
    click,
    comment,
    current,
    in_both_browsers,
    listed,
    load,
    move,
    moves,
    pieces,
    play_from,
    press,
    reopen,
    saved_games,
    saved_text,
    start,
    text,
    title,
    tried,
    typed,
    wait_for_turn,
)
from playwright.sync_api import expect
from release.test_stored_files import DATA, expected
from support import random_game
from web.serving import serving, serving_in_thread

from engine import pdn


def held_back(page, route):
    """The requests that are kept waiting from now on."""
    requests = []
    page.route(f"**/api/{route}", lambda request: requests.append(request))
    return requests


def release(page, requests):
    while not requests:
        page.wait_for_timeout(20)
    requests[0].continue_()
    page.unroute_all()


def stored_keys(page):
    return page.evaluate("Object.keys(localStorage)")


@in_both_browsers
def test_a_comment_survives_another_tab_stepping_through_the_file(visit):
    first = visit()
    load(first, 2 * FILE)
    second = visit(beside=first, first="White to move")
    listed(second).nth(3).click()
    comment(first, "from the first tab")
    second.keyboard.press("ArrowRight")
    expect(current(second)).to_contain_text("17-22")
    comment(second, "from the second tab")
    third = visit(first="Your move")
    load(third, 2 * FILE)
    expect(title(third)).to_have_text("You have opened this before")
    games = saved_games(third)
    assert (len(games), games[0].comment) == (4, "from the first tab")
    assert games[3].nodes[0].comment == "from the second tab"


@in_both_browsers
def test_a_late_change_to_the_same_game_becomes_a_copy(page, visit):
    second = visit(beside=page, first="White to move")
    page.click("#comment")
    page.fill("#notes", "late")
    comment(second, "early")
    press(page, "Keep")
    expect(title(page)).to_have_text("This is now a copy")
    expect(listed(page).nth(1)).to_contain_text("(copy)")
    assert [game.comment for game in saved_games(page)] == ["early", "late", ""]


@in_both_browsers
def test_a_game_survives_another_tab_undoing_it(visit):
    first = visit()
    first.uncheck("#coach")
    move(first, "11-15")
    wait_for_turn(first, 2)
    played = moves(first).all_text_contents()
    second = visit(beside=first)
    second.click("#take-back")
    move(second, "9-13")
    wait_for_turn(second, 2)
    first.click("#new")
    start(first, side="black")
    reopen(first, "11-15")
    expect(moves(first)).to_have_text(played)
    reopen(first, "9-13")
    expect(moves(first).first).to_have_text("9-13")


def test_a_file_of_4_mb_is_kept_and_pushes_nothing_out(page, tmp_path):
    comment(page, "earlier")
    game = pdn.write_game(pdn.Game.from_board(random_game("american", 1), {"Annotator": "x" * 2000}))
    (tmp_path / "big.pdn").write_text(game * (count := (4 << 20) // len(game) + 1), encoding="utf-8")
    load(page, tmp_path / "big.pdn")
    page.reload()
    expect(page.locator("#games .pager")).to_contain_text(f"of {count:,}")
    reopen(page, "with your changes")
    expect(page.locator("#moves")).to_contain_text("earlier")


def test_a_comment_begun_before_the_board_has_moved_stays_on_its_move(page):
    page.keyboard.press("ArrowRight")
    requests = held_back(page, "change")
    move(page, "17-21")
    page.click("#comment")
    release(page, requests)
    expect(current(page)).to_contain_text("17-21")
    expect(page.locator("#notes-title")).to_have_text("Comment on 1. 32-28")
    page.fill("#notes", "on the first move")
    press(page, "Keep")
    first, _ = saved_games(page)
    assert [node.comment for node in first.nodes[:2]] == ["on the first move", "usual"]
    assert [(str(node.move), node.comment) for node in first.nodes[1].variations[1].nodes] == [("17-21", "")]


@in_both_browsers
@pytest.mark.parametrize("ending", ["SIGINT", "SIGKILL"])
@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
def test_what_is_kept_while_the_server_is_down_is_saved_when_it_is_back(visit, ending):
    with serving("--movetime", "0.02") as (process, url):
        page = visit(url)
        load(page, FILE)
        tried(page, "31-27")
        process.send_signal(getattr(signal, ending))
        process.wait(30)
    comment(page, "one")
    expect(page.locator("#unsaved")).to_contain_text("1 change")
    page.keyboard.press("Home")
    comment(page, "two")
    expect(page.locator("#unsaved")).to_contain_text("2 changes")
    if ending == "SIGKILL":
        page.goto("about:blank")
    with serving("--movetime", "0.02", "--port", re.search(r":(\d+)", url)[1]):
        page = visit(url, beside=page, first="White to move") if ending == "SIGKILL" else page
        expect(page.locator("#unsaved")).to_be_hidden()
        game, _ = saved_games(page)
        assert (game.comment, game.nodes[0].variations[0].nodes[0].comment) == ("two", "one")
        assert [key for key in stored_keys(page) if "change" in key] == []


def test_a_change_whose_answer_is_lost_is_made_once(page):
    def lose_the_answer(route):
        route.fetch()
        route.abort()

    page.keyboard.press("End")
    page.route("**/api/change", lose_the_answer, times=1)
    page.click("#delete")
    expect(moves(page)).to_have_count(3)
    assert [len(game.moves) for game in saved_games(page)] == [3, 1]


@in_both_browsers
def test_a_game_goes_on_when_the_server_comes_back(visit):
    with serving("--movetime", "0.02") as (_, url):
        page = visit(url)
        page.uncheck("#coach")
    typed(page, "11-15")
    expect(page.locator("#unsaved")).to_be_visible()
    with serving("--movetime", "0.02", "--port", re.search(r":(\d+)", url)[1]):
        expect(moves(page)).to_have_count(2)


def test_the_engine_replies_unasked_once_the_server_answers_again(visit):
    page = visit()
    page.route("**/api/judge", lambda request: request.abort(), times=1)
    page.route("**/api/progress", lambda request: request.abort(), times=1)
    move(page, "11-15")
    expect(title(page)).to_have_text("That did not work")
    expect(moves(page)).to_have_count(2)


def test_an_unfinished_comment_comes_back_to_its_move_until_it_is_cancelled(page):
    def reopened():
        page.click("#comment")
        return page.locator("#notes")

    reopened().fill("half a thought")
    page.reload()
    page.click("#next")
    expect(reopened()).to_have_value("")
    page.keyboard.press("Escape")
    page.click("#back")
    expect(reopened()).to_have_value("half a thought")
    press(page, "Cancel")
    expect(reopened()).to_have_value("Intro")


@pytest.mark.parametrize("route", ["setup", "game"])
def test_a_failure_while_loading_replaces_nothing(page, route):
    tried(page, "31-27")
    page.route(f"**/api/{route}", lambda request: request.abort())
    page.reload()
    expect(title(page)).to_have_text("Waiting for the server")
    page.unroute_all()
    expect(current(page)).to_contain_text("31-27")


def test_work_is_there_on_another_port_in_another_profile(page, visit):
    comment(page, "anywhere")
    saved_text(page)
    with serving_in_thread(movetime=0.02) as url:
        other = visit(url)
        other.click("#mode-study")
        expect(other.locator("#moves")).to_contain_text("anywhere")


def test_a_stranger_without_the_key_sees_no_work(page, visit):
    with serving_in_thread(host="0.0.0.0", key="right") as url:
        stranger = visit(url, first="Waiting for the server")
        expect(text(stranger)).to_contain_text("lacks the key")
        owner = visit(f"{url}?key=right")
        owner.click("#mode-study")
        expect(owner.locator("#bottom-player b")).to_have_text("Ann")


def test_two_clicks_on_delete_are_undone_even_after_a_reload(page):
    page.keyboard.press("End")
    page.keyboard.press("ArrowLeft")
    for left in (2, 1):
        page.click("#delete")
        expect(moves(page)).to_have_count(left)
    page.reload()
    for button, count in (("#undo", 2), ("#undo", 4), ("#redo", 2), ("#undo", 4)):
        page.click(button)
        expect(moves(page)).to_have_count(count)
    assert saved_text(page) == FILE


def test_deleting_a_move_of_the_game_leaves_its_variation_a_variation(page):
    moves(page).nth(1).click()
    page.click("#delete")
    expect(moves(page)).to_have_text(["32-28!"])
    expect(page.locator(".variation").first).to_contain_text("19-23")


def test_a_win_keeps_its_level_and_its_tags_in_analysis(visit):
    page = visit()
    play_from(page, "W:W18:B14", level="beginner")
    move(page, "18x9")
    expect(title(page)).to_have_text("You win")
    page.select_option("#level", "max")
    page.reload()
    expect(page.locator("#top-player small")).to_have_text("beginner")
    (played,) = saved_games(page)
    assert (played.tags["Black"], played.tags["Result"]) == ("Crownhead (beginner)", "0-1")
    page.click("#analyse-game")
    comment(page, "easy")
    assert saved_games(page)[0].tags == played.tags


def test_an_edited_game_keeps_its_type_its_notation_and_its_line_breaks(visit):
    page = visit()
    load(page, '[GameType "21,B,8,8,A1,0"]\n1. c3-d4 {one\ntwo} f6-e5 2. d4xf6 *')
    page.keyboard.press("End")
    comment(page, "three\nfour")
    pdn_text = saved_text(page)
    for kept in ('[GameType "21,B,8,8,A1,0"]', "1. c3-d4 {one\ntwo}", "d4xf6 {three\nfour}"):
        assert kept in pdn_text


@in_both_browsers
def test_a_reload_keeps_the_editors_pieces(visit):
    page = visit()
    page.click("#set-up")
    page.click("#edit-clear")
    click(page, "14", "18")
    page.reload()
    expect(title(page)).to_have_text("Set up a position")
    assert pieces(page) == {"14": "w", "18": "w"}


@in_both_browsers
def test_a_reload_keeps_a_warning_and_does_not_hang_after_a_drill(visit):
    page = visit()
    play_from(page, BLUNDER_POSITION)
    move(page, "13-9")
    expect(title(page)).to_have_text("13-9 is a blunder")
    page.reload()
    expect(title(page)).to_have_text("13-9 is a blunder")
    page.click("#mode-drill")
    move(page, "13-9")
    expect(title(page)).to_have_text("13-9 is not it")
    page.reload()
    expect(title(page)).to_have_text("Find a better move for White")
    page.click("#mode-play")
    press(page, "Take it back")
    expect(title(page)).to_have_text("Your move")
    page.click("#open")
    expect(listed(page, "shelf").filter(has_text="You")).to_have_count(1)


def test_a_review_goes_on_while_another_game_is_on_show_and_is_saved(page):
    requests = held_back(page, "review")
    page.click("#tab-review")
    page.click("#review-start")
    page.click("#tab-games")
    listed(page).nth(1).click()
    expect(page.locator("#moves")).to_contain_text("holds")
    with page.expect_response("**/api/review") as response:
        release(page, requests)
    response.value.finished()
    listed(page).first.click()
    expect(moves(page)).to_have_count(4)
    page.reload()
    page.click("#tab-review")
    expect(page.locator("#mistakes")).to_contain_text("2. 37-32?")
    blunder = saved_games(page)[0].nodes[2]
    assert ("?" in blunder.mark, "allows 23-29" in blunder.comment, "eval" in blunder.commands) == (True, True, True)
    assert blunder.variations[0].comment == "Better:"


def test_the_game_that_1_0_0_stored_goes_on(visit):
    kept = expected(DATA / "1.0.0")["browser"]
    page = visit(stored=kept["storage"], first=re.compile("Your move"))
    expect(moves(page)).to_have_text(kept["moves"])


def test_a_study_of_1_0_0_opens_with_its_tried_line(visit):
    page = visit(first="Black to move", stored=json.loads((DATA / "1.0.0/study.json").read_bytes()))
    expect(current(page)).to_contain_text("31-27")
    expected = pdn.read_text('[White "Ann"] 1. 32-28! {first} (31-27) 18-23 * [White "Di"] 1. 11-15 *')
    assert [(game.tags["White"], game.nodes) for game in saved_games(page)] == [
        (game.tags["White"], game.nodes) for game in expected
    ]


def test_a_large_file_of_1_0_0_leaves_the_browsers_storage(visit):
    stored = json.loads((DATA / "1.0.0/study.json").read_bytes())
    ann, di = json.loads(stored["crownhead.1.file"])
    long_game = di | {"moves": [str(each) for each in random_game("american", 1).move_stack]}
    page = visit(first="Black to move", stored=stored | {"crownhead.1.file": json.dumps([ann, *[long_game] * 723])})
    expect(page.locator("#games .pager")).to_contain_text("of 724")
    assert stored_keys(page) == ["crownhead.3.preferences"]


def test_what_1_1_0_stored_moves_only_once_the_server_has_it(visit, url):
    page = visit()
    page.evaluate(
        "(items) => Object.assign(localStorage, items)", json.loads((DATA / "1.1.0/browser.json").read_bytes())
    )
    page.evaluate("sessionStorage.clear()")
    page.route("**/api/upgrade", lambda request: request.abort())
    page.reload()
    expect(title(page)).to_have_text("Waiting for the server")
    assert "crownhead.2.state" in stored_keys(page)
    page.unroute_all()
    expect(current(page)).to_contain_text("19-24")
    expect(page.locator("#due")).to_have_text("1")
    expect(page.locator(".named")).to_have_count(0)
    assert stored_keys(page) == ["crownhead.3.preferences"]
