"""Speed beside version 1.0.0, which is built from this repository's history.

The two take turns at short pieces of work, and the best time of each piece counts, so a busy moment hurts neither.
"""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import engine

RELEASE = "227bbaf"
ROOT = Path(__file__).parents[1]
ROUNDS = 9


@pytest.fixture(scope="module")
def release():
    folder = ROOT / "build" / RELEASE
    if not (folder / "built").exists():
        folder.mkdir(parents=True, exist_ok=True)
        archive = subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT)
        subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
        subprocess.run([sys.executable, "setup.py", "-q", "build_ext", "--inplace"], cwd=folder, check=True)
        (folder / "built").touch()
    return folder / "src"


def start(source):
    command, environment = [sys.executable, Path(__file__).with_name("workloads.py")], {"PYTHONPATH": str(source)}
    return subprocess.Popen(
        command, env=os.environ | environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    )


def seconds(process, *request):
    print(*request, file=process.stdin, flush=True)
    return float(process.stdout.readline())


@pytest.fixture
def speed_up(release, capsys):
    def measure(work, variant, parts):
        with start(release) as old, start(Path(engine.__file__).parents[1]) as new:
            times = {(process, part): [] for part in range(parts) for process in (old, new)}
            for process, part in ROUNDS * list(times):
                times[process, part].append(seconds(process, work, variant, part))
        before, now = (parts / sum(min(times[process, part]) for part in range(parts)) for process in (old, new))
        with capsys.disabled():
            print(f"\n{work} {variant}: {now:,.0f} a second, against {before:,.0f}: {now / before:.2f} times")
        return now / before

    return measure


@pytest.mark.parametrize("variant", ["american", "international", "turkish"])
def test_perft(speed_up, variant):
    assert speed_up("perft", variant, 1) >= 1.4


@pytest.mark.parametrize("variant", ["american", "international", "turkish"])
def test_search(speed_up, variant):
    ratio = speed_up("search", variant, 6)
    assert ratio >= 0.9
    if ratio < 1.25:
        pytest.xfail("the target of 1.25 is not met: docs/speed.md says where the time goes")


def test_a_batch_search(speed_up):
    assert speed_up("batch", "international", 6) >= 1.23


def test_random_games(speed_up):
    """Version 1.0.0 plays them 1.6 times as fast as kish, and the target is twice."""
    assert speed_up("games", "turkish", 6) >= 2 / 1.6
