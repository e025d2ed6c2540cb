import pytest

from engine import Board, Score
from engine.protocols import PlayResult, Thought
from engine.workbench import Attempt, Bench, Suite

BOARD = Board()
KEY, OTHER = BOARD.legal_moves[:2]


def attempt(*reports, score=None):
    """Each report is seconds, depth, nodes and a move."""
    thoughts = [Thought(seconds, score, depth, nodes, (move,)) for seconds, depth, nodes, move in reports]
    seconds, depth, nodes, move = reports[-1]
    return Attempt("it", BOARD, PlayResult(move, seconds, score, depth, nodes), thoughts)


STEADY = attempt((1, 1, 10, KEY), (2, 2, 40, KEY), (4, 3, 160, KEY))
SKIPPING = attempt((1, 1, 10, OTHER), (2, 3, 10, KEY))
FAILED = Attempt("it", BOARD, None, fault="crashed")


def test_a_bench():
    assert Bench.of([STEADY, SKIPPING, FAILED]) == (170, 6, 28, 3, pytest.approx(2), [1, 2, 3], 1)


def test_a_proven_result_counts_towards_the_depth_only_if_all_are():
    proven = attempt((1, 99, 5, KEY), score=Score.from_win_in(3))
    assert (Bench.of([STEADY, proven]).depth, Bench.of([proven]).depth) == (3, 99)


def test_what_is_not_reported_is_none():
    assert Bench.of([attempt((2, None, None, KEY))]) == (None, 2, None, None, None, [], 0)


def test_a_suite():
    suite = Suite.of([STEADY, SKIPPING, STEADY, FAILED], [KEY, KEY, OTHER, KEY])
    assert (suite.solved, suite.mean_seconds) == (2, 1.5)
    assert [each and each.depth for each in suite.solutions] == [1, 3, None, None]
