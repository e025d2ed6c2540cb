"""An 80-ply game on one core at the default setting."""

import random
from itertools import count

import pytest

from engine import Board, Engine, coach, pdn

PLIES, SECONDS, SECONDS_A_MARK = 80, 7, 1.5


def careless_game(variant):
    """Marked moves cost most, so the players make many mistakes."""
    for seed in count(1):
        board, rng = Board(variant), random.Random(seed)
        with Engine(variant, hash_mb=1) as engine:
            while board.ply < PLIES and not board.is_game_over():
                board.push(rng.choice(board.legal_moves) if rng.random() < 0.1 else engine.search(board, depth=2).move)
        if board.ply == PLIES:
            return pdn.Game.from_board(board)


@pytest.mark.parametrize("variant", ["american", "international", "turkish"])
def test_analysing_a_game(benchmark, slowness, variant):
    analysis = benchmark.pedantic(coach.analyse_game, (careless_game(variant),))
    marks = sum(bool(move.judgement.mark) for move in analysis.moves)
    print(f"\n{variant}: {benchmark.stats['max']:.1f} s, {marks} marks")
    assert len(analysis.moves) == PLIES and benchmark.stats["max"] <= (SECONDS + SECONDS_A_MARK * marks) * slowness
