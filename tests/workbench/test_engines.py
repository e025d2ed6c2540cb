"""bench, perft, suite and check-engine, on engines that are not ours."""

import shlex
import sys
from pathlib import Path

import pytest
from support import CROWNHEAD, refused, report
from workbench.flaws import flawed

HUB = f"name=hub cmd={shlex.quote(shlex.join([Path(sys.executable).as_posix(), *CROWNHEAD[1:], 'hub']))}"
SHOT = "W:W27,31:B17,19"


def test_perft_descends_to_the_move_at_fault(capsys):
    found = report(capsys, "perft", 4, "--engine", flawed("lacks-a-capture"), status=1)
    assert (found["nodes"], found["agrees"], found["engine_nodes"] < 1469) == (1469, False, True)
    assert (found["difference"]["fault"], len(found["difference"]["line"])) == ("it lacks 22x15", 3)
    assert report(capsys, "perft", 3, "--engine", flawed("lacks-a-capture"))["agrees"]


def test_a_perft_in_another_format_is_not_taken_for_wrong_moves(capsys):
    assert "no line such as '9-13: 7'" in refused(capsys, "perft", 2, "--engine", flawed("no-colon"))


def test_a_protocol_without_perft_is_named(capsys):
    assert "a protocol that has no perft" in refused(capsys, "perft", 2, "--variant", "international", "--engine", HUB)


def test_bench_gives_the_same_search_the_same_figures_over_any_protocol(capsys, tmp_path):
    (tmp_path / "two.fen").write_text("W:W31-50:B1-20\nB:W28,31,33-50:B1-20\n", encoding="utf-8")
    engines = ("--engine", "name=own", "--engine", HUB)
    found = report(capsys, "bench", *engines, "--positions", tmp_path / "two.fen", "--depth", 6)
    own, hub = found["engines"]
    assert (found["positions"], own["name"], hub["name"], hub["depth"]) == (2, "own", "hub", 6)
    assert own["nodes"] == hub["nodes"] > 100 and len(hub["time_to_depth"]) == 6


def test_suite_counts_only_the_key(capsys, tmp_path):
    shot = "W:W21,22,23,24,25,28,31,32:B1,3,4,6,8,9,15,16"  # It wins a man, which proves nothing.
    (tmp_path / "p.pdn").write_text(f'[FEN "{shot}"] 1. 24-19 *\n[FEN "{shot}"] 1. 31-26 *\n', encoding="utf-8")
    found = report(capsys, "suite", tmp_path / "p.pdn", "--variant", "american", "--depth", 8)
    rows = [(row["key"], row["move"], row["solved"]) for row in found["engines"][0]["problems"]]
    assert (found["positions"], found["solved"]) == (2, 1)
    assert rows == [("24-19", "24-19", True), ("31-26", "24-19", False)]


@pytest.mark.parametrize(
    ("problem", "solved"),
    [
        ("B:W21-32:B1-12 9-13 (9-14!) (10-14!) (10-15!) (11-15!) (11-16!)", True),
        ("B:W21-32:B1-12 12-16 (9-13) (9-14) (10-14) (10-15) (11-15) (11-16)", False),
        (f"{SHOT} 27-24?", True),
        (f"{SHOT} 27-23?", False),
        (f"{SHOT} 27-24 (27-23 $2)", False),
        ("W:W27,28,31,32:B17,19 28-24", True),  # 27-23 wins sooner.
    ],
)
def test_suite_takes_several_keys_moves_to_avoid_and_faster_wins(capsys, tmp_path, problem, solved):
    (tmp_path / "p.txt").write_text(problem, encoding="utf-8")
    assert report(capsys, "suite", tmp_path / "p.txt", "--variant", "american", "--depth", 8)["solved"] == solved


@pytest.mark.parametrize(
    ("flaw", "step"),
    [("wrong-sign", "scores for the side to move"), ("illegal-line", "reports only legal lines of play")],
)
def test_check_engine_sees_bad_reports(capsys, flaw, step):
    found = report(capsys, "check-engine", flawed(flaw), status=1)
    assert found["engine"] == "Flawed 1.0" and step in [each["name"] for each in found["steps"] if each["fault"]]
