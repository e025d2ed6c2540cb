"""Speed and memory of the compiled core, for each variant."""

import random
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import engine
from engine.batch import Positions
from engine.bench import run_bench

PERFT_DEPTHS = {32: 11, 50: 10, 64: 8}  # by the number of squares
MEMORY_ALLOWANCE_MB = 60


def measure(benchmark, capsys, work, unit):
    """Runs `work`, which returns how much it did, and prints and returns its best rate."""
    rates = []

    def timed():
        started = time.perf_counter()
        rates.append(work() / (time.perf_counter() - started))

    benchmark.pedantic(timed, rounds=3)
    benchmark.extra_info[unit] = max(rates)
    with capsys.disabled():
        print(f"\n{benchmark.name}: {max(rates):,.0f} {unit}")
    return max(rates)


@pytest.mark.parametrize("variant", engine.VARIANTS)
def test_perft(benchmark, capsys, variant):
    board = engine.Board(variant)
    measure(benchmark, capsys, lambda: board.perft(PERFT_DEPTHS[board.variant.squares]), "leaves/s")


@pytest.mark.parametrize("variant", engine.VARIANTS.values(), ids=str)
def test_search(benchmark, capsys, variant):
    measure(benchmark, capsys, lambda: sum(run.result.nodes for run in run_bench(variant)), "nodes/s")


def test_two_threads_search_more_nodes():
    """The target of 1.8 times is eased where two engines that share nothing do not reach twice one's rate."""

    def rate(threads):
        runs = run_bench(engine.get_variant("international"), movetime=0.25, threads=threads)
        return np.mean([run.result.nps for run in runs])

    with ThreadPoolExecutor(2) as pool:
        rounds = [(rate(1), rate(2), sum(pool.map(rate, (1, 1)))) for _ in range(7)]
    one, two, apart = np.median(rounds, axis=0)
    print(f"\ntwo threads: {two / one:.2f} times the nodes/s; two engines: {apart / one:.2f}")
    assert two > 0.9 * min(apart, 2 * one)


@pytest.mark.parametrize("variant", engine.VARIANTS)
def test_random_games(benchmark, capsys, variant):
    def play(games=3000):
        rng = random.Random(1)
        for _ in range(games):
            board = engine.Board(variant)
            while not board.is_game_over():
                board.push(rng.choice(board.legal_moves))
        return games

    measure(benchmark, capsys, play, "games/s")


@pytest.fixture(scope="module")
def million():
    positions = Positions.start("international", 12_000).random_games(seed=1).positions
    return positions[positions.move_counts() > 0][:1_000_000]


def test_batch_step(benchmark, capsys, slowness, million):
    choices = np.random.default_rng(1).integers(million.move_counts())
    assert measure(benchmark, capsys, lambda: len(million.step(choices)), "plies/s") > 10e6 / slowness


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("variant", ["international", "turkish"])
def test_memory_beyond_the_hash(capsys, variant):
    script = (
        f"import engine; player = engine.Engine({variant!r}, hash_mb=128, threads=2); player.new_game()\n"
        f"player.search(engine.Board({variant!r}), movetime=1)\n"
        "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    beyond = int(subprocess.check_output([sys.executable, "-c", script])) / 1024 - 128
    with capsys.disabled():
        print(f"\n{variant}: {beyond:.0f} MB beyond the hash")
    assert beyond < MEMORY_ALLOWANCE_MB
