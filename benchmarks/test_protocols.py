"""How quickly the protocols answer, and whether they keep to a fast clock.

CROWNHEAD_CLOCK_GAMES sets the number of games at 1+0.01; each takes about three seconds.
"""

import os
import random
import shlex
import statistics
import subprocess
import sys
import time

import pytest

from engine import Board, Clock
from engine.protocols import Limits, open_player

CROWNHEAD = [sys.executable, "-m", "engine"]
WORDS = {
    "uci": {"start": "uci\nisready", "ready": "readyok", "go": "go infinite", "answer": "bestmove"},
    "hub": {"start": "hub\ninit", "ready": "ready", "go": "level infinite\ngo analyze", "answer": "done"},
}
BASE, INCREMENT = 1.0, 0.01
OPENING_PLIES = 4
each_protocol = pytest.mark.parametrize("protocol", WORDS)


def spec(protocol):
    return f"cmd={shlex.quote(shlex.join([*CROWNHEAD, protocol]))}"


def launch(protocol):
    return subprocess.Popen([*CROWNHEAD, protocol], stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")


def ask(process, command, answer):
    print(command, file=process.stdin, flush=True)
    next(line for line in process.stdout if line.startswith(answer))


@each_protocol
def test_start_to_ready(benchmark, slowness, protocol, monkeypatch, tmp_path):
    # An installed copy has its bytecode, so the warm-up round must be able to write it.
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    monkeypatch.setenv("PYTHONPYCACHEPREFIX", str(tmp_path))
    processes = []

    def start():
        processes.append(launch(protocol))
        ask(processes[-1], WORDS[protocol]["start"], WORDS[protocol]["ready"])

    def stop():
        processes.pop().communicate("quit\n")

    benchmark.pedantic(start, teardown=stop, rounds=10, warmup_rounds=1)
    assert benchmark.stats["median"] < 0.150 * slowness


@each_protocol
def test_stop_to_move(benchmark, protocol):
    words = WORDS[protocol]
    with launch(protocol) as process:
        ask(process, words["start"], words["ready"])

        def think():
            ask(process, words["go"], "info")
            time.sleep(0.03)

        benchmark.pedantic(lambda: ask(process, "stop", words["answer"]), setup=think, rounds=30)
    assert benchmark.stats["median"] < 0.010


@each_protocol
def test_round_trip_of_a_one_ply_search(benchmark, protocol):
    """Both ends' work for a move, 60 plies into a game. `client_us` is the processor time of the client's end."""
    board, rng = Board("international"), random.Random(1)
    while board.ply < 60:
        board.push(rng.choice(board.legal_moves))
    with open_player(spec(protocol), "international") as player:
        player.new_game()
        started, rounds = time.process_time(), 1000
        benchmark.pedantic(player.play, (board, Limits(depth=1)), rounds=rounds)
        benchmark.extra_info["client_us"] = round((time.process_time() - started) / rounds * 1e6)
    print(benchmark.extra_info)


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


def test_no_loss_on_time(benchmark):
    """Our Hub against our UCI, with no margin for the delay of the pipes."""
    games, rng = int(os.environ.get("CROWNHEAD_CLOCK_GAMES", "4")), random.Random(1)
    with open_player(spec("hub"), "international") as hub, open_player(spec("uci"), "international") as uci:
        pairings = [(uci, hub) if game % 2 else (hub, uci) for game in range(games)]
        least = benchmark.pedantic(lambda: [least_time_left(players, rng) for players in pairings], rounds=1)
    losses = sum(left < 0 for left in least)
    benchmark.extra_info.update(
        games=games, losses=losses, least_ms=round(1000 * min(least)), median_ms=round(1000 * statistics.median(least))
    )
    print(benchmark.extra_info)
    assert losses == 0
