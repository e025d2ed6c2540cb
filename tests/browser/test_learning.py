"""Problems, drills and the notation."""

import re

import pytest
from browser.page import (
    click,
    current,
    in_both_browsers,
    listed,
    load,
    marked,
    move,
    moves,
    press,
    text,
    title,
    typed,
)
from playwright.sync_api import expect
from support import crownhead
from web.serving import serving_in_thread

import engine
from engine.web.work.store import Store

PROBLEMS = """[Event "Two for one"] [Result "0-1"] [GameType "21"] [FEN "W:W32,27,24,22:B20,15,10,7"]
1. 27-23 {the secret} 20x27 2. 23-18 27-31 3. 18x2 *

[Event "No line"] [Result "0-1"] [GameType "21"] [FEN "W:W31,27,19:B17,12,5"] *
"""


@pytest.fixture
def url(home):
    with serving_in_thread(movetime=0.3) as url:
        yield url


@in_both_browsers
def test_a_problem_states_its_task_hides_its_solution_and_rules_on_each_try(visit):
    page = visit()
    load(page, PROBLEMS)
    expect(title(page)).to_have_text("White to play and win")
    expect(listed(page).first).to_contain_text("Two for one")
    assert not re.search("27-23|secret", page.locator("main").text_content())
    move(page, "32-28")
    expect(title(page)).to_have_text(re.compile("32-28 (is not it|looks wrong)"))
    expect(text(page)).to_contain_text("Black answers")
    press(page, "Play on")
    expect(moves(page)).to_have_count(2)
    page.click("#start-again")
    expect(moves(page)).to_have_count(0)
    move(page, "32-28")
    press(page, "Try again")
    expect(moves(page)).to_have_count(0)
    move(page, "27-23")
    expect(moves(page)).to_have_text(["27-23", "20x27"])
    expect(title(page)).to_have_text("Right so far")
    page.reload()
    move(page, "23-18")
    expect(moves(page)).to_have_count(4)
    move(page, "18x2")
    expect(title(page)).to_have_text("Solved, with help")
    press(page, "Next")
    expect(text(page)).to_contain_text("No line")
    press(page, "Show the solution")
    expect(title(page)).to_have_text("The solution starts 19-16")
    listed(page).first.click()
    expect(text(page)).to_contain_text("Two for one")
    press(page, "Show the solution")
    expect(page.locator("#moves")).to_contain_text("the secret")
    expect(page.locator(".solved")).to_have_count(0)


def test_the_engine_defends_a_problem_without_a_line(visit):
    page = visit()
    load(page, PROBLEMS)
    listed(page).nth(1).click()
    expect(text(page)).to_contain_text("No line")
    for each in ("19-16", "27-23", "31x13", "13x6"):
        move(page, each)
        expect(page.locator("#moves")).to_contain_text(each)
    expect(title(page)).to_have_text("Solved")
    page.reload()
    expect(listed(page).locator(".solved")).to_have_text(["2. No line"])


def test_a_puzzle_of_the_coach_opens_as_a_problem(visit, tmp_path):
    game, puzzles = tmp_path / "game.pdn", tmp_path / "puzzles.pdn"
    game.write_text('[White "Ann"] [Black "Ben"] 1. 32-28 18-23 2. 37-32 12-18 *', encoding="utf-8")
    assert crownhead("analyse", game, "--nodes", 20_000, "--puzzles", puzzles).returncode == 0
    page, (puzzle,) = visit(), engine.pdn.read(puzzles)
    load(page, puzzles)
    expect(title(page)).to_have_text("Black to play and win")
    for each in puzzle.moves[::2]:
        expect(page.locator(".movable").first).to_be_visible()
        typed(page, str(each))
        expect(page.locator("#moves")).to_contain_text(f"{each.origin}")
    expect(title(page)).to_have_text("Solved")


