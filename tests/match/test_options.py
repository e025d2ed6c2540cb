"""What an engine's author needs of a match, beyond its result."""

import re
import shlex
import sys
from pathlib import Path

import pytest
from match.playing import DEEP, PAIR, SHALLOW, play
from support import crownhead, random_game
from workbench.flaws import flawed

from engine import pdn

OURS = f"cmd={shlex.quote(shlex.join([Path(sys.executable).as_posix(), '-m', 'engine']))}"


@pytest.mark.parametrize("protocol", ["uci", "hub"])
def test_pondering_shows_in_the_log(capsys, tmp_path, protocol):
    engines = ("--engine", f"name=a {OURS} proto={protocol}", "--engine", "name=b option.Hash=1")
    limits = ("--tc", "60", "--depth", 5, "--max-moves", 12, "--games", 2)
    found, _ = play(capsys, *engines, *limits, "--ponder", "--log", tmp_path / "log", "--pdn", tmp_path / "out.pdn")
    log = (tmp_path / "log").read_text(encoding="utf-8")
    assert found["terminations"] == {"move limit": 2} and "game 2 a > go ponder" in log
    assert all(
        re.match(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\.\d{6} game [12] [ab] [<>!] ", each) for each in log.splitlines()
    )
    for game in pdn.read(tmp_path / "out.pdn"):
        assert game.tags["TimeControl"] == "60" and re.search(r"\d", game.tags["Opening"])


def test_whole_games_serve_as_openings_from_any_place(capsys, tmp_path):
    boards = [random_game("american", seed) for seed in range(3)]
    (tmp_path / "in.pdn").write_text("".join(pdn.write_game(pdn.Game.from_board(b)) for b in boards), encoding="utf-8")
    openings = ("--openings", tmp_path / "in.pdn", "--opening-plies", 4, "--in-order", "--first-opening", 2)
    found, _ = play(capsys, *PAIR, *openings, "--games", 4, "--by-opening", "--pdn", tmp_path / "out.pdn")
    begun = [game.moves[:4] for game in pdn.read(tmp_path / "out.pdn")]
    assert begun == [boards[number].move_stack[:4] for number in (1, 1, 2, 2)]
    assert [row["wins"] + row["draws"] + row["losses"] for row in found["by_opening"]] == [2, 2]


def test_an_engine_is_named_by_itself_restarted_and_not_believed_in_its_bounds(capsys, tmp_path):
    files = ("--pdn", tmp_path / "out.pdn", "--log", tmp_path / "log")
    short = ("--games", 2, "--max-moves", 10)  # too short for a true win in 11
    found, _ = play(capsys, "--engine", flawed("bound"), "--engine", DEEP, *short, "--restart", *files)
    assert found["engines"][0]["name"] == "Flawed 1.0"
    assert len(re.findall(r"> uci$", (tmp_path / "log").read_text(encoding="utf-8"), re.MULTILINE)) >= 2
    assert "W11" not in (tmp_path / "out.pdn").read_text(encoding="utf-8")


def test_an_engine_that_dies_at_once_shows_its_last_words():
    result = crownhead("match", "--engine", flawed("dies"), "--engine", SHALLOW)
    assert result.returncode == 1 and "RuntimeError: no such weights" in result.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="the program is a shell script")
def test_an_existing_path_with_a_space_is_the_program(capsys, tmp_path):
    program = tmp_path / "space path" / "engine"
    program.parent.mkdir()
    program.write_text(f"#!/bin/sh\nexec {shlex.quote(sys.executable)} -m engine uci\n", encoding="utf-8")
    program.chmod(0o755)
    assert play(capsys, "--engine", f"cmd='{program}' depth=1", "--engine", SHALLOW, "--games", 2)[0]["games"] == 2
