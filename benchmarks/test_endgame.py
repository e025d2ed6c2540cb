"""Building and probing endgame databases. The long builds are marked `slow`."""

import json
import random
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from endgame_support import random_ending
from support import CROWNHEAD

from engine.endgame import Database

KEPT_TABLES = Path(__file__).parents[1] / "build" / "endgames"  # The largest take minutes to build.
# Runs a command and prints the processor time and the peak memory that it took.
MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print([usage.ru_utime + usage.ru_stime, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)])
"""


@pytest.mark.skipif(sys.platform == "win32", reason="measures memory with getrusage")
@pytest.mark.parametrize(
    ("variant", "pieces", "limit_seconds"),
    [
        *((variant, 4, 20) for variant in ("american", "russian", "brazilian", "international")),
        *((variant, 4, 120) for variant in ("turkish", "turkish-federation")),
        ("american", 5, 180),
        pytest.param("american", 6, 90 * 60, marks=pytest.mark.slow),
        pytest.param("international", 5, 60 * 60, marks=pytest.mark.slow),
    ],
)
def test_build(benchmark, tmp_path, monkeypatch, variant, pieces, limit_seconds):
    monkeypatch.setenv("CROWNHEAD_HOME", str(tmp_path))
    build = [*CROWNHEAD, "endgame", "build", "--variant", variant, "--pieces", str(pieces), "--threads", "2"]
    output = benchmark.pedantic(subprocess.check_output, ([sys.executable, "-c", MEASURE, *build],))
    seconds, memory = json.loads(output)
    disk = sum(path.stat().st_size for path in tmp_path.rglob("*.egdb"))
    print(f"{variant} {pieces}: {seconds:.1f} CPU s, {memory / 1e6:.0f} MB of memory, {disk / 1e6:.1f} MB of disk")
    assert Database(variant).pieces == pieces
    assert benchmark.stats["max"] < limit_seconds
    assert memory < 8e9


@pytest.mark.parametrize(
    ("variant", "pieces", "target"),
    [("american", 5, 5e6), ("international", 4, 5e6), ("american", 6, 3e6), ("international", 5, 3e6)],
)
def test_probe(benchmark, slowness, variant, pieces, target):
    """Random positions, captures included, on one thread, once the pages that they need are in memory."""
    database, rng = Database(variant, KEPT_TABLES / variant), random.Random(1)
    database.build(pieces)
    boards = (random_ending(database.variant, pieces, rng) for _ in range(200_000))
    rows = np.array([(board.turn, *board.bitboards) for board in boards], np.uint64)
    values = benchmark.pedantic(database.probe_many, (rows,), rounds=50, warmup_rounds=1)
    rate = len(rows) / benchmark.stats["median"]
    print(f"{variant} {pieces}: {rate / 1e6:.1f} million probes a second")
    assert set(values.tolist()) == {-1, 0, 1}
    assert rate > target / slowness
