"""Whole games against the library that lidraughts bots are built on. It checks each of our moves by its own rules."""

import random
import shutil
import sysconfig
from contextlib import contextmanager

import draughts
import pytest
from draughts.engine import DXPEngine, HubEngine, Limit
from protocols.harness import dxp_server


@contextmanager
def hub_engine(variant):
    # It resolves links, which would lead from a virtual environment's Python to the system's.
    engine = HubEngine([shutil.which("crownhead", path=sysconfig.get_path("scripts")), "hub"])
    try:
        engine.configure({"tt-size": 16, "book": False, "bb-size": 0, "threads": 1})
        if variant not in ("standard", "turkish"):
            engine.setoption("variant", variant)
        engine.init()
        yield engine
    finally:
        engine.kill_process()


def play_game(board, our_move):
    """We move first, against random moves."""
    rng = random.Random(1)
    while not board.is_over():
        board.push(rng.choice(board.legal_moves()) if len(board.move_stack) % 2 else our_move())
    assert len(board.move_stack) > 10


@pytest.mark.parametrize(
    "variant",
    ["standard", "english", "russian", "brazilian", "turkish", "frisian", "frysk!", "antidraughts", "breakthrough"],
)
def test_hub(variant, caplog):
    board = draughts.Board(variant)
    with hub_engine(variant) as engine:

        def our_move():
            limit = Limit(time=0.5, inc=1) if len(board.move_stack) == 2 else Limit(depth=4)
            move = engine.play(board, limit, ponder=False).move
            assert move.hub_move in [legal.hub_move for legal in board.legal_moves()]
            return move

        play_game(board, our_move)
    assert not caplog.records


def test_dxp():
    board = draughts.Board("standard")
    with dxp_server("--depth", "4") as port:
        engine = DXPEngine(options={"port": port}, initial_time=30)
        try:
            play_game(board, lambda: engine.play(board).move)
            assert engine.id["name"].startswith("Crownhead")
        finally:
            # Its own quit() spins for seven seconds.
            connection = engine.sender.socket
            connection.closed = True
            connection.sock.close()
    engine.receiver.close()
