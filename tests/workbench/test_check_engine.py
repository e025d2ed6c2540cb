import json

import pytest
from protocols.harness import ours, scripted
from support import crownhead


@pytest.mark.parametrize(("protocol", "steps"), [("uci", 20), ("hub", 20), ("dxp", 13)])
def test_we_pass(protocol, steps):
    done = crownhead("check-engine", ours(protocol), "--timeout", 60, "--json")
    report = json.loads(done.stdout)
    assert [step for step in report["steps"] if step["fault"]] == []
    assert (done.returncode, report["failures"], len(report["steps"])) == (0, 0, steps)


def test_shows_the_dialogue_of_each_failure_and_goes_on():
    done = crownhead("check-engine", scripted("good", extra="name=parrot"), "--timeout", 60)
    assert done.returncode == 1
    assert "ok    plays from the start position\nFAIL  follows the moves of a game: played '11-15'" in done.stdout
    assert "        > position startpos moves " in done.stdout and "        < bestmove 11-15\n" in done.stdout
    assert "FAIL  gives a move when told to stop: gave its move before it was told to" in done.stdout
    assert "ok    exits on quit" in done.stdout


def test_an_engine_that_does_not_start_fails_the_first_step():
    done = crownhead("check-engine", scripted("mute"), "--timeout", 0.1)
    assert done.returncode == 1
    assert done.stdout.startswith("FAIL  starts") and "        > uci\n" in done.stdout
