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


def test_a_mans_move_does_not_restart_a_material_count_but_a_crowning_does():
    assert wander(play(Board("international", "W:W21,K47:BK35"), "47-41 35-40 21-16")).ply == 10
    assert wander(play(Board("international", "W:W6,K47:BK35"), "47-41 35-44 6-1")).ply == 13


def test_the_no_progress_count_is_a_setting():
    assert wander(Board("american", "W:WK29,K30:BK3,K4", no_progress_moves=40)).ply == 80


def test_sideways_steps_of_men_repeat():
    board = play(Board("turkish", "W:Wa2,a3:Bh7,h6"), "a2-b2 h7-g7 b2-a2 g7-h7 a2-b2 h7-g7 b2-a2")
    assert board.outcome() is None
    assert play(board, "g7-h7").outcome() == (None, "repetition")


def test_a_side_that_cannot_move_loses():
    assert Board("turkish", "B:Wb3,c3,a2,Ka1:Ba3").outcome() == (Color.WHITE, "no legal move")
    assert Board("international", "W:W:B1").outcome() == (Color.BLACK, "no pieces")
    assert Board("international", "B:W50:B").outcome().winner


def test_a_loss_outranks_a_count():
    board = play(Board("american", "B:WK11,K12,K15:BK8", no_progress_moves=1), "8-4")
    assert play(board.copy(), "12-16").outcome() == (None, "no progress")
    assert play(board, "12-8").outcome() == (Color.WHITE, "no legal move")
