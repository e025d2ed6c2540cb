import json
import subprocess

import pytest
from match.watching import wait_until
from support import CROWNHEAD, refused, report
from workbench.flaws import flawed

KNOB = ("--engine", flawed("none"), "--parameter", "Knob=20,0,100", "--depth", "3", "--max-moves", "50")
OWN = ("--engine", "option.Hash=1", "--parameter", "FutilityMargin=60,0,200", "--depth", "2", "--games", "12")


def test_the_optimum_is_found_by_a_tuning_that_was_killed_half_way(capsys, tmp_path):
    state = tmp_path / "tune.jsonl"
    arguments = ("tune", *KNOB, "--games", "120", "--state", str(state))
    with subprocess.Popen([*CROWNHEAD, *arguments], stderr=subprocess.DEVNULL) as first:
        wait_until(lambda: state.exists() and state.read_bytes().count(b"\n") > 30, 600)
        first.kill()
    before = state.read_bytes()
    found = report(capsys, *arguments, "--resume")
    assert found["games"] == 120 and found["parameters"]["Knob"] == pytest.approx(70, abs=10)
    assert state.read_bytes().startswith(before[: before.rindex(b"\n")])


def test_resuming_takes_the_same_path(capsys, tmp_path):
    state = tmp_path / "tune.jsonl"
    whole = report(capsys, "tune", *OWN, "--state", state), state.read_bytes()
    state.write_bytes(b"".join(whole[1].splitlines(keepends=True)[:4])[:-5])
    assert (report(capsys, "tune", *OWN, "--state", state, "--resume"), state.read_bytes()) == whole
    assert json.loads(whole[1].splitlines()[0])["version"] == 2
    assert "--resume" in refused(capsys, "tune", *OWN, "--state", state)
    assert "a different --seed" in refused(capsys, "tune", *OWN, "--state", state, "--resume", "--seed", 1)


@pytest.mark.parametrize(
    ("parameter", "cause"),
    [("Hash", "NAME=START,MIN,MAX"), ("Hash=9,1,4", "between them"), ("Hash=a,1,4", "'a'"), ("Nope=2,1,4", "Nope")],
)
def test_bad_parameters(capsys, parameter, cause):
    assert cause in refused(capsys, "tune", "--parameter", parameter, "--depth", 1, "--games", 2)
