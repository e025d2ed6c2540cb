"""The ladder: each level against the one below, and the easiest against stand-ins for people.

LADDER_GAMES sets the games of each match, LADDER_SLOW_GAMES those of the strongest levels, and LADDER_NODES the most
nodes for a move.
"""

import os
from itertools import pairwise

import pytest
from search.ladder import match

import engine

GAMES = int(os.environ.get("LADDER_GAMES", "100"))
SLOW_GAMES = int(os.environ.get("LADDER_SLOW_GAMES", "20"))
NODES = int(os.environ.get("LADDER_NODES", "100000"))
VARIANTS = ("american", "turkish", "international", "russian")
EASIEST = next(iter(engine.LEVELS))
STEPS = [("novice", EASIEST), (EASIEST, "random"), *((upper, lower) for lower, upper in pairwise(engine.LEVELS))]


def games_of(step):
    return SLOW_GAMES if step in STEPS[-2:] else GAMES


@pytest.fixture(scope="module")
def table(request):
    cells = {}
    yield cells
    rows = [f"| Wins-draws-losses | Games | {' | '.join(VARIANTS)} |", "|---" * (len(VARIANTS) + 2) + "|"]
    for step in STEPS:
        results = " | ".join(cells.get((step, variant), "") for variant in VARIANTS)
        rows.append(f"| {' against '.join(step)} | {games_of(step)} | {results} |")
    with request.config.pluginmanager.getplugin("capturemanager").global_and_fixture_disabled():
        print("", *rows, sep="\n")


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("step", STEPS, ids="-".join)
def test_each_step_wins_seven_games_in_ten(table, step, variant):
    wins, draws, losses = match(variant, *step, games_of(step), NODES)
    table[step, variant] = f"{wins}-{draws}-{losses}"
    assert wins >= 0.7 * games_of(step)
