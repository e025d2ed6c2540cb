"""Version 1.0.0, built from this repository's history, is the yardstick for the product and for the machine."""

import os
import statistics
import subprocess
import sys
from pathlib import Path

import pytest

import engine

RELEASE = "227bbaf"
ROOT = Path(__file__).parents[1]
ROUNDS = 9
# Targets in seconds were set where 1.0.0 searches a million positions to depth 6 in 123 s on two cores.
REFERENCE_POSITIONS_A_SECOND = 1_000_000 / 123 / 2


@pytest.fixture(scope="session")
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


@pytest.fixture(scope="session")
def rates(release):
    """The release's rate and today's. They take turns and best times count, so a busy moment hurts neither."""

    def measure(work, variant, parts):
        with start(release) as old, start(Path(engine.__file__).parents[1]) as new:
            times = {(process, part): [] for part in range(parts) for process in (old, new)}
            for process, part in ROUNDS * list(times):
                times[process, part].append(seconds(process, work, variant, part))
        return [parts / sum(min(times[process, part]) for part in range(parts)) for process in (old, new)]

    return measure


@pytest.fixture
def slowness(release):
    """The factor by which this machine eases the targets in seconds. Today's code has no part in it.

    A virtual machine's speed drifts from minute to minute, so it is measured just before each test.
    """
    with start(release) as old:
        _, *times = [seconds(old, "batch", "international", part) for part in (0, *range(6))]  # The first warms up.
    factor = max(1, REFERENCE_POSITIONS_A_SECOND * statistics.mean(times))
    print(f"\nthis machine takes {factor:.2f} times the reference machine's time")
    return factor
