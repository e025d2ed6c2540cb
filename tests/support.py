"""Helpers that tests in every folder share."""

import random
import subprocess
import sys

import engine

CROWNHEAD = [sys.executable, "-m", "engine"]


def crownhead(*arguments, **options):
    """Runs the command as a user would."""
    return subprocess.run([*CROWNHEAD, *map(str, arguments)], capture_output=True, encoding="utf-8", **options)


def random_game(variant, seed, plies=400):
    """A board after random moves, up to the end of the game."""
    rng, board = random.Random(seed), engine.Board(variant)
    while board.ply < plies and not board.is_game_over():
        board.push(rng.choice(board.legal_moves))
    return board
