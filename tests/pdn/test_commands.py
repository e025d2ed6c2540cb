import json
import os
import subprocess

import pytest
from support import CROWNHEAD, crownhead

from engine import Board, pdn

GAMES = '[White "Жук\x1b[2J"]\n1. 32-28 {[%clk 0:01:00]} 19-23 2. 28x19! 1-1\n\n[White "B"]\n1. 32-28 32-27 *\n'


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "games.pdn"
    path.write_text(GAMES, "utf-8")
    return path


def test_check_names_the_place_and_the_inferred_variant(file):
    done = crownhead("pdn", "check", file)
    error, summary = done.stdout.splitlines()
    assert error.startswith(f"{file}:5: game 2: illegal move 1... 32-27") and "legal moves: " in error
    assert (summary, done.returncode) == ("2 games, 1 legal, 3 plies; international (inferred)", 1)


def test_check_reads_standard_input_and_reports_json():
    done = crownhead("pdn", "check", "-", "--json", input="11-15 23-19")
    report = json.loads(done.stdout)
    assert [report[key] for key in ("games", "legal_games", "plies", "errors")] == [1, 1, 2, []]
    assert (report["inferred"], done.returncode) == ({"american": 1}, 0)


@pytest.mark.parametrize(("options", "count"), [((), 1), (("--keep-bad",), 2)])
def test_convert_to_pdn(file, options, count):
    done = crownhead("pdn", "convert", file, *options)
    assert [game.moves for game in pdn.read_text(done.stdout)] == [game.moves for game in pdn.read(file)][:count]
    assert "illegal move" in done.stderr and "\x1b" not in done.stdout and "Жук" in done.stdout


def test_convert_takes_the_format_from_the_name(file, tmp_path):
    done = crownhead("pdn", "convert", file, "-o", tmp_path / "out.jsonl", "--json")
    assert json.loads(done.stdout)["left_out"] == 1
    record = json.loads((tmp_path / "out.jsonl").read_text("utf-8"))
    assert (record["moves"], record["fen"]) == (["32-28", "19-23", "28x19"], Board("international").fen())
    assert record["notes"] == [{"ply": 1, "comment": "[%clk 0:01:00]", "clock": 60}, {"ply": 3, "mark": "!"}]


def test_convert_to_fens_and_full_captures():
    def convert(*options):
        return crownhead("pdn", "convert", "-", *options, input='[FEN "W:W26:B1,14,22"] 26x10').stdout

    assert convert("--to", "fen").split() == ["W:W26:B1,14,22", "B:W10:B1"]
    assert convert("--to", "fen", "--final").split() == ["B:W10:B1"]
    assert "26x17x10" in convert("--captures", "full")


@pytest.mark.parametrize("command", [("pdn", "convert"), ("analyse",)])
def test_an_output_never_overwrites_the_input(file, tmp_path, command):
    os.link(file, tmp_path / "alias.pdn")
    done = crownhead(*command, file, "-o", tmp_path / "alias.pdn")
    assert done.returncode and "is also the input" in done.stderr
    with file.open("ab") as appended:
        assert subprocess.run([*CROWNHEAD, *command, file], stdout=appended, stderr=subprocess.DEVNULL).returncode
    assert file.read_text("utf-8") == GAMES


def test_a_failed_conversion_leaves_the_old_output(file, tmp_path):
    done = crownhead("pdn", "convert", "-", "-o", file, "--overwrite", input="Dear diary\n")
    assert (done.returncode, done.stderr) == (1, "crownhead: standard input holds no games\n")
    assert file.read_text("utf-8") == GAMES and list(tmp_path.iterdir()) == [file]


def test_check_goes_on_after_a_file_with_no_games(tmp_path):
    (tmp_path / "empty.pdn").touch()
    done = crownhead("pdn", "check", "empty.pdn", "-", input="11-15 23-19", cwd=tmp_path)
    assert (done.returncode, done.stderr) == (1, "crownhead: empty.pdn holds no games\n")
    assert done.stdout == "1 game, 1 legal, 2 plies; american (inferred)\n"


def test_a_json_file_gets_json(tmp_path):
    crownhead("pdn", "convert", "-", "-o", tmp_path / "out.json", input="11-15")
    assert json.loads((tmp_path / "out.json").read_text())["moves"] == ["11-15"]
