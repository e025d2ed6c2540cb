"""Nothing may cost much more than in the release. The two take turns, so that load hurts neither."""

import os
import subprocess
import sys
from itertools import cycle, islice
from pathlib import Path
from statistics import median

import pytest

import engine

ALLOWANCE = 1.15  # times the release's cost, which leaves room for a virtual machine's noise
OTHER_ALLOWANCES = {
    ("build", "american-6"): 0.5,
    # The price of a cache with a bound, and of an index by parts. It shows where the release found all in fast memory.
    ("probe", "american-5"): 1.35,
    ("probe", "american-6"): 1.35,
}
MAIN_VARIANTS = ("american", "international", "turkish")
# The name in workloads.py, its subject, its parts, the runs of each part, and its unit.
WORK = [
    *(("perft", variant, 1, 9, "leaves/s") for variant in MAIN_VARIANTS),
    *(("search", variant, 6, 9, "nodes/s") for variant in MAIN_VARIANTS),
    *(("games", variant, 6, 9, "games/s") for variant in MAIN_VARIANTS),
    *(("read", variant, 1, 9, "plies/s") for variant in MAIN_VARIANTS),
    *(("coach", variant, 1, 3, "games/s") for variant in MAIN_VARIANTS),
    ("batch_search", "international", 6, 9, "positions/s"),
    ("batch_step", "international", 1, 15, "plies/s"),
    ("index", "international", 1, 5, "games/s"),
    ("look_up", "international", 3, 25, "searches/s"),
    *(("build", f"{variant}-4", 1, 3, "builds/s") for variant in ("american", "international")),
    ("build", "american-6", 1, 1, "builds/s"),
    *(
        ("probe", each, 1, 25, "probes/s")
        for each in ("american-5", "american-6", "international-4", "international-5")
    ),
    *(("start", protocol, 1, 25, "starts/s") for protocol in ("uci", "hub")),
    *(("stop", protocol, 1, 9, "answers/s") for protocol in ("uci", "hub")),
    *(("round_trip", protocol, 1, 9, "moves/s") for protocol in ("uci", "hub")),
    *(("referee", protocol, 1, 9, "moves/s") for protocol in ("uci", "hub")),
    *(("memory", variant, 1, 1, "MB") for variant in ("international", "turkish")),
]


def start(source, home):
    command = [sys.executable, Path(__file__).with_name("workloads.py")]
    environment = os.environ | {"PYTHONPATH": str(source), "CROWNHEAD_HOME": str(home)}
    return subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def cost(process, *request):
    print(*request, file=process.stdin, flush=True)
    return float(process.stdout.readline())


@pytest.mark.parametrize(("work", "subject", "parts", "runs", "unit"), WORK, ids=[f"{w} {s}" for w, s, *_ in WORK])
def test_cost(release, tmp_path, capsys, work, subject, parts, runs, unit):
    if work == "memory" and sys.platform != "linux":
        pytest.skip("reads /proc")
    with start(release, tmp_path / "old") as old, start(Path(engine.__file__).parents[1], tmp_path / "new") as new:
        turns = [
            {each: cost(each, work, subject, part) for each in order}
            for part in range(parts)
            for order in islice(cycle([(old, new), (new, old)]), runs)
        ]
    # A virtual machine has fast and slow seconds, so only neighbours in time are compared.
    ratio, now = median(turn[new] / turn[old] for turn in turns), median(turn[new] for turn in turns)
    figure = 1 / now if unit.endswith("/s") else now
    text = f"{figure:,.0f}" if figure >= 100 else f"{figure:.3g}"
    with capsys.disabled():
        print(f"\n{work} {subject}: {text} {unit}, at {ratio:.2f} times the release's cost")
    assert ratio <= OTHER_ALLOWANCES.get((work, subject), ALLOWANCE)
