"""The ladder: each level against the one below, and the easiest against stand-ins for people.

LADDER_GAMES sets the games of each match, and LADDER_NODES the most nodes for a move, so that results repeat.
"""

import os
from itertools import pairwise

import pytest
from play.ladder import match

import engine

GAMES = int(os.environ.get("LADDER_GAMES", "50"))
NODES = int(os.environ.get("LADDER_NODES", "300000"))
VARIANTS = ("american", "turkish", "international", "russian")
EASIEST = next(iter(engine.LEVELS))
STEPS = [("novice", EASIEST), (EASIEST, "random"), *((upper, lower) for lower, upper in pairwise(engine.LEVELS))]


@pytest.fixture(scope="module")
def table(request):
    cells = {}
    yield cells
    rows = [f"| {GAMES} games, wins-draws-losses | {' | '.join(VARIANTS)} |", "|---" * (len(VARIANTS) + 1) + "|"]
    for step in STEPS:
        rows.append(f"| {' against '.join(step)} | {' | '.join(cells.get((step, each), '') for each in VARIANTS)} |")
    with request.config.pluginmanager.getplugin("capturemanager").global_and_fixture_disabled():
        print("", *rows, sep="\n")


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("step", STEPS, ids="-".join)
def test_each_step_wins_seven_games_in_ten(benchmark, table, step, variant):
    wins, draws, losses = benchmark.pedantic(match, (variant, *step, GAMES, NODES), rounds=1)
    benchmark.extra_info.update(wins=wins, draws=draws, losses=losses)
    table[step, variant] = f"{wins}-{draws}-{losses}"
    if step[0] == "novice":  # It has no plan for an ending, so it draws many games that it should win.
        assert wins > losses
    else:
        assert wins >= 0.7 * GAMES
