import json
import re

import pytest

from engine.cli import run


@pytest.fixture
def endgame(capsys):
    def command(*arguments):
        status = run(["endgame", *map(str, arguments)])
        return (status, *capsys.readouterr())

    return command


def test_build_probe_stats_and_verify(endgame, tmp_path, monkeypatch):
    monkeypatch.setenv("CROWNHEAD_HOME", str(tmp_path))

    def report(*arguments):
        status, out, err = endgame(*arguments, "--json")
        assert (status, err) == (0, "")
        return json.loads(out)

    assert "9 tables to build for American checkers: about" in endgame("build", "--pieces", 3, "--dry-run")[1]
    assert list(tmp_path.iterdir()) == []
    assert [report("build", "--pieces", pieces)["built"] for pieces in (2, 3, 3)] == [3, 6, 0]
    probed = report("probe", "--fen", "B:W21:B10")
    assert (probed["value"], probed["in_time"], len(probed["line"])) == ("win", True, probed["plies"])
    assert endgame("probe", "--fen", "W:W21:B10")[1] == "draw for White (american, inferred)\n21-17\n"
    stats = report("stats")
    assert (stats["pieces"], len(stats["slices"]), stats["totals"][0]["longest"]) == (3, 16, 13)
    assert "2,370" in endgame("stats")[1]
    assert "1m0k-0m2k" in endgame("stats", "--tables")[1]
    assert report("verify")["positions"] == 199_520


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["build", "--pieces", 1], "--pieces"),
        (["build", "--pieces", 8, "--variant", "dama", "--json"], "memory"),
        (["build"], "either --pieces"),
        (["build", "--for", "W:WK1:BK9", "--per-side", 1], "either --pieces"),
        (["build", "--for", "W:W21-32:B1-12"], "24 pieces"),
        (["build", "--pieces", 6, "--memory", 100, "--json"], "the limit is 100 MB"),
        (["probe", "--fen", "nonsense"], "FEN"),
        (["probe", "--fen", "W:WK19,K23:B12,K28"], "endgame build --variant american --pieces 4"),
        (["probe", "--fen", "W:W21-32:B1-12"], "24 pieces"),
        (["verify", "--variant", "russian"], "there are no tables"),
    ],
)
def test_mistakes_get_one_line(endgame, spare, arguments, message):
    status, out, err = endgame(*arguments)
    assert status != 0
    assert (out, err.count("\n"), message in err) == ("", 1, True), err


@pytest.mark.parametrize("arguments", [["probe", "--fen", "W:WKa1:BKh6"], ["stats"], ["verify"]])
def test_the_advice_to_build_can_be_typed_as_it_is(endgame, spare, arguments):
    _, out, err = endgame(*arguments, "--variant", "russian")
    advice = (out + err).partition("run crownhead endgame ")[2].split()
    status, out, _ = endgame(*advice, "--dry-run", "--json")
    assert (status, json.loads(out)["variant"]) == (0, "russian")


@pytest.mark.parametrize("arguments", [["probe", "--fen", "W:WK18,K19:BK1"], ["stats"], ["verify"]])
def test_a_truncated_file_is_reported(endgame, spare, arguments):
    (spare / "0m2k-0m1k.egdb").write_bytes(b"CROWN")
    status, _, err = endgame(*arguments)
    assert (status, err.count("\n")) == (1, 1)
    assert "0m2k-0m1k.egdb is truncated" in err


def test_lopsided_tables_can_be_left_out(endgame, spare):
    def tables(*arguments):
        return json.loads(endgame("build", *arguments, "--dry-run", "--json")[1])["estimate"]["tables"]

    assert [tables("--pieces", 4), tables("--pieces", 4, "--per-side", 2), tables("--for", "W:WK1,K2:BK9,K10")] == [
        14,
        6,
        1,
    ]


@pytest.mark.parametrize("command", [["solve", "--nodes", 500], ["analyse", "--nodes", 500], ["endgame", "probe"]])
def test_an_ending_without_tables_gets_the_command_that_settles_it(capsys, spare, command):
    arguments = [*map(str, command), "--fen", "W:WK1,K2,K3:BK31,K32"]
    run(arguments)
    told = "".join(capsys.readouterr())
    assert re.search(r"in about [\d.]+ s and [\d.]+ [kM]B of disk, run crownhead ", told) and "more time" not in told
    assert run(told.partition("run crownhead ")[2].split()) == 0
    assert run(arguments) == 0
    told = "".join(capsys.readouterr())
    assert "win" in told and "crownhead" not in told and "not proven" not in told


def test_probe_infers_the_variant(endgame, spare):
    assert (
        "--variant international --for B:WK1,21,35,39:B13,K46" in endgame("probe", "--fen", "B:WK1,21,35,39:B13,K46")[2]
    )
