"""Reading speed, and that time stays linear and memory flat as a file grows.

CROWNHEAD_PDN_MB sets the large file's size.
"""

import json
import os
import subprocess
import sys
import time

import pytest
from support import random_game

from engine import VARIANTS, pdn

PLIES_A_SECOND = 300_000
TAGS = {"Event": "Open", "Site": "Town", "Date": "2024.03.01", "Round": "1", "White": "A", "Black": "B", "Result": "*"}
# A child's peak counts what its parent held at the fork, so the measured process is started by a small one.
MEASURE = """
import json, resource, subprocess, sys
output = subprocess.run(sys.argv[1:], check=True, stdout=subprocess.PIPE).stdout
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
print(json.dumps({"plies": json.loads(output)["plies"], "seconds": usage.ru_utime + usage.ru_stime, "mb": megabytes}))
"""


def collection(variant, count=400):
    """The text and its plies."""
    boards = [random_game(variant, seed) for seed in range(count)]
    return "".join(pdn.write_game(pdn.Game.from_board(board, TAGS)) for board in boards), sum(b.ply for b in boards)


@pytest.mark.benchmark(timer=time.process_time)
@pytest.mark.parametrize("variant", VARIANTS)
def test_reading(benchmark, slowness, variant, tmp_path):
    text, plies = collection(variant)
    path = tmp_path / "games.pdn"
    path.write_text(text, "utf-8")
    assert benchmark.pedantic(lambda: sum(len(game.nodes) for game in pdn.read(path)), rounds=5) == plies
    benchmark.extra_info["plies_a_second"] = speed = round(plies / benchmark.stats["median"])
    print(f"\n{variant}: {speed:,} plies/s")
    assert speed >= PLIES_A_SECOND / slowness


def test_a_large_file(benchmark, slowness, tmp_path):
    pytest.importorskip("resource")
    data, path = collection("international")[0].encode(), tmp_path / "games.pdn"

    def check(megabytes):
        with path.open("wb") as file:
            file.writelines([data] * round(megabytes * 1e6 / len(data)))
        command = [sys.executable, "-c", MEASURE, sys.executable, "-m", "engine", "pdn", "check", path, "--json"]
        found = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
        path.unlink()
        print(f"\n{megabytes} MB: {found['seconds']:.1f} s, {found['plies']:,} plies, {found['mb']:.0f} MB of memory")
        return found["plies"] / found["seconds"], found["mb"]

    megabytes = int(os.environ.get("CROWNHEAD_PDN_MB", 200))
    small_speed, small_memory = check(megabytes // 10)
    speed, memory = benchmark.pedantic(check, (megabytes,))
    benchmark.extra_info.update(plies_a_second=speed, megabytes=memory)
    assert speed >= max(PLIES_A_SECOND / slowness, 0.75 * small_speed) and memory <= small_memory + 10
