import shutil
import subprocess
import sys
from contextlib import closing

import pytest
from support import crownhead, random_game, refused, report

import engine
from engine import pdn
from engine._support.paths import data_home
from engine.library import Collection, contents, search

GAMES = """
[White "Baliakin, Aleksej"] [Black "Łukasz Woźniak"] [Result "2-0"] 1. 32-28 18-23 2. 31-27 *
[White "Ann"] [Black "Aleksej Baliakin"] [Result "1-1"] 1. 31-27 18-23 2. 32-28 23x21 *
[White "Ann"] [Black "Ben"] [Result "0-2"] 1. 32-28 {kept} 19-23 *
[White "Ann"] [Black "Ben"] [Result "2-0"] 1. 32-28 18-23 *
"""


@pytest.fixture
def path(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("CROWNHEAD_HOME", str(tmp_path_factory.mktemp("home")))
    (tmp_path / "club.pdn").write_text(GAMES, encoding="utf-8")
    return tmp_path / "club.pdn"


def numbers(found):
    return [each["number"] for each in found["matches"]]


def test_moves_are_counted_with_their_results(capsys, path):
    found = report(capsys, "games", path, "--moves", "32-28")
    assert [tuple(each.values()) for each in found["moves"]] == [("18-23", 2, 2, 0, 0), ("19-23", 1, 0, 0, 1)]
    assert (found["games"], path.read_text(encoding="utf-8"), len(list(path.parent.iterdir()))) == (3, GAMES, 1)


def test_a_position_is_found_by_any_order_of_moves(capsys, path):
    assert numbers(report(capsys, "games", path, "--moves", "1. 32-28 18-23 2. 31-27")) == [1, 2]


@pytest.mark.parametrize(("name", "found"), [("aleksej baliakin", [1, 2]), ("lukasz wozniak", [1]), ("%", [])])
def test_players(capsys, path, name, found):
    assert numbers(report(capsys, "games", path, "--player", name)) == found


def test_matches_are_copied_but_never_over_the_collection(capsys, path):
    report(capsys, "games", path, "--moves", "32-28 19-23", "-o", path.with_name("out.pdn"))
    assert [game.nodes[0].comment for game in pdn.read(path.with_name("out.pdn"))] == ["kept"]
    assert "club.pdn" in refused(capsys, "games", path, "-o", path)


def test_a_changed_file_or_a_damaged_index_is_indexed_again(capsys, path):
    assert report(capsys, "games", path)["games"] == 4
    path.write_text(2 * GAMES, encoding="utf-8")
    assert report(capsys, "games", path)["games"] == 8
    indexes()[0].write_bytes(b"not a database" * 100)
    assert report(capsys, "games", path)["games"] == 8


def test_the_index_agrees_with_playing_through_every_game(tmp_path, monkeypatch):
    monkeypatch.setattr(contents, "_VISITS_A_BATCH", 5000)
    games = [pdn.Game.from_board(random_game("american", seed)) for seed in range(300)]
    (tmp_path / "many.pdn").write_text("".join(map(pdn.write_game, games)), encoding="utf-8")
    collection, seen = Collection(tmp_path / "many.pdn"), [set(pdn.fens(game)) for game in games]
    for fen in pdn.fens(games[0]):
        found = search([collection], engine.Board("american", fen), limit=300)
        assert [each.number for each in found.entries] == [at for at, fens in enumerate(seen, 1) if fen in fens]
    collection.close()


@pytest.mark.parametrize(
    ("filters", "first", "replies"),
    [
        (("--min-games", 1, "--min-score", 0), {"32-28", "31-27"}, {"18-23", "19-23"}),
        (("--min-games", 2, "--min-score", 0), {"32-28"}, {"18-23"}),
        (("--min-games", 1, "--min-score", 60), {"32-28"}, {"19-23"}),
        (("--min-games", 1, "--max-plies", 1), {"32-28", "31-27"}, set()),
    ],
)
def test_a_book_from_games(capsys, path, filters, first, replies):
    book = ("book", "--variant", "international", "--file", path.with_name("club.book"))
    report(capsys, *book, "--from", path, *filters)
    for fen, expected in (("W:W31-50:B1-20", first), ("B:W28,31,33-50:B1-20", replies)):
        assert {each["move"] for each in report(capsys, *book, "--fen", fen)["moves"]} == expected
    with engine.Engine("international", book=True, book_file=str(path.with_name("club.book"))) as player:
        result = player.search(engine.Board("international"))
    assert (str(result.move) in first, result.nodes) == (True, 0)


def indexes():
    return sorted((data_home() / "library").iterdir())


def test_damage_anywhere_in_an_index_is_mended(path):
    def findings():
        with closing(Collection(path)) as games:
            return search([games], engine.Board("international"), "Ann"), games.text(3)

    expected = findings()
    for place in range(0, indexes()[0].stat().st_size, 1021):
        (index,) = indexes()
        data = index.read_bytes()
        index.write_bytes(data[:place] + b"\x55" * 300 + data[place + 300 :])
        assert findings() == expected


def test_a_killed_indexing_leaves_nothing_for_long(path):
    script = "import os, sys, engine.library as l; l.Collection(sys.argv[1], on_game=lambda n: os._exit(0))"
    subprocess.run([sys.executable, "-c", script, shutil.copy(path, path.with_name("other.pdn"))], check=True)
    (left,) = indexes()
    Collection(path).close()
    assert len(indexes()) == 1 and not left.exists()


def test_an_index_in_use_does_not_stand_in_the_way_of_a_new_one(path):
    with closing(Collection(path)) as held:
        path.write_text(2 * GAMES, encoding="utf-8")
        with closing(Collection(path)) as fresh:
            assert (len(fresh), held.entry(4).white) == (8, "Ann")


def test_a_book_takes_untagged_games_for_the_named_variant_or_says_what_it_inferred(capsys, path):
    path.write_text("1. c3-d4 f6-g5 1-1\n" * 3)
    arguments = ("book", "--from", path, "--overwrite", "--file")
    assert report(capsys, *arguments, path.with_name("a"), "--variant", "brazilian")["variant"] == "brazilian"
    assert "3 games as russian" in crownhead(*arguments, path.with_name("b")).stderr


def test_copied_games_without_an_end_stay_apart(capsys, tmp_path):
    files = {tmp_path / "a.pdn": "1. 32-28 19-23", tmp_path / "b.pdn": '[White "Ann"]', tmp_path / "c.pdn": "1. 33-28"}
    for file, text in files.items():
        file.write_text(text)
    report(capsys, "games", *files, "-o", tmp_path / "out.pdn")
    assert [(len(game.nodes), len(game.tags)) for game in pdn.read(tmp_path / "out.pdn")] == [(2, 0), (0, 1), (1, 0)]
