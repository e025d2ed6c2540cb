"""What the store promises, asked through the routes."""

import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from web.serving import client_of

from engine import pdn
from engine.web.work.drills import Drill
from engine.web.work.store import Store

FILE = '[White "Ann"] [Result "2-0"] 1. 32-28 18-23 *\n[White "Ben"] [Event "Cup"] 1. 31-27 *\n'
DAY = 24 * 60 * 60


def main_line(game):
    return [node["move"] for node in game["tree"]["line"]["nodes"]]


def played(client, *moves, **start):
    game = client.ask("new", human="black", level="easy", **start)
    for move in moves:
        game = client.change(game, "move", move=move)
    return game


def test_a_change_that_is_sent_twice_is_made_once(client):
    game = client.ask("open", pasted=FILE)
    change = {"id": "once", "tab": "a", "bases": [game["revision"]], "edit": {"kind": "delete", "path": [1]}}
    assert [client.ask("change", **change)["revision"] for _ in range(2)] == ["once", "once"]
    assert client.ask("game", id=game["id"])["work"]["games"] == 2


def test_changes_from_two_servers_at_once_are_all_kept(client):
    game = client.ask("open", pasted=FILE)
    with client_of() as other, ThreadPoolExecutor(4) as pool:
        made = list(pool.map(lambda n: (client, other)[n % 2].change(game, "note", comment=f"n{n}"), range(8)))
    assert sum(not each["whyACopy"] for each in made) == 1
    assert sorted(each.comment for each in pdn.read_text(client.saved(game))) == ["", *(f"n{n}" for n in range(8))]


def test_following_the_tree_changes_nothing_even_when_late(client):
    game = client.ask("open", pasted=FILE)
    client.change(game, "note", comment="newer")
    followed = client.change(game, "add", path=[], move="32 28")
    assert (followed["revision"], followed["path"], followed["work"]["games"]) == (game["revision"], [0], 2)


def test_a_change_that_cannot_be_written_is_not_half_made_and_may_be_sent_again(client, home):
    game = client.ask("open", pasted=FILE)
    change = {"id": "x", "tab": "a", "bases": [game["revision"]], "edit": {"kind": "note", "comment": "mine"}}
    with closing(sqlite3.connect(home / "board.sqlite")) as database:
        database.execute("CREATE TRIGGER full BEFORE UPDATE ON works BEGIN SELECT raise(FAIL, 'disk is full'); END")
        response = client.post("/api/change", json=change)
        database.execute("DROP TRIGGER full")
    assert (response.status_code, "disk is full" in response.json()["error"]) == (503, True)
    assert client.ask("game", id=game["id"])["revision"] == game["revision"]
    assert client.ask("change", **change)["tree"]["line"]["comment"] == "mine"


@pytest.mark.parametrize(("tab", "has_note", "games"), [("a", False, 1), ("b", False, 2), ("a", True, 2)])
def test_a_take_back_leaves_a_copy_only_where_it_would_lose_work(client, tab, has_note, games):
    game = played(client, "11-15", "24-20", "8-11", "28-24")
    game = client.change(game, "note", path=[3], comment="hm") if has_note else game
    assert main_line(client.change(game, "takeback", tab=tab)) == ["11-15", "24-20"]
    assert len(client.works()) == games


def test_analysis_never_changes_the_moves_of_a_played_game(client):
    game = client.change(played(client, "11-15", "24-20"), "add", path=[1], move="8-11")
    cut = client.change(game, "delete", path=[1])
    assert (main_line(cut), cut["play"], client.change(cut, "undo")["play"]) == (["11-15"], None, None)
    assert main_line(client.ask("game", id=game["id"])) == ["11-15", "24-20"]


def test_the_opponent_is_named_by_every_level_at_which_it_has_moved(client):
    game = client.change(played(client), "level", level="hard")
    assert (game["tags"]["White"], client.works()) == ("Crownhead (hard)", [])
    for kind, edit in (("move", "11-15"), ("move", "24-20"), ("level", "max"), ("move", "8-11")):
        game = client.change(game, kind, **{kind: edit})
    assert game["tags"]["White"] == "Crownhead (hard)"
    game = client.change(client.change(game, "move", move="28-24"), "resign")
    assert (game["tags"]["White"], game["tags"]["Result"]) == ("Crownhead (hard, max)", "0-1")
    assert client.change(game, "takeback")["tags"]["Result"] == "*"


