import re

import pytest
from browser.page import (
    BLUNDER_POSITION,
    centre,
    click,
    current,
    in_both_browsers,
    listed,
    load,
    marked,
    move,
    moves,
    pieces,
    play_from,
    saved_games,
    square,
    start,
    text,
    title,
    wait_for_turn,
)
from playwright.sync_api import expect
from support import variants_with_quick
from web.serving import ask_for_a_move, finds_room, serving

import engine

MARKUP = "<img src=x onerror=alert(1)><b>bold</b>"


@pytest.mark.parametrize("variant", variants_with_quick("turkish", "spanish", "frysk"))
def test_a_game_is_played_to_its_end(visit, variant):
    page, board, player = visit(), engine.Board(variant), engine.Engine(variant, hash_mb=4)
    names = board.variant.square_names
    page.uncheck("#coach")
    page.click("#new")
    start(page, variant=variant, level="beginner")
    expect(title(page)).to_have_text("Your move")
    centres = {}
    while not board.is_game_over():
        path, others = player.search(board, nodes=5000).move.path, board.legal_moves
        # Only as many squares as it takes to tell the move from the others.
        length = next(n for n in range(2, len(path) + 1) if sum(bool(m.route_from(path[:n])) for m in others) == 1)
        for at in path[:length]:
            page.mouse.click(*(centres.get(at) or centres.setdefault(at, centre(page, names[at]))))
        wait_for_turn(page, board.ply + 2)
        played = moves(page).all_text_contents()[board.ply :]
        assert board.parse_move(played[0]).path == path
        for each in played:
            board.push(each)
    winner = board.outcome().winner
    expect(title(page)).to_have_text(
        {board.variant.first_mover: "You win", None: "Drawn"}.get(winner, "Crownhead wins")
    )
    assert pieces(page) == {names[at]: piece.symbol for at, piece in board.pieces().items()}
    (game,) = saved_games(page)
    assert (game.moves, game.tags["Result"]) == (board.move_stack, engine.pdn.result_text(board.variant, winner))
    load(page, engine.pdn.write_game(game))
    expect(moves(page)).to_have_count(board.ply)
    assert (game.variant, saved_games(page)[0].end_board()) == (board.variant, board)


def test_ambiguous_captures_are_chosen_hop_by_hop(visit):
    page = visit()
    load(page, "W:W31,32:B27,19,18,11,10,4")
    expect(marked(page, "forced")).to_have_count(2)
    for landing, left in (("14", {"19", "11"}), ("16", {"18", "10"})):
        click(page, "32", "7")
        expect(title(page)).to_have_text("Which way?")
        click(page, "23")
        expect(title(page)).to_have_text("Choose the way on")
        assert pieces(page)["23"] == "w"
        assert [each.get_attribute("data-name") for each in marked(page, "hop").all()] == ["14", "16"]
        click(page, landing)
        expect(current(page)).to_contain_text(f"32x23x{landing}x7")
        expect(page.locator(".piece")).to_have_count(5)
        assert set(pieces(page)) == {"31", "7", "4"} | left
        page.keyboard.press("ArrowLeft")


def test_a_chain_is_animated_through_each_landing(visit):
    page = visit(reduced_motion="no-preference")
    load(page, "W:W32:B27,18,4")
    page.evaluate(
        """() => {
            const { animate } = Element.prototype;
            window.slides = [];
            Element.prototype.animate = function (frames, timing) {
                slides.push(frames.translate);
                return animate.call(this, frames, timing);
            };
        }"""
    )
    move(page, "32x14")
    expect(page.locator(".piece")).to_have_count(2)
    assert page.evaluate("slides") == [["600% 700%", "400% 500%"], ["400% 500%", "200% 300%"]]


def test_a_hint_is_shown_played_and_undone(visit):
    page = visit()
    page.uncheck("#coach")
    page.click("#hint")
    expect(title(page)).to_have_text(re.compile(r"Hint: \d+-\d+"))
    expect(page.locator(".arrows .good")).to_have_count(1)
    hinted = title(page).text_content().removeprefix("Hint: ")
    page.get_by_role("button", name="Play it").click()
    wait_for_turn(page, 2)
    expect(moves(page).first).to_have_text(hinted)
    page.click("#take-back")
    expect(moves(page)).to_have_count(0)


@in_both_browsers
def test_a_blunder_is_explained_before_the_engine_replies(visit):
    page = visit()
    play_from(page, BLUNDER_POSITION)
    move(page, "13-9")
    expect(title(page)).to_have_text("13-9 is a blunder")
    expect(text(page)).to_contain_text("allows 5x32")
    page.get_by_role("button", name="Take it back").click()
    expect(title(page)).to_have_text("Your move")
    move(page, "13-9")
    page.get_by_role("button", name="Play on").click()
    expect(title(page)).to_have_text("Crownhead wins")


@in_both_browsers
def test_a_dragged_move_and_the_settings_survive_a_reload(visit):
    page = visit()
    page.uncheck("#coach")
    page.uncheck("#numbers")
    page.click("#flip")
    page.mouse.move(*centre(page, "11"))
    page.mouse.down()
    page.mouse.move(*centre(page, "15"), steps=4)
    page.mouse.up()
    wait_for_turn(page, 2)
    before = moves(page).all_text_contents(), pieces(page), centre(page, "1")
    assert before[0][0] == "11-15"
    page.reload()
    wait_for_turn(page, 2)
    assert (moves(page).all_text_contents(), pieces(page), centre(page, "1")) == before
    expect(page.locator("#numbers")).not_to_be_checked()


