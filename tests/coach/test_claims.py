"""Whatever the coach says is true of the board, and of the line that it comes from."""

import random

import pytest
from coach.claims import Subject
from support import FUZZ_SCALE

from engine import VARIANTS, Board, Engine, coach
from engine.search.small_endings import MAX_PIECES

NODES = 1000


def positions(variant, seed):
    """Of a careless game, each with the move that was played. It ends before tables would have to be built."""
    board = Board(variant)
    with Engine(variant, 1, level="easy", seed=seed + 1) as player:
        while not board.is_game_over() and board.ply < 110 and sum(board.material) > MAX_PIECES:
            move = player.search(board).move
            yield board, move
            board.push(move)


def checked(board, line, reason, other=None):
    subject = Subject(board, line.move, line, other)
    try:
        subject.check(reason)
    except AssertionError as error:
        raise AssertionError(f"{board!r}: {line.move} {reason}: {line}") from error
    return subject.seen


@pytest.mark.parametrize("variant", VARIANTS)
def test_every_claim_holds(variant):
    kinds = set()
    with Engine(variant, hash_mb=2) as engine:
        for seed in range(FUZZ_SCALE):
            rng = random.Random(seed)
            for board, move in positions(variant, seed):
                if rng.random() < 0.5:
                    hint = coach.hint(engine, board, nodes=NODES)
                    kinds |= checked(board, hint.line, hint.reason)
                judgement = coach.judge_move(engine, board, rng.choice([move, *board.legal_moves]), nodes=NODES // 4)
                if judgement.mark:
                    kinds |= checked(board, judgement.played, judgement.reason, judgement.best)
    assert len(kinds) >= 7


@pytest.mark.parametrize(
    "lie",
    [
        "wins three men for one after 19x26 31x13",
        "wins two men after 19x26 31x13",
        "makes a king after 19x26 31x13",
        "wins the game: it takes Black's last piece",
        "attacks the man on 17",
        "is splendid",
    ],
)
def test_a_false_claim_would_be_found(lie):
    subject = Subject(Board("american", "W:W27,31:B17,19"), "27-23")
    subject.check("wins two men for one after 19x26 31x13")
    with pytest.raises(AssertionError):
        subject.check(lie)