def test_earlier_work_is_searched_in_all_its_games(client):
    client.ask("open", pasted=FILE)
    played(client, "11-15")
    assert [len(client.works(words)) for words in ("", "cup BEN", "crownhead", "cup ann", "%")] == [2, 1, 1, 0, 2]
    assert [len(client.works(result)) for result in ("2-0", "1-0", "0-2")] == [1, 1, 0]


@pytest.mark.parametrize(("days", "is_changed", "is_there"), [(29, False, True), (31, False, False), (31, True, True)])
def test_removed_work_is_erased_after_a_month_unless_a_tab_changes_it(client, monkeypatch, days, is_changed, is_there):
    game = client.ask("open", pasted=FILE)
    client.ask("remove", work=game["work"]["id"])
    assert client.works() == []
    if is_changed:
        client.change(game, "note", comment="still wanted")
    monkeypatch.setattr("engine.web.work.shelf.time", type("Later", (), {"time": lambda: time.time() + days * DAY}))
    Store().close()
    assert client.post("/api/game", json={"id": game["id"]}).is_success is is_there


def test_a_review_of_ones_own_game_drills_ones_own_mistakes(client):
    game = client.ask("new", variant="international", human="white", level="easy")
    for move in ("32-28", "18-23", "37-32", "12-18"):
        game = client.change(game, "move", move=move)
    client.ask("review", revision=game["revision"])
    assert [bool(each["better"]) for each in client.ask("game", id=game["id"])["review"]] == [False, False, True, True]
    assert [drill["played"] for drill in client.ask("drills")["due"]] == ["37-32"]


@pytest.mark.parametrize("findings", [(), ("27-23", 0.4)])
def test_a_drill_is_judged_by_the_reviews_move_or_if_it_has_none_by_one_that_stays(client, findings):
    drill = {"variant": "american", "fen": "W:W27,31,32:B1,17,19"}
    with closing(Store()) as store:
        store.drills.adopt(Drill(*drill.values(), "31-26", *findings))
    answers = [client.ask("answer", move=move, **drill)["isRight"] for move in ("31-26", "32-28", "27-23")]
    assert (client.ask("reveal", **drill)["move"], answers) == ("27-23", [False, False, True])
    assert client.ask("drills") == {"due": [], "next": pytest.approx(time.time() + DAY, abs=600)}


@pytest.mark.parametrize(
    ("text", "title", "details"),
    [
        (
            '[White "Ann"] [Event "Cup"] [Date "2020.??.??"] [Result "1-0"] 11-15',
            "? \u2013 Ann 1-0",
            "Cup, 2020, 11-15, 1 move",
        ),
        ('[White "White"] [Black "Red"] [Event "A trap"] 11-15 24-20', "A trap", "11-15 24-20, 1 move"),
        ('[White "Ann"] [Event "No. 7"] [FEN "W:W22:B1"] 22-18', "No. 7", "White to play, Ann"),
    ],
)
def test_a_list_names_the_players_or_else_the_event(client, text, title, details):
    (row,) = client.ask("games", game=client.ask("open", pasted=text)["id"])["rows"]
    assert (row["title"], row["details"].replace(" \u00b7", ",")) == (f"1. {title}", details)


def test_a_build_of_tables_stops_when_asked_and_is_the_only_one(client):
    position = {"variant": "international", "fen": "W:W31,32,33:B18,19,20"}
    assert client.ask("build", **position)["isRunning"]
    assert "being built" in client.refusal("build", **position)
    client.ask("stop")
    while (progress := client.ask("progress"))["isRunning"]:
        time.sleep(0.05)
    assert (progress["error"], progress["share"] < 0.5) == ("", True)


def test_no_edit_turns_a_position_into_a_problem(client):
    game = client.change(client.ask("open", pasted="W:WK32:BK1,K5,K14"), "add", move="32-27")
    assert client.change(game, "details", event="Mine", result="black")["problem"] is None


def test_a_date_is_written_as_pdn_has_it_or_refused(client):
    game = client.ask("open", pasted=FILE)
    dates = [
        client.change(game, "details", date=text)["tags"]["Date"] for text in ("2026-5-1", "2026", "1946.07.??", " ")
    ]
    assert dates == ["2026.05.01", "2026.??.??", "1946.07.??", "?"]
    assert "write the year first" in client.refusal("new", details={"kind": "details", "date": "01/02/2026"})


def test_the_explorer_follows_a_changed_result(client):
    game = client.ask("open", pasted=FILE)

    def wins():
        moves = client.ask("explore", variant="international", work=game["work"]["id"])["moves"]
        return next((move["white"], move["black"]) for move in moves if move["move"] == "32-28")

    assert wins() == (1, 0)
    client.change(game, "details", result="black")
    assert wins() == (0, 1)
