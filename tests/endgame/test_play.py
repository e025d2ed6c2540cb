"""The engine with databases."""

import random
import subprocess
import sys

import pytest
from endgame_support import play_out, won_endings

from engine import VARIANTS, Board, Color, Engine
from engine.endgame import Database

FIRST_POSITION = "W:WK19,K23:B12,K28"
SLOWEST_OF_FIVE = "W:WK4,5,K15:BK1,K16"  # 59 plies before a man can move
slow = pytest.mark.slow


def test_first_position_is_won_as_fast_as_it_can_be(built):
    database, board = built("american", 4), Board(fen=FIRST_POSITION)
    plies = database.probe(board).plies
    with Engine(hash_mb=1) as player:
        while not board.is_game_over():
            result = player.search(board, movetime=5)
            assert abs(result.score.win_in) == plies - board.ply
            board.push(result.move)
    assert (board.outcome().winner, board.ply) == (Color.WHITE, plies)


@pytest.mark.parametrize(
    ("variant", "pieces", "games"),
    [
        *((variant, 3, 200) for variant in ("turkish", "turkish-federation", "brazilian")),
        ("american", 5, 200),
        ("international", 4, 200),
        ("russian", 4, 40),
        *(pytest.param(variant, 4, 200, marks=slow) for variant in VARIANTS if variant != "international"),
        *(pytest.param(variant, 5, 200, marks=slow) for variant in ("international", "russian")),
        pytest.param("american", 6, 200, marks=slow),
    ],
)
def test_won_endings_are_won_against_perfect_defence(built, variant, pieces, games):
    database = built(variant, pieces)
    with Engine(variant, hash_mb=1) as player:
        boards = won_endings(database, pieces, games, random.Random(1))
        assert [board.fen() for board in boards if play_out(board, player, player).winner is not board.turn] == []


@pytest.mark.parametrize(("moves", "winner"), [(30, Color.WHITE), (28, None)])
def test_a_win_counts_only_if_the_rule_leaves_time(built, moves, winner):
    database, board = built("american", 5), Board(fen=SLOWEST_OF_FIVE, no_progress_moves=moves)
    assert database.probe(board) == ("win", 59, False)
    assert database.adjudicate(board) == (winner, "endgame database")
    with Engine(hash_mb=1) as player:
        assert player.search(board).score.is_proven == (winner is not None)
        assert play_out(board, player, player).winner is winner


def wins_in_time(board, winner, known):
    """Plays every line to its end, which comes soon when few idle moves are allowed."""
    if outcome := board.outcome():
        return outcome.winner is winner

    def after(move):
        board.push(move)
        won = wins_in_time(board, winner, known)
        board.pop()
        return won

    state = (board.key, board.reversible_plies, winner)
    if state not in known:
        known[state] = (any if board.turn is winner else all)(map(after, board.legal_moves))
    return known[state]


def test_a_slower_win_is_chosen_when_the_quickest_would_be_drawn(built):
    database, known, detours = built("american", 3), {}, 0
    with Engine(hash_mb=1) as player:
        for start in won_endings(database, 3, 150, random.Random(4)):
            board = Board(fen=start.fen(), no_progress_moves=3)
            in_time = wins_in_time(board, board.turn, known)
            assert (play_out(board, player, player).winner is board.turn) == in_time, board
            quickest = board.copy()
            quickest.push(database.best_line(board)[0])
            detours += in_time and not wins_in_time(quickest, board.turn, known)
    assert detours > 0


def test_a_draw_is_held_and_lines_are_ranked(built):
    database, board = built("american", 4), Board(fen="B:WK10,18:BK1,K2")
    with Engine(hash_mb=1) as player:
        result = player.search(board, multipv=10)
        assert len(result.lines) == len(board.legal_moves)
        assert [line.score for line in result.lines] == sorted((line.score for line in result.lines), reverse=True)
        assert result.score.value == 0 > result.lines[-1].score.value
        assert player.search(board, searchmoves=[result.lines[-1].move]).score == result.lines[-1].score
        assert play_out(board, player, player).winner is None
    assert database.adjudicate(board) == (None, "endgame database")
    assert database.adjudicate(Board()) is None


@pytest.mark.parametrize("threads", [1, 2])
def test_the_search_sees_an_exchange_into_a_won_ending(built, threads):
    built("american", 5)
    board = Board(fen="W:WK19,K23,K10:B12,6,K28")
    with Engine(hash_mb=1, threads=threads, endgame_pieces=5) as player:
        result = player.search(board, depth=4)
    assert result.endgame_hits > 0
    assert result.score.is_proven and result.score.value > 0


def test_a_line_goes_on_through_the_tables(built):
    database, board = built("american", 4), Board(fen="W:W27,31,K10:B19,K1")
    with Engine(hash_mb=1, endgame_pieces=4) as player:
        shown, played = (player.search(board, depth=6, in_game=in_game) for in_game in (False, True))
    for move in played.pv:
        board.push(move)
    assert sum(board.material) <= 4 and not board.is_game_over()
    assert shown.pv == (*played.pv, *database.best_line(board)[:30])


@pytest.mark.parametrize("options", [{"endgame_pieces": 0}, {"endgame_pieces": 3}, {"level": "easy"}])
def test_databases_can_be_left_unused(built, options):
    built("american", 4)
    with Engine(hash_mb=1, **options) as player:
        assert player.search(Board(fen=FIRST_POSITION), depth=1).lines[0].score.win_in is None
        player.configure({"endgame_pieces": 4, "level": "max"})
        assert player.search(Board(fen=FIRST_POSITION), depth=1).score.win_in == 61


def test_a_new_game_takes_up_new_tables(tmp_path, monkeypatch):
    monkeypatch.setenv("CROWNHEAD_HOME", str(tmp_path))
    board = Board(fen="W:W8,18:B3,14,6")
    with Engine(hash_mb=1) as player:
        assert not player.search(board, depth=4).endgame_hits
        Database().build(3)
        player.new_game()
        assert player.search(board, depth=4).endgame_hits


def test_an_engine_without_databases_loads_no_code_for_them():
    script = "import sys, engine; engine.Engine(); print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", script], encoding="utf-8").split())
    assert loaded & {"engine.endgame", "engine.search.book", "engine.search.weights"} == {"engine.search.weights"}
