"""That reading time stays linear and memory flat as a file grows.

CROWNHEAD_PDN_MB sets the large file's size.
"""

import json
import os
import subprocess
import sys

import pytest
from support import random_game

from engine import pdn

# A child's peak counts what its parent held at the fork, so the measured process is started by a small one.
MEASURE = """
import json, resource, subprocess, sys
output = subprocess.run(sys.argv[1:], check=True, stdout=subprocess.PIPE).stdout
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
print(json.dumps({"plies": json.loads(output)["plies"], "seconds": usage.ru_utime + usage.ru_stime, "mb": megabytes}))
"""


def test_a_large_file(tmp_path):
    pytest.importorskip("resource")
    games = (pdn.Game.from_board(random_game("international", seed), {"Event": "Open"}) for seed in range(400))
    data, path = "".join(map(pdn.write_game, games)).encode(), tmp_path / "games.pdn"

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
    speed, memory = check(megabytes)
    assert speed >= 0.75 * small_speed and memory <= small_memory + 10
