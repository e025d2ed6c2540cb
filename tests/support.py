"""Helpers that tests in every folder share."""

import json
import os
import random
import subprocess
import sys

import pytest

import engine
from engine.cli import run

DOWNLOAD = os.environ.get("CROWNHEAD_DOWNLOAD")  # the folder of an unpacked Windows download, to test its command
CROWNHEAD = [os.path.join(DOWNLOAD, "crownhead.exe")] if DOWNLOAD else [sys.executable, "-m", "engine"]
# A function, in the text of a script that has imported os and signal.
PRESS_CTRL_C = f"lambda: {'signal.raise_signal(' if sys.platform == 'win32' else 'os.kill(os.getpid(), '}signal.SIGINT)"
FUZZ_SCALE = int(os.environ.get("FUZZ_SCALE", "1"))  # multiplies the examples of the property tests


def variants_with_quick(*quick, among=engine.VARIANTS):
    """Parameters for a costly test of every variant: the others run with `make test-slow`."""
    return [pytest.param(name, marks=[] if name in quick else pytest.mark.slow) for name in among]


def crownhead(*arguments, **options):
    """Runs the command as a user would."""
    return subprocess.run([*CROWNHEAD, *map(str, arguments)], capture_output=True, encoding="utf-8", **options)


def random_game(variant, seed, plies=400):
    """A board after random moves, up to the end of the game."""
    rng, board = random.Random(seed), engine.Board(variant)
    while board.ply < plies and not board.is_game_over():
        board.push(rng.choice(board.legal_moves))
    return board


def random_position(variant, seed):
    """Pieces scattered anywhere, with more kings and captures than games have."""
    variant, rng = engine.get_variant(variant), random.Random(seed)
    squares = rng.sample(range(1, variant.squares + 1), rng.randint(2, variant.men + 4))
    share_of_kings, share_of_white = rng.random(), rng.uniform(0.2, 0.8)
    pieces = {}
    for square in squares:
        color = engine.Color.WHITE if rng.random() < share_of_white else engine.Color.BLACK
        if sum(piece.color is color for piece in pieces.values()) < variant.men:
            pieces[square] = engine.Piece(color, variant.crowns_on(square, color) or rng.random() < share_of_kings)
    return engine.Board.from_pieces(variant, rng.choice(list(engine.Color)), pieces)


def play(board, moves):
    for move in moves.split():
        board.push(move)
    return board


def report(capsys, *arguments, status=0):
    """The JSON of a command, run in this process."""
    ended = run([*map(str, arguments), "--json"])
    out, err = capsys.readouterr()
    assert ended == status, err
    return json.loads(out)


def refused(capsys, *arguments):
    """The one line with which a command is refused."""
    status = run(list(map(str, arguments)))
    out, err = capsys.readouterr()
    assert status != 0 and not out and len(err.splitlines()) == 1, (out, err)
    return err
