from browser.page import (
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
    press,
    reopen,
    saved_games,
    saved_text,
    text,
    title,
    tried,
    typed,
)
from playwright.sync_api import expect
from web.serving import serving

from engine import pdn


def written(games):
    return "".join(map(pdn.write_game, games))


def club_games(count):
    return "".join(
        f'[Event "Round {n}"] [Date "2020.01.{n % 28 + 1:02}"] [White "Zoë {n}"] [Black "Ben"] [Result "2-0"]\n'
        f"1. 32-28 {'18-23 2. 33-29' if n % 2 else '19-23 2. 28x19'} *\n"
        for n in range(1, count + 1)
    )


@in_both_browsers
def test_a_file_is_saved_whole_with_the_changes(page):
    assert saved_text(page) == FILE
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


def test_after_a_side_line_the_arrows_and_end_follow_the_game(page):
    page.keyboard.press("ArrowRight")
    tried(page, "17-21")
    for keys, shown in ((["ArrowLeft", "ArrowRight"], "18-23"), (["End"], "23-29")):
        page.locator(".variation button", has_text="17-21").click()
        for key in keys:
            page.keyboard.press(key)
        expect(current(page)).to_have_text(shown)


def test_a_move_tried_after_a_finished_game_joins_the_record_only_when_asked(page):
    page.keyboard.press("End")
    typed(page, "34x23")
    expect(current(page)).to_contain_text("34x23")
    assert len(saved_games(page)[0].moves) == 4
    press(page, "Add to the game")
    expect(moves(page)).to_have_count(5)
    assert not saved_games(page)[0].nodes[3].variations


def test_moves_at_the_end_of_an_unfinished_game_continue_it(visit):
    page = visit()
    load(page, '[White "Ann"] [Black "Ben"] 1. 32-28 18-23')
    page.keyboard.press("End")
    tried(page, "33-29")
    expect(moves(page)).to_have_count(3)


@in_both_browsers
def test_a_game_played_over_the_board_is_entered(visit):
    page = visit()
    page.click("#enter-game")
    page.select_option("#details-variant", "russian")
    for name, value in {"white": "Ann", "black": 'Ben "B"', "event": "Club", "date": "2026-05-01"}.items():
        page.fill(f'#details-form [name="{name}"]', value)
    page.check('[name="result"][value="black"]')
    press(page, "Keep")
    expect(title(page)).to_have_text("Enter the moves")
    tried(page, "c3-d4")
    typed(page, "f6e5", "d4:f6", "g7e5")
    expect(moves(page)).to_have_text(["c3-d4", "f6-e5", "d4:f6", "g7:e5"])
    page.keyboard.press("End")
    typed(page, "a3b4", "h6g5")
    expect(moves(page)).to_have_count(6)
    moves(page).nth(3).click()
    tried(page, "b2-c3")
    press(page, "Correct the game")
    expect(moves(page).nth(4)).to_have_text("b2-c3")
    page.click("#details")
    page.fill('#details-form [name="event"]', "Club final")
    press(page, "Keep")
    (game,) = saved_games(page)
    assert (game.variant.name, len(game.moves)) == ("russian", 6)
    tags = [game.tags[name] for name in ("White", "Black", "Event", "Date", "Result")]
    assert tags == ["Ann", 'Ben "B"', "Club final", "2026.05.01", "0-1"]


def test_the_list_puts_the_first_mover_first_and_the_arrows_still_step(page):
    listed(page).filter(has_text="Ed \u2013 Di 1-0").click()
    expect(page.locator("#moves")).to_contain_text("21")
    page.keyboard.press("ArrowRight")
    expect(current(page)).to_contain_text("17-22")


def test_the_list_shows_event_and_date_and_is_paged_and_searched(visit):
    page = visit()
    load(page, club_games(90))
    expect(listed(page).first).to_contain_text("Round 1 \u00b7 2020.01.02")
    page.locator("#games").get_by_role("button", name="Next page").click()
    expect(page.locator("#games .pager")).to_contain_text("41 to 80 of 90")
    page.fill("#games input", "ZOE 77")
    expect(listed(page)).to_have_count(1)
    listed(page).click()
    expect(page.locator("#bottom-player b")).to_have_text("Zoë 77")


