"""Kinds of file that people and other programs really save, each with its right reading."""

import io
import json
from pathlib import Path

import pytest
from support import refused, report

import engine
from engine import pdn
from engine.cli import run
from engine.match.openings import load_openings

SAVED = Path(__file__).with_name("saved")
READINGS = [row for row in json.loads((SAVED / "expected.json").read_bytes()) if "final_fen" in row]


def one(text, variant=None):
    (game,) = pdn.read_text(text, variant)
    return game


@pytest.mark.parametrize("row", READINGS, ids=lambda row: row["file"])
def test_a_file_reads_as_expected(row):
    games = list(pdn.read(SAVED / row["file"]))
    game = games[0]
    assert not any(each.errors for each in games)
    assert (game.variant.name, game.end_board()) == (row["variant"], engine.Board(row["variant"], row["final_fen"]))
    assert row.get("tags", {}).items() <= game.tags.items()
    assert [node.clock for node in game.nodes if node.clock] == row.get("clocks", [])
    assert one(pdn.write_game(game)).nodes == game.nodes


def test_warnings():
    assert len(next(pdn.read(SAVED / "stray-bracket.pdn")).warnings) == 1
    dashes = one('[White "Ann"]\n1. - - 2. - - -')
    assert (dashes.nodes, dashes.errors, len(dashes.warnings)) == ([], [], 1)
    assert "0-2" in one('[Result "2-0"]\n1. 32-28 0-2').warnings[0].message
    assert not one('[Result "2-0"]\n1. 32-28 1-0').warnings


@pytest.mark.parametrize(("sign", "nag"), [("+/=", 14), ("=/+", 15), ("±", 16), ("-/+", 17), ("+-", 18), ("∞", 13)])
def test_evaluation_signs(sign, nag):
    assert [node.nags for node in one(f"1. 32-28 {sign} 19-23{sign} 2. 28x19").nodes] == [(nag,), (nag,), ()]


@pytest.mark.parametrize(
    ("name", "code_page"),
    [
        ("Ayşe Y\u0131lmaz", "cp1254"),
        ("Łukasz Woźniak", "cp1250"),
        ("Jiří Dvořák", "cp1250"),
        ("José Müller", "cp1252"),
    ],
)
def test_code_pages(name, code_page):
    data = f'[White "{name}"]\n1. 32-28 *'.encode(code_page)
    for encoding in (None, code_page):
        assert next(pdn.read(io.BytesIO(data), encoding=encoding)).tags["White"] == name


def test_a_wrong_encoding_is_named(capsys):
    assert "unknown encoding" in refused(capsys, "pdn", "convert", SAVED / "cp1254.pdn", "--encoding", "klingon")
    assert "not in the encoding utf-8" in refused(capsys, "pdn", "convert", SAVED / "cp1254.pdn", "--encoding", "utf-8")


def test_a_refusal_names_the_variant_and_the_rule_in_the_files_own_squares():
    message = next(pdn.read(SAVED / "algebraic-american.pdn")).errors[0].message
    assert "d4-c3" in message and "in American checkers a man cannot move backwards" in message
    with pytest.raises(engine.IllegalMoveError, match="in American checkers a man cannot capture backwards"):
        engine.Board("american", "W:W18:B22").push("18x25")


def test_short_moves_and_pasted_fens_can_be_typed():
    assert str(engine.Board("russian").parse_move("cd4")) == "c3-d4"
    assert engine.Board("international", '[FEN "W:B:W23:B12"]').fen() == "B:W23:B12"


@pytest.mark.parametrize("command", [("pdn", "check"), ("games",), ("solve", "--depth", 2), ("analyse", "--depth", 2)])
def test_bare_fens_are_positions_for_every_command(capsys, command):
    found = report(capsys, *command, SAVED / "positions.fen")
    assert found.get("games", found.get("positions")) == 2


def test_openings_keep_their_names():
    openings = load_openings(engine.VARIANTS["american"], [str(SAVED / "named-openings.csv")], None)
    assert [each.name for each in openings] == ["First idea", "Second idea"]


def test_results_are_written_in_one_style(capsys, tmp_path):
    (tmp_path / "a.pdn").write_text("1. 32-28 2-0\n\n1. 31-27 1/2-1/2\n\n1. 33-28 0-1", encoding="utf-8")
    assert run(["pdn", "convert", str(tmp_path / "a.pdn")]) == 0
    assert [game.tags["Result"] for game in pdn.read_text(capsys.readouterr().out)] == ["2-0", "1-1", "0-2"]
