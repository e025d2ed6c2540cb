import random
import time

import pytest
from endgame_support import random_ending
from support import report

from engine import Board, Clock, Engine
from engine.endgame import Database

THREE_KINGS_AGAINST_ONE = "W:WK3,K4,K6:BK46"
TWO_MEN_EACH = "W:Wc4,a1:Bh8,a7"  # It needs every table of two against two, which takes seconds.


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("CROWNHEAD_HOME", str(tmp_path))
    return tmp_path


def tables(home):
    return sorted(path.stem for path in home.rglob("*.egdb"))


@pytest.mark.parametrize(("variant", "fen"), [("turkish", "W:WKa1:Bh7"), ("international", THREE_KINGS_AGAINST_ONE)])
def test_a_small_draw_is_shown_as_one_on_a_fresh_install(capsys, variant, fen):
    lines = report(capsys, "analyse", "--variant", variant, "--fen", fen, "--movetime", "0.01")["lines"]
    assert report(capsys, "solve", "--variant", variant, "--fen", fen)["proven"]
    assert lines[0]["expected"] == 0.5


def test_only_the_tables_that_a_position_needs_are_built(home):
    assert Engine("international", 1).search(Board("international", THREE_KINGS_AGAINST_ONE), depth=1).endgame_hits
    assert tables(home) == ["0m1k-0m1k", "0m2k-0m1k", "0m3k-0m1k"]
    assert Database("international").pieces == 0


def test_answers_are_those_of_a_whole_database(home):
    fresh, rng = Engine("russian", 1), random.Random(1)
    Database("russian").build(4)
    equipped = Engine("russian", 1)
    for _ in range(60):
        board = random_ending(fresh.variant, rng.randint(2, 4), rng)
        assert fresh.search(board, nodes=10).lines == equipped.search(board, nodes=10).lines
    assert any((home / "small-endings/russian").iterdir())


def test_tables_on_disk_change_no_search_with_a_node_limit():
    def results():
        boards = [Board(fen=fen) for fen in ("W:WK19,K23,30:B12,K28", "W:WK19,K23:B12,K28")]
        return [Engine(hash_mb=1).search(board, nodes=20_000)._replace(seconds=0) for board in boards]

    first = results()
    assert [bool(result.endgame_hits) for result in first] == [False, True]
    assert results() == first


@pytest.mark.parametrize(
    "options", [{"endgame_pieces": 0}, {"endgame_pieces": 3}, {"level": "medium"}, {"selective": False}]
)
def test_they_can_be_turned_off(home, options):
    player = Engine("international", 1, **options)
    assert not player.search(Board("international", THREE_KINGS_AGAINST_ONE), depth=4).endgame_hits
    assert not any(home.iterdir())


def test_a_game_moves_on_before_the_tables_are_ready_and_the_build_waits(home):
    result = Engine("turkish", 1).search(Board("turkish", TWO_MEN_EACH), clock=Clock(1))
    assert result.move and not result.endgame_hits
    built = tables(home)
    time.sleep(1)
    assert len(tables(home)) <= len(built) + 2  # the step in hand, and one that was already allowed


def test_a_build_goes_on_from_move_to_move():
    player, board = Engine("russian", 1), Board("russian", "W:We3,a1,e1:BKf8")
    assert any(player.search(board, movetime=0.04).endgame_hits for _ in range(2000))


def test_a_search_that_waits_for_tables_can_be_stopped():
    board = Board("turkish", TWO_MEN_EACH)
    search = Engine("turkish", 1).start(board, infinite=True)
    search.stop()
    assert search.wait().move in board.legal_moves and not search.wait().endgame_hits


def test_a_damaged_table_is_built_again(home):
    board = Board(fen="W:WK19,K23:BK28")
    expected = Engine(hash_mb=1).search(board, depth=1).score
    for path in home.rglob("*.egdb"):
        path.write_bytes(path.read_bytes()[:-40] + bytes([1] * 40))
    assert Engine(hash_mb=1).search(board, depth=1).score == expected and expected.is_proven


def test_a_folder_that_cannot_be_written_costs_only_a_notice(home):
    (home / "small-endings").write_text("in the way")
    player = Engine(hash_mb=1)
    assert player.search(Board(fen="W:WK19,K23:BK28"), depth=4).depth == 4
    (notice,) = player.take_notices()
    assert "cannot be built" in notice and "small-endings" in notice
