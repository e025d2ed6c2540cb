"""Every command writes its files by one rule, and hears each of its options."""

import click
import pytest
from support import refused, report

from engine.cli import COMMANDS, crownhead, run

GAME = '[White "Ann"] [Black "Ben"] [Result "1-0"]\n1. 11-15 23-19 *\n'
PAIR = "--engine depth=1 --engine depth=2 --games 2"
TUNE = "tune --parameter FutilityMargin=60,0,200 --depth 1 --games 2"
READERS = [
    "pdn convert in.svg -o",
    "games in.svg -o",
    "analyse in.svg --depth 1 -o",
    "analyse in.svg --depth 1 --html",
    "bench --positions in.svg --depth 1 --plot",
    f"match {PAIR} --openings in.svg --pdn",
    f"{TUNE} --openings in.svg --state",
    f"{TUNE} --openings in.svg --plot",
]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.svg").write_text(GAME)  # The suffix suits every output.
    (tmp_path / "old.svg").write_text("kept")
    return tmp_path


@pytest.mark.parametrize("command", [*READERS, "diagram -o", "openings --count 1 --nodes 100 -o"])
def test_a_file_is_replaced_only_on_request(capsys, folder, command):
    assert run([*command.split(), "old.svg"]) == 1 and "--overwrite" in capsys.readouterr().err
    assert (folder / "old.svg").read_text() == "kept"
    assert run([*command.split(), "old.svg", "--overwrite"]) == 0
    assert len((folder / "old.svg").read_bytes()) > 10
    assert sorted(path.name for path in folder.iterdir()) == ["in.svg", "old.svg"]


@pytest.mark.parametrize(
    "command",
    [
        *READERS,
        f"match {PAIR} --openings in.svg --log",
        f"match {PAIR} --engine option.BookFile=in.svg --log",
        "book --min-games 1 --from in.svg --file",
    ],
)
def test_no_input_is_written_to(capsys, folder, command):
    assert run([*command.split(), "./in.svg", "--overwrite"]) == 1
    assert "in.svg is also the input" in capsys.readouterr().err and (folder / "in.svg").read_text() == GAME


@pytest.mark.parametrize(
    "command",
    ["games in.svg --player Typo -o", "pdn convert in.svg --variant russian -o", "tune --parameter Hash=2,0,4 --state"],
)
def test_nothing_to_write_replaces_nothing(folder, command):
    for name in ("old.svg", "new.svg"):
        assert run([*command.split(), name, "--overwrite"]) == 1
    assert (folder / "old.svg").read_text() == "kept" and not (folder / "new.svg").exists()


@pytest.mark.parametrize("arguments", ["x.resume -o x", "in.svg -o x", "in.svg -o y --html y.resume"])
def test_the_journal_of_an_analysis_is_an_output_too(folder, arguments):
    (folder / "x.resume").write_text(GAME)
    assert run(["analyse", "--depth", "1", *arguments.split()]) == 1 and (folder / "x.resume").read_text() == GAME


def single_options(path, command):
    if isinstance(command, click.Group):
        for name, each in command.commands.items():
            yield from single_options([*path, name], each)
    for option in command.params:
        if isinstance(option, click.Option) and not (option.multiple or option.is_flag):
            yield path, option.opts


def test_no_option_replaces_its_first_value_in_silence(capsys):
    found = [each for name in COMMANDS for each in single_options([name], crownhead.get_command(None, name))]
    for path, spellings in found:
        assert "only once" in refused(capsys, *path, spellings[0], "1", spellings[-1], "2")
    assert len(found) > 150
    assert "only once" in refused(capsys, "play", "--coach", "--no-coach")
    assert "twice" in refused(capsys, "dxp", "--level", "easy", "--option", "Level=hard")
    assert "twice" in refused(capsys, "bench", "--engine", "option.Hash=1 option.hash_mb=2")
    assert report(capsys, "perft", 1, "--json")["nodes"] == 7