def test_work_that_was_replaced_or_removed_comes_back(page):
    tried(page, "31-27")
    load(page, "W:W31:B5")
    page.click("#open")
    row = page.locator("#shelf li", has_text="with your changes")
    for label in ("Remove", "Bring back"):
        row.get_by_role("button", name=label).click()
    expect(row.get_by_role("button", name="Remove")).to_be_visible()
    page.keyboard.press("Escape")
    reopen(page, "with your changes")
    expect(current(page)).to_contain_text("31-27")
    assert len(saved_games(page)) == 2


def test_refusals_are_explained(page, tmp_path):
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
    press(page, "Done")
    expect(text(page)).to_contain_text("Each side needs at least one piece")
    page.check('#palette input[value="W"]')
    click(page, "14")
    page.check('#palette input[value="b"]')
    click(page, "30")
    press(page, "Done")
    expect(text(page)).to_contain_text("30")
    click(page, "30", "1")
    press(page, "Done")
    expect(page.locator("#editor")).to_be_hidden()
    assert pieces(page) == {"14": "W", "1": "b"}


def test_the_editor_takes_each_variants_side_to_move_and_orientation(visit):
    page = visit()
    page.click("#set-up")
    for variant, side in (("international", "white"), ("american", "black")):
        page.select_option("#edit-variant", variant)
        expect(page.locator(f'#edit-turn [value="{side}"]')).to_be_checked()
        expect(page.locator("#bottom-player")).to_have_attribute("data-color", side)


@in_both_browsers
def test_a_review_finds_the_blunder_and_shows_the_better_move_before_it(page):
    page.keyboard.press("ArrowRight")
    page.keyboard.press("ArrowRight")
    before = pieces(page)
    page.click("#tab-review")
    page.click("#review-start")
    expect(page.locator("#graph svg")).to_be_visible()
    page.locator("#mistakes").get_by_role("button", name="2. 37-32?").click()
    expect(page.locator(".arrows .bad")).to_have_count(1)
    expect(page.locator(".arrows .good")).to_have_count(0)
    press(page, "Show the better move")
    expect(page.locator(".arrows .good")).to_have_count(1)
    assert pieces(page) == before


def test_the_explorer_pages_counts_a_game_once_and_opens_it_at_the_position(visit, tmp_path):
    (tmp_path / "club").mkdir()
    (tmp_path / "club/all.pdn").write_text(club_games(30), encoding="utf-8")
    with serving("--movetime", "0.02", "--games", str(tmp_path / "club")) as (_, url):
        page = visit(url)
        load(page, club_games(5))
        comment(page, "still the same game")
        page.click("#tab-explorer")
        expect(page.locator("#explored")).to_have_text("30 games reach this position.")
        expect(page.locator("#explored-moves td")).to_have_text(["30", "30", "0", "0"], use_inner_text=True)
        page.click("#explored-moves button")
        page.locator("#explored-moves button", has_text="18-23").click()
        expect(page.locator("#explored")).to_have_text("15 games reach this position.")
        listed(page, "explored-games").nth(1).click()
        expect(page.locator("#bottom-player b")).to_have_text("Zoë 3")
        page.locator("#explored-games").get_by_role("button", name="Next page").click()
        listed(page, "explored-games").filter(has_text="Zoë 29").click()
        expect(page.locator("#bottom-player b")).to_have_text("Zoë 29")
        expect(current(page)).to_have_text("18-23")


def test_a_folder_is_opened_and_explored(visit, tmp_path):
    page, folder = visit(), tmp_path / "club"
    (folder / "old").mkdir(parents=True)
    (folder / "a.pdn").write_text(club_games(2), encoding="utf-8")
    (folder / "old/b.PDN").write_text("1. 31-27 19-23", encoding="utf-16")
    (folder / "notes.txt").write_text("1. 35-30", encoding="utf-8")
    load(page, folder, "#chosen-folder")
    expect(listed(page)).to_have_count(3)
    page.click("#tab-explorer")
    expect(page.locator("#explored-moves button")).to_have_text(["32-28", "31-27"])


def test_tables_are_offered_and_built_and_then_give_each_move_its_value(visit):
    page = visit()
    load(page, "W:WK10,K14,K18:BK1,K32")
    expect(page.locator("#tables")).to_contain_text("of disk")
    press(page, "Build")
    expect(page.locator("#depth")).to_have_text("from the tables")
    expect(page.locator("#tables")).to_be_hidden()
    expect(page.locator("#lines li")).to_have_count(8)
    expect(page.locator("#lines b").first).to_contain_text("W ")
    move(page, "10-6")
    expect(page.locator("#lines li")).to_contain_text(["B in 6"])
