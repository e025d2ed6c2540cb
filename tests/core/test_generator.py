import json
from pathlib import Path

import pytest
from reference import Reference
from support import random_game, random_position

import engine
from engine._platform.processor import instruction_sets

DATA = Path(__file__).parents[1] / "data"
QUICK_LEAVES, SLOW_LEAVES = 10_000_000, 2_000_000_000


def perft_cases():
    for row in json.loads((DATA / "perft.json").read_text(encoding="utf-8")):
        for kind in ("moves", "routes"):
            for depth, leaves in enumerate(row.get(kind, ()), 1):
                if leaves and leaves <= SLOW_LEAVES:
                    marks = [pytest.mark.slow] if leaves > QUICK_LEAVES else []
                    name = f"{row['variant']}-{row['name']}-{kind}-{depth}"
                    yield pytest.param(row["variant"], row["fen"], kind, depth, leaves, marks=marks, id=name)


@pytest.mark.parametrize(("variant", "fen", "kind", "depth", "leaves"), list(perft_cases()))
def test_published_perft(variant, fen, kind, depth, leaves):
    assert engine.Board(variant, fen).perft(depth, routes=kind == "routes") == leaves


@pytest.mark.parametrize(
    "case",
    json.loads((DATA / "positions.json").read_text(encoding="utf-8")),
    ids=lambda case: f"{case['variant']}: {case['why']}",
)
def test_awkward_position(case):
    board = engine.Board(case["variant"], case["fen"])
    assert [board.perft(depth + 1) for depth in range(len(case["perft"]))] == case["perft"]
    assert len(set(board.legal_moves)) == case["perft"][0]
    for expected in case.get("moves", ()):
        move = board.parse_move(expected["path"])
        assert {board.variant.square_names[square] for square in move.captured} == set(map(str, expected["captured"]))
        assert move.crowns == expected["crowns"]


def assert_agrees_with_reference(board):
    reached = set()
    for path, pieces in Reference(board).results().items():
        reached.add(board.push("x".join(board.variant.square_names[square] for square in path)))
        assert board.pieces() == pieces
        board.pop()
    moves = board.legal_moves
    assert set(moves) == reached
    assert len(moves) == len(reached) == board.perft(1)
    assert [board.parse_move(str(move)) for move in moves] == moves
    assert [board.parse_move(board.short_text(move)) for move in moves] == moves


@pytest.mark.parametrize("variant", engine.VARIANTS)
def test_scattered_positions_agree_with_the_mailbox_generator(variant):
    for seed in range(1200):
        assert_agrees_with_reference(random_position(variant, seed))


@pytest.mark.parametrize("variant", engine.VARIANTS)
def test_games_agree_with_the_mailbox_generator(variant):
    for seed in range(5):
        board = random_game(variant, seed)
        while board.ply:
            assert_agrees_with_reference(board)
            board.pop()


def test_a_dama_kings_straight_run_is_one_move_of_three_routes():
    board = engine.Board("turkish", "B:Wb7,b3:BKb1")
    assert [str(move) for move in board.legal_moves] == ["b1xb4xb8"]
    assert board.perft(1, routes=True) == 3


def test_the_most_routes_known_are_all_counted():
    board = engine.Board("turkish", "W:WKe2:BKb8,Kg8,a7,h7,d6,f6,c5,b4,e4,g4,a3,f3,d2,h2,Kc1,Kg1")
    assert board.perft(1, routes=True) == 161_767


@pytest.mark.parametrize("options", [{"threads": 3}, {"hash_mb": 1}, {"threads": 2, "hash_mb": 1}])
@pytest.mark.parametrize(("routes", "leaves"), [(False, 10_782_308), (True, 10_782_382)])
def test_threads_and_hash_leave_perft_unchanged(options, routes, leaves):
    assert engine.Board("turkish").perft(7, routes=routes, **options) == leaves


@pytest.mark.slow
@pytest.mark.parametrize(
    ("variant", "depth", "routes", "leaves"),
    [
        ("american", 16, True, 165_629_569_428),
        ("turkish", 11, False, 204_346_895_776),
        ("turkish-federation", 11, False, 204_346_895_344),
    ],
)
def test_deep_counts(variant, depth, routes, leaves):
    assert engine.Board(variant).perft(depth, routes=routes, threads=2, hash_mb=512) == leaves


@pytest.mark.parametrize("variant", engine.VARIANTS)
@pytest.mark.parametrize("routes", [False, True])
def test_perft_breadth_first_equals_depth_first_on_every_instruction_set(variant, routes, monkeypatch):
    """Only a count with a hash table goes depth first."""
    for seed in range(25):
        board = random_game(variant, seed, 3 * seed)
        expected = board.perft(4, routes=routes, hash_mb=1)
        for name in instruction_sets():
            with monkeypatch.context() as patch:
                patch.setenv("CROWNHEAD_CPU", name)
                assert board.perft(4, routes=routes) == expected, board
