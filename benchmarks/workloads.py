"""Short pieces of work for any version of Crownhead. Each line of input names one, and gets its seconds a unit."""

import random
import sys
import time
from functools import cache

import engine
from engine.batch import Positions
from engine.bench import positions

PERFT_DEPTHS = {32: 11, 50: 9, 64: 8}  # by the number of squares
NODES = 300_000
GAMES = 500
BATCH = 1000


def perft(variant, part):
    board = engine.Board(variant)
    return lambda: board.perft(PERFT_DEPTHS[board.variant.squares])


@cache
def player_of(variant):
    return engine.Engine(variant, 16, endgame_pieces=0)


def search(variant, part):
    player = player_of(variant)
    board = engine.Board(variant, positions(player.variant)[part][1])
    player.new_game()
    return lambda: player.search(board, nodes=NODES).nodes


def games(variant, part):
    def play():
        rng = random.Random(part)
        for _ in range(GAMES):
            board = engine.Board(variant)
            while not board.is_game_over():
                board.push(rng.choice(board.legal_moves))
        return GAMES

    return play


def batch(variant, part):
    played = Positions.start(variant, 20, threads=1).random_games(seed=part).positions
    chosen = played[played.move_counts() > 0][:BATCH]
    return lambda: len(chosen.search(6))


if __name__ == "__main__":
    for name, variant, part in map(str.split, sys.stdin):
        work = {each.__name__: each for each in (perft, search, games, batch)}[name](variant, int(part))
        started = time.perf_counter()
        units = work()
        print((time.perf_counter() - started) / units, flush=True)
