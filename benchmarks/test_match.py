"""The match runner's own cost in time and memory. The figures are in each benchmark's extra information."""

import shlex
import sys
import time

import psutil
import pytest

from engine import pdn
from engine.match import Match, MatchSettings
from engine.protocols import Limits

COMMAND = shlex.quote(shlex.join([sys.executable, "-m", "engine"]))


@pytest.mark.parametrize("protocol", ["uci", "hub"])
def test_overhead_per_move(benchmark, slowness, tmp_path, protocol):
    """Processor time of the runner's process, all threads: pipes, referee, clocks, PDN and statistics."""
    spec, path = f"cmd={COMMAND} proto={protocol}", tmp_path / "games.pdn"
    match = Match(MatchSettings([spec, spec], "international", games=41, limits=Limits(depth=1)))
    marks = []

    def mark(record):
        marks.append((time.process_time(), time.perf_counter()))

    benchmark.pedantic(match.play, (path,), {"on_game": mark}, rounds=1)
    _, *games = pdn.read(path)  # The first game's time includes starting the engines.
    moves = sum(bool(node.comment) for game in games for node in game.nodes)
    runner, wall = (1000 * (end - start) / moves for start, end in zip(marks[0], marks[-1], strict=True))
    benchmark.extra_info.update(moves=moves, runner_ms_per_move=runner, wall_ms_per_move=wall)
    print(f"\n{protocol}, {moves} moves: the runner uses {runner:.3f} ms a move; with the engines it is {wall:.3f} ms")
    assert runner < 0.2 * slowness


def test_memory_is_flat_over_20000_games(benchmark, tmp_path):
    match = Match(MatchSettings(["option.Hash=1"] * 2, games=20_000, limits=Limits(depth=1)))
    process, megabytes = psutil.Process(), {}

    def measure(record):
        if record.number % 2000 == 0:
            megabytes[record.number] = process.memory_info().rss / 2**20

    benchmark.pedantic(match.play, (tmp_path / "games.pdn",), {"on_game": measure}, rounds=1)
    benchmark.extra_info.update(resident_megabytes=megabytes)
    print("\n" + ", ".join(f"{size:.1f} MB after {games}" for games, size in megabytes.items()))
    assert max(megabytes.values()) - megabytes[2000] < 2  # Python takes memory a megabyte at a time.