@pytest.mark.parametrize("help_", ["none", "hint", "wrong answer"])
def test_only_an_answer_without_help_lengthens_a_drills_streak(page, help_):
    page.click("#tab-review")
    page.click("#review-start")
    page.locator("#mistakes li", has_text="37-32").get_by_role("button", name="Try again").click()
    expect(title(page)).to_have_text("Find a better move for White")
    if help_ == "hint":
        page.click("#hint")
        expect(title(page)).to_contain_text("Hint: ")
    elif help_ == "wrong answer":
        move(page, "37-32")
        expect(title(page)).to_have_text("37-32 is not it")
    page.reload()
    move(page, "33-29")
    expect(title(page)).to_have_text("33-29 is right")
    store = Store()
    assert [drill.streak for drill in store.drills.all()] == [int(help_ == "none")]
    store.close()
    press(page, "Back to the game")
    expect(moves(page)).to_have_count(4)


def train(page, variant, task, side):
    page.click("#mode-notation")
    page.select_option("#notation-variant", variant)
    page.check(f'#notation [value="{task}"]')
    page.check(f'#notation [value="{side}"]')
    expect(page.locator("#bottom-player")).to_have_attribute("data-color", side)


@in_both_browsers
def test_a_round_of_finding_squares_is_scored_and_a_miss_teaches_the_pattern(visit):
    page = visit()
    train(page, "international", "find", "black")
    expect(page.locator(".named")).to_have_count(0)
    wanted = int(title(page).text_content().removeprefix("Find square "))
    click(page, str(wanted % 50 + 1))
    column = [square for square in range(1, 51) if square % 10 == wanted % 10]
    rows = range((wanted - 1) // 10 * 10 + 1, (wanted - 1) // 10 * 10 + 11)
    expect(text(page)).to_contain_text(f"A column shares its last digit: {', '.join(map(str, column))}.")
    expect(text(page)).to_contain_text(f"Each ten squares fill two rows: {rows[0]} to {rows[-1]}")
    shown = marked(page, "pattern").evaluate_all("(squares) => squares.map(({ dataset }) => Number(dataset.name))")
    assert set(shown) == {*column, *rows}
    press(page, "Next")
    for question in range(2, 21):
        expect(text(page)).to_contain_text(f"Question {question} of 20")
        click(page, title(page).text_content().removeprefix("Find square "))
    expect(title(page)).to_have_text("19 of 20 right")
    press(page, "Another round")
    expect(page.locator("#notation-score")).to_contain_text("Your best is 19")


@pytest.mark.parametrize(("variant", "lesson"), [("american", "Each row has four"), ("turkish", "The letter counts")])
def test_a_square_is_named(visit, variant, lesson):
    page = visit()
    train(page, variant, "name", "white")
    typed(page, marked(page, "asked").get_attribute("data-name").upper())
    expect(page.locator("#notation-score")).to_contain_text("1 of 1 right")
    typed(page, "z9")
    expect(text(page)).to_contain_text("no square's name")
    typed(page, page.locator(".square:not(.asked)").first.get_attribute("data-name"))
    expect(text(page)).to_contain_text(lesson)
    expect(page.locator("#notation-score")).to_contain_text("1 of 2 right")


def test_a_written_move_is_played(visit):
    page = visit()
    question = {"variant": "russian", "fen": "B:Wc3,g3:Bd4,h4,b6", "moves": ["d4:b2"]}
    page.route("**/api/question", lambda route: route.continue_(url=f"{page.url}api/line", post_data=question))
    train(page, "russian", "move", "black")
    expect(title(page)).to_have_text("Play d4:b2")
    move(page, "d4:b2")
    expect(text(page)).to_contain_text("That was right")
    move(page, "h4:f2")
    expect(title(page)).to_have_text("That was h4:f2, not d4:b2")
    expect(page.locator("#notation-score")).to_contain_text("1 of 2 right")
    expect(current(page)).to_be_hidden()
