"""What 1.0.0 and 1.1.0 kept in a browser moves to the disk whole, and what 1.2.0 kept there opens."""

import json
import lzma
import sqlite3
from contextlib import closing

import pytest
from release.test_stored_files import DATA, expected
from web.serving import client_of

from engine import pdn

STORAGE = json.loads((DATA / "1.1.0/browser.json").read_bytes())


@pytest.fixture
def result(client):
    return client.ask("upgrade", shared=STORAGE, own={"crownhead.2.state": STORAGE["crownhead.2.state"]})


def test_games_keep_their_level_result_and_marks_and_come_once(client, result):
    client.ask("upgrade", shared=STORAGE, own={})
    assert sorted(client.works()) == [
        "Ann \u2013 Ben 2-0 and others",
        "Crownhead (medium) \u2013 You",
        "Game",
        "You \u2013 Crownhead (beginner) 0-1",
    ]
    (game,) = pdn.read_text(client.saved(client.ask("game", id=result["play"]["game"])))
    assert [(str(node.move), node.mark) for node in game.nodes] == [("13-9", "??")]
    assert (result["settings"]["level"], result["settings"]["numbers"], result["unread"]) == ("medium", False, [])
    assert client.ask("drills")["due"] == [{"variant": "american", "fen": "W:W13,18,27:B1,4,5", "played": "13-9"}]


def test_a_file_keeps_its_own_text_its_changes_and_its_review(client, result):
    shown = client.ask("game", id=result["study"]["game"])
    assert (shown["number"], result["study"]["path"]) == (3, [0, 0, 0])
    text = client.saved(shown)
    for kept in ("20,W,10,10,N2,0", "my note\nin two lines", "11-15   23-19 {as the file\nhad it}", "(21. 19-24)"):
        assert kept in text
    assert "Blunder: 37-32 allows 23-29, which wins four men for two." in text


@pytest.mark.parametrize("key", [key for key in STORAGE if ".file." not in key])
@pytest.mark.parametrize(
    "damage", ["{", "[7]", '{"game": {"variant": "chess", "moves": ["x"], "edited": true}, "games": 1}']
)
def test_a_damaged_item_is_named_and_kept_and_keeps_no_other_out(client, home, key, damage):
    result = client.ask("upgrade", shared=STORAGE | {key: damage}, own={})
    assert (result["unread"], len(client.works()) >= 3) == ([key], True)
    with closing(sqlite3.connect(home / "board.sqlite")) as database:
        ((storage,),) = database.execute("SELECT storage FROM upgrades")
    assert json.loads(storage)["shared"][key] == damage


def test_a_study_of_1_0_0_from_a_position_keeps_its_players(client):
    study = {"variant": "american", "fen": "W:W22:B1", "moves": ["22-18"], "names": {"white": "You", "black": "Ben"}}
    moved = client.ask("upgrade", shared={"crownhead.1.state": json.dumps({"games": {"study": study}})}, own={})
    assert client.ask("game", id=moved["study"]["game"])["players"] == study["names"]


def test_the_work_that_1_2_0_kept_opens(home):
    home.mkdir()
    (home / "board.sqlite").write_bytes(lzma.decompress((DATA / "1.2.0/board.sqlite.xz").read_bytes()))
    kept = expected(DATA / "1.2.0")["board"]
    with client_of() as client:
        assert {game: client.saved({"id": game}) for game in kept["games"]} == kept["games"]
        assert client.ask("drills")["due"] == kept["drills"] != []
