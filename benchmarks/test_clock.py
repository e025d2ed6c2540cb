"""Whether the protocols keep to a fast clock.

CROWNHEAD_CLOCK_GAMES sets the number of games at 1+0.01; each takes about three seconds.
"""

import os
import random
import shlex
import statistics

from support import CROWNHEAD

from engine import Board, Clock
from engine.protocols import open_player

BASE, INCREMENT = 1.0, 0.01
OPENING_PLIES = 4


def spec(protocol):
    return f"cmd={shlex.quote(shlex.join([*CROWNHEAD, protocol]))}"


def least_time_left(players, rng):
    """The lowest that either clock falls in one game."""
    board, clocks, least = Board("international"), [BASE, BASE], BASE
    for player in players:
        player.new_game()
    while board.ply < OPENING_PLIES:
        board.push(rng.choice(board.legal_moves))
    while not board.is_game_over() and least >= 0:
        side = board.turn
        result = players[side].play(board, clock=Clock(clocks[side], INCREMENT))
        least = min(least, clocks[side] - result.seconds)
        clocks[side] += INCREMENT - result.seconds
        board.push(result.move)
    return least


def test_no_loss_on_time():
    """Our Hub against our UCI, with no margin for the delay of the pipes."""
    games, rng = int(os.environ.get("CROWNHEAD_CLOCK_GAMES", "4")), random.Random(1)
    with open_player(spec("hub"), "international") as hub, open_player(spec("uci"), "international") as uci:
        pairings = [(uci, hub) if game % 2 else (hub, uci) for game in range(games)]
        least = [least_time_left(players, rng) for players in pairings]
    print(
        f"\n{games} games: a clock fell to {min(least):.3f} s at worst, and {statistics.median(least):.3f} s as a rule"
    )
    assert min(least) >= 0
