import random

import pytest
from support import play

from engine import Board, Color


def wander(board, allowed=lambda move: True):
    """Moves kings about with no capture and no repetition, until the game ends."""
    rng = random.Random(1)
    while board.outcome() is None:
        moves = [move for move in board.legal_moves if board.piece_at(move.origin).king and allowed(move)]
        for move in rng.sample(moves, len(moves)):
            board.push(move)
            replies = board.legal_moves
            if board.repetitions() == 1 and replies and not replies[0].is_capture:
                break
            board.pop()
        else:
            board.pop()
    return board


@pytest.mark.parametrize(
    ("variant", "fen", "plies", "reason"),
    [
        ("american", "W:WK29,K30:BK3,K4", 100, "no progress"),
        ("turkish", "W:WKa1:BKh8", 100, "no progress"),
        ("turkish-federation", "W:WKa1,Kb2:BKh8", 100, "no progress"),
        ("turkish-federation", "W:Wa2:BKh8", 0, "one piece each"),
        ("international", "W:WK47,K48:BK3,K4", 50, "no progress"),
        ("international", "W:WK47,K48,K49,K50:BK3", 50, "no progress"),
        ("international", "W:WK47,49,50:BK3", 32, "lone king against three pieces"),
        ("international", "W:WK47,50:BK3", 10, "lone king against one or two pieces"),
        ("international", "B:WK47:BK3", 10, "lone king against one or two pieces"),
        ("russian", "W:WKc1,Ke1:BKd8,Kf8", 30, "no progress"),
        ("brazilian", "W:WKc1,g1:BKd8", 10, "lone king against one or two pieces"),
    ],
)
def test_move_counts(variant, fen, plies, reason):
    board = wander(Board(variant, fen))
    assert (board.ply, board.outcome()) == (plies, (None, reason))
    assert board.legal_moves


@pytest.mark.parametrize(
    ("fen", "plies", "reason"),
    [
        ("W:WKc1,Ke1,Kg1,Kh2:BKd8", 30, "lone king against three or more kings"),
        ("W:WKc1,Ke1:BKd8,Kf8", 60, "unchanged material with four or five pieces"),
        ("W:WKc1,Ke1,g1:BKd8,Kf8,b8", 120, "unchanged material with six or seven pieces"),
    ],
)
def test_russian_material_counts(fen, plies, reason):
    board = wander(Board("russian", fen, no_progress_moves=100))
    assert (board.ply, board.outcome()) == (plies, (None, reason))


def test_the_long_diagonal_counts_only_while_the_lone_king_holds_it():
    board = play(Board("russian", "B:WKc1,e1,g1:BKb8"), "b8-c7 c1-a3 c7-e5")
    board = play(board, "a3-c1 e5-h8 c1-a3 h8-g7 a3-b4 g7-a1 b4-a5 a1-h8 a5-b6")
    assert board.outcome() is None
    assert play(board, "h8-a1").outcome() == (None, "lone king on the long diagonal")


def test_the_long_diagonal_counts_only_while_the_lone_king_has_it_to_itself():
    moves = "g1-h2 h8-g7 h2-g1 g7-f6 g1-f2 f6-h8 f2-g1 h8-f6 g1-h2 f6-g7"
    assert play(Board("russian", "W:WKg1,c1,e1:BKh8"), moves).outcome() == (None, "lone king on the long diagonal")
    assert play(Board("russian", "W:WKg1,a1,e1:BKh8"), moves).outcome() is None


def test_a_lone_kings_count_runs_on_through_a_mans_move_a_crowning_and_a_capture_within_its_class():
    assert wander(play(Board("international", "W:W21,K47:BK35"), "47-41 35-40 21-16")).ply == 10
    assert wander(play(Board("international", "W:W21,K47:BK35"), "47-41 35-49 41-46 49x16")).ply == 10
    board = play(Board("international", "W:WK47,7:BK35"), "47-36 35-49 7-1 49-16 36-4 16-2 4-15 2-35 15-10")
    assert board.outcome() is None
    assert play(board, "35-44").outcome() == (None, "lone king against one or two pieces")
    assert wander(play(Board("international", "W:WK47,7,50:BK35"), "47-36 35-49 7-1")).ply == 32
    board = play(Board("russian", "W:WKg1,c7,e1:BKh8"), "g1-h2 h8-g7 c7-d8 g7-a1 h2-g1 a1-h8 g1-f2 h8-g7 f2-g1 g7-a1")
    assert board.outcome() == (None, "lone king on the long diagonal")


def test_a_count_starts_with_the_move_that_brings_its_class_about():
    assert wander(play(Board("international", "W:W7,21:BK35"), "21-16 35-49 7-1")).ply == 13
    assert wander(play(Board("international", "W:W21,50,K47:BK35"), "47-41 35-49 41-46 49x16")).ply == 14


def test_a_crowning_restarts_the_count_of_unchanged_material():
    board = play(Board("russian", "W:WKc1,c7:BKh4,Kh6", no_progress_moves=100), "c1-a3 h4-g3 c7-b8 g3-h4")
    assert wander(board).ply == 63


def test_the_no_progress_count_is_a_setting():
    assert wander(Board("american", "W:WK29,K30:BK3,K4", no_progress_moves=40)).ply == 80


def test_sideways_steps_of_men_repeat():
    board = play(Board("turkish", "W:Wa2,a3:Bh7,h6"), "a2-b2 h7-g7 b2-a2 g7-h7 a2-b2 h7-g7 b2-a2")
    assert board.outcome() is None
    assert play(board, "g7-h7").outcome() == (None, "repetition")


def test_a_side_that_cannot_move_loses():
    assert Board("turkish", "B:Wb3,c3,a2,Ka1:Ba3").outcome() == (Color.WHITE, "no legal move")
    assert Board("international", "W:W:B1").outcome() == (Color.BLACK, "no pieces")
    assert Board("international", "B:W50:B").outcome().winner is Color.WHITE


def test_a_loss_outranks_a_count():
    board = play(Board("american", "B:WK11,K12,K15:BK8", no_progress_moves=1), "8-4")
    assert play(board.copy(), "12-16").outcome() == (None, "no progress")
    assert play(board, "12-8").outcome() == (Color.WHITE, "no legal move")


@pytest.mark.parametrize("variant", ["frisian", "frysk"])
def test_frisian_knows_no_draw_by_repetition(variant):
    board = play(Board(variant, "W:WK26,K48:BK3,K25"), "26-31 3-8 31-26 8-3 " * 3)
    assert (board.repetitions(), board.outcome()) == (4, None)


@pytest.mark.parametrize(("variant", "plies"), [("pool", 26), ("brazilian", 30)])
def test_pool_gives_three_kings_thirteen_moves(variant, plies):
    board = wander(Board(variant, "W:WK29,K31,K32:BK2"), lambda move: move.origin != 29)
    assert (board.ply, board.outcome().winner) == (plies, None)
