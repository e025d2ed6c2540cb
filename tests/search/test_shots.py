from pathlib import Path

import pytest

from engine import Board, Engine

SHOTS = [line.split() for line in (Path(__file__).parents[1] / "data/shots.txt").read_text("ascii").splitlines()]
BLIND = {"shot_depth": 100, "safe_steps": 0, "safe_steps_growth": 0}


def sees(variant, fen, key, nodes, **options):
    result = Engine(variant, hash_mb=1, endgame_pieces=0, **options).search(Board(variant, fen), nodes=nodes)
    return str(result.move) == key and result.score.expected >= 0.8


@pytest.mark.parametrize(("variant", "fen", "key"), SHOTS)
def test_a_shot_is_seen_in_a_short_search(variant, fen, key):
    assert sees(variant, fen, key, 20_000)


def test_reducing_each_sacrifice_of_a_run_would_hide_them():
    runs = [shot for shot in SHOTS if shot[0] != "american"]  # which does reduce them in so short a search
    seen, seen_blindly = (sum(sees(*shot, 5000, **options) for shot in runs) for options in ({}, BLIND))
    assert seen > 2 * len(runs) / 3 and seen_blindly == 0


def test_a_king_that_is_ahead_and_trapped_is_seen_to_be_lost():
    position = ("international", "W:W11,23,28,33,38,41,50:B10,13,20,27,34,36,45", "28-22", 20_000)
    assert sees(*position) and not sees(*position, safe_steps=0, safe_steps_growth=0)
