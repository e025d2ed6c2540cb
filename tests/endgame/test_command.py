import json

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

    assert "9 tables to build: about" in endgame("build", "--pieces", 3, "--dry-run")[1]
    assert list(tmp_path.iterdir()) == []
    assert [report("build", "--pieces", pieces)["built"] for pieces in (2, 3, 3)] == [3, 6, 0]
    probed = report("probe", "--fen", "B:W21:B10")
    assert (probed["value"], probed["in_time"], len(probed["line"])) == ("win", True, probed["plies"])
    assert endgame("probe", "--fen", "W:W21:B10")[1].startswith("draw for White\n")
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
