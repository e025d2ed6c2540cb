import json
import os
import subprocess

import click
import pytest
from support import CROWNHEAD, crownhead

from engine import cli
from engine.cli import COMMANDS, run


def report(capsys, *arguments):
    assert run([*arguments, "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_perft(capsys):
    assert report(capsys, "perft", "6")["nodes"] == 36768
    divided = report(capsys, "perft", "2", "--variant", "dama", "--divide", "--threads", "2")
    assert (divided["nodes"], divided["divide"]["a3-a4"]) == (64, 8)


def test_bench(capsys):
    result = report(capsys, "bench", "--variant", "russian", "--depth", "6")
    positions = result["variants"]["russian"]["positions"]
    assert {position["phase"] for position in positions} == {"opening", "middle", "end"}
    assert result["nodes"] == sum(position["nodes"] for position in positions)
    assert len(positions[0]["time_to_depth"]) == 6


def test_bench_searches_a_forced_move(capsys, tmp_path):
    (tmp_path / "forced.fen").write_text("W:W28,31,32,33,45:B23,1,2,3,4")
    assert (
        report(capsys, "bench", "--positions", tmp_path / "forced.fen", "--movetime", "60", "--depth", "9")["depth"]
        == 9
    )


def test_bench_plots_every_variant(tmp_path, capsys):
    assert run(["bench", "--movetime", "0.002", "--plot", str(tmp_path / "depth.svg")]) == 0
    assert "turkish-federation" in capsys.readouterr().out
    assert "turkish-federation" in (tmp_path / "depth.svg").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", COMMANDS)
def test_the_help_explains_every_option_in_words(name, capsys):
    command = cli.crownhead.get_command(None, name)
    for words, each in ({"": command} | getattr(command, "commands", {})).items():
        assert run([name, *words.split(), "--help"]) == 0
        said = capsys.readouterr().out
        assert f"Usage: crownhead {name}" in said and "RANGE" not in said
        options = [option for option in each.params if isinstance(option, click.Option)]
        assert [option.name for option in options if not (option.help or "")[:1].isupper()] == []


def test_the_list_of_commands_cuts_no_summary_short(capsys):
    assert run(["--help"]) == 0
    assert "... " not in capsys.readouterr().out.partition("Options:")[2].replace("\n", " ")


@pytest.mark.parametrize("command", ["", "bench", "pdn check"])
def test_help_has_a_short_form(command):
    assert crownhead(*command.split(), "-h").stdout.startswith("Usage: ")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["perft", "3", "--variant", "chess"], "unknown variant 'chess'"),
        (["perft", "3", "--fen", "W:W99:B1\x1b[2J"], "bad FEN"),
        (["perft", "1000"], "between 0 and 64"),
        (["bench", "--depth", "0"], "depth must be between 1 and 100"),
        (["bench", "--hash", "999999999"], "--hash must be between"),
        (["solve", "--nodes", "0"], "--nodes must be at least 1, not 0"),
        (["play", "--movetime", "0"], "--movetime must be above 0, not 0"),
        (["serve", "--movetime", "61"], "--movetime must be at most 60, not 61"),
        (["dxp", "--pause", "-1"], "--pause must be at least 0, not -1"),
        (["solve", "W:W27,31:B17,19"], "put --fen before a position"),
        (["solve", "--fen", "W:W27,31 B17,19"], "write it like W:W21"),
        (["prft"], "No such command"),
    ],
)
def test_a_mistake_gets_one_line(arguments, cause):
    done = crownhead(*arguments)
    assert (done.returncode != 0, done.stdout, done.stderr.count("\n")) == (True, "", 1)
    assert cause in done.stderr
    assert "\x1b" not in done.stderr


@pytest.mark.parametrize(("encoding", "name"), [(None, "Şükrü"), ("cp1252", "\\u015eükrü")])
def test_redirected_output_holds_any_name(encoding, name):
    environment = {key: value for key, value in os.environ.items() if key != "PYTHONIOENCODING"}
    engines = ["--engine", "name=Şükrü depth=1", "--engine", "depth=1"]
    done = subprocess.run(
        [*CROWNHEAD, "match", *engines, "--games", "1"],
        capture_output=True,
        encoding=encoding or "utf-8",
        env=environment | ({"PYTHONIOENCODING": encoding} if encoding else {}),
    )
    assert done.stdout.startswith(f"{name} vs ")