def test_a_game_is_played_by_keyboard_and_the_next_is_started_by_the_engine(visit):
    page = visit()
    page.uncheck("#coach")
    for key in ("b", "ArrowLeft", "Enter", "ArrowUp", "Enter"):
        page.keyboard.press(key)
    wait_for_turn(page, 2)
    expect(moves(page).first).to_have_text("10-14")
    page.keyboard.type("m1-5\n")
    expect(title(page)).to_have_text("Move refused")
    board = engine.Board()
    for each in moves(page).all_text_contents():
        board.push(each)
    page.keyboard.type(f"{board.legal_moves[0]}\n")
    wait_for_turn(page, 4)
    for key in ("Escape", "n", "Enter"):
        page.keyboard.press(key)
    expect(moves(page)).to_have_count(1)
    expect(page.locator("#bottom-player")).to_have_attribute("data-color", "white")


def test_a_file_with_markup_stays_text_and_can_be_stepped_through(visit, tmp_path):
    page, file = visit(), tmp_path / "match.pdn"
    first = f'[Event "{MARKUP}"]\n[White "{MARKUP}"]\n[GameType "20"]\n1. 32-28 {{{MARKUP}}} 19-23 2. 28x19 14x23 *\n'
    file.write_text(first + '[GameType "30"]\n1. e3-e4 *\n', encoding="utf-8")
    load(page, file)
    for place in ("#tags", "#bottom-player b", "#moves p", "#games"):
        expect(page.locator(place)).to_contain_text(MARKUP)
    assert page.locator("main img, main b b").count() == 0
    expect(page.locator("#lines li")).to_have_count(3)
    for key, count in (("End", 38), ("ArrowLeft", 39), ("Home", 40)):
        page.keyboard.press(key)
        expect(page.locator(".piece")).to_have_count(count)

    move(page, "31-26")
    expect(page.locator(".variation button")).to_have_text(["1. 31-26"])
    page.get_by_role("button", name="Back to the game").click()
    expect(moves(page)).to_have_count(4)
    page.reload()
    listed(page).nth(1).click()
    expect(page.locator("#variant-title")).to_have_text("Turkish dama")
    page.click("#mode-play")
    expect(page.locator("#variant-title")).to_have_text("American checkers")


def test_a_bad_fen_is_explained_and_changes_nothing(visit):
    page = visit()
    page.click("#open")
    page.fill("#pasted", "W:W99:B1")
    page.get_by_role("button", name="Load").click()
    expect(page.locator("#open-error")).to_contain_text("99")
    page.keyboard.press("Escape")
    expect(page.locator(".piece")).to_have_count(24)


def test_a_phone_fits_the_page_and_plays_by_touch(visit):
    page = visit(viewport={"width": 340, "height": 700}, has_touch=True, is_mobile=True)
    assert page.evaluate("document.documentElement.scrollWidth") <= 340
    for name in ("11", "15"):
        square(page, name).tap()
    expect(moves(page).first).to_contain_text("11-15")
    page.set_viewport_size({"width": 844, "height": 390})
    expect(page.locator("#take-back")).to_be_in_viewport()


def test_closing_the_tab_stops_its_search(visit, one_search_server):
    page = visit(one_search_server)
    page.check("#engine")
    expect(page.locator("#lines li")).to_have_count(3)
    assert ask_for_a_move(one_search_server) == 429
    page.close()
    assert finds_room(one_search_server)


def test_the_command_line_chooses_the_first_game(visit):
    with serving("--variant", "dama", "--level", "hard") as (_, url):
        page = visit(url)
        expect(page.locator(".piece")).to_have_count(32)
        expect(page.locator("#top-player small")).to_have_text("hard")


def test_a_letter_is_a_shortcut_even_after_a_level_was_chosen(visit):
    page = visit()
    page.focus("#level")
    page.select_option("#level", "hard")
    expect(page.locator("#top-player small")).to_have_text("hard")
    page.keyboard.press("b")
    expect(page.locator(".square:focus")).to_have_count(1)
    expect(page.locator("#level")).to_have_value("hard")


@pytest.mark.parametrize(
    ("source", "picks", "rule"),
    [
        ('[GameType "22"] [FEN "W:W22,24,31:B18,20,11,1,2"]', ["22", "13"], "must take the most pieces"),
        (
            '[GameType "40"] [White "A"] [Black "B"] [FEN "W:WK47,50:B1,2"] 47-42 1-6 42-47 6-11 47-42 2-8',
            ["42", "47"],
            "only three steps in a row",
        ),
        ('[GameType "21"] [Event "Start"]', ["1"], "on 1 is blocked"),
        ('[GameType "20"] [Event "Start"]', ["32", "23"], "a man moves one square"),
    ],
    ids=["priority", "king's steps", "blocked", "too far"],
)
def test_a_refused_move_gives_the_rule(visit, source, picks, rule):
    page = visit()
    load(page, source)
    page.keyboard.press("End")
    expect(page.locator("#comment")).to_be_enabled()
    expect(page.locator("#hint")).to_be_enabled()
    click(page, *picks)
    expect(title(page)).to_have_text("It cannot go there" if picks[1:] else "That piece cannot move")
    expect(text(page)).to_contain_text(rule)
