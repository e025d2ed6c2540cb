import random
from collections import Counter

import pytest
from search.ladder import match

import engine
from engine import LEVELS, Line, Score


def line(board, score, *texts):
    board = board.copy()
    return Line(tuple(board.push(text) for text in texts), Score(score))


def picks(level, lines):
    rng = random.Random(1)
    counts = Counter(LEVELS[level].choose(lines, rng) for _ in range(1000))
    return [counts[each] for each in lines]


@pytest.mark.parametrize("loss", [100, 400])
def test_an_oversight_does_not_depend_on_how_bad_the_evaluation_finds_it(loss):
    board = engine.Board("american", "W:W22,32:B14")
    lines = [line(board, 0, "32-28"), line(board, -loss, "22-18", "14x23")]
    assert 120 < picks("beginner", lines)[1] < 300
    assert 20 < picks("easy", lines)[1] < 120
    assert picks("hard", lines) == picks("max", lines) == [1000, 0]


def test_no_level_overlooks_a_long_chain_or_picks_a_senseless_quiet_move():
    board = engine.Board("american", "W:W13,18,27:B5")
    lines = [line(board, 0, "27-24"), line(board, -500, "18-15"), line(board, -500, "13-9", "5x14x23x32")]
    assert picks("beginner", lines) == [1000, 0, 0]


def test_a_seed_makes_the_choices_repeat():
    def openings(seed):
        player = engine.Engine(level="beginner", hash_mb=1, seed=seed)
        return [player.search(engine.Board()).move for _ in range(20)]

    assert openings(1) == openings(1) != openings(2)


@pytest.mark.parametrize("variant", ["american", "turkish", "international"])
@pytest.mark.parametrize("step", [("novice", "beginner"), ("beginner", "random"), ("easy", "beginner")], ids="-".join)
def test_the_foot_of_the_ladder_is_in_order(variant, step):
    wins, _, losses = match(variant, *step, games=30, nodes=100_000)
    assert wins > losses
