import os
import shlex

import pytest
from support import play

from engine import Board, Clock
from engine.cli import run
from engine.protocols import (
    EngineCrashError,
    EngineIllegalMoveError,
    EngineRefusedError,
    EngineSpec,
    EngineStallError,
    Limits,
    open_player,
)
from engine.protocols.checkerboard import binaries
from engine.protocols.checkerboard.client import CheckerBoardPlayer, squares_text, time_arguments
from engine.protocols.player import Request

FICKLE = f"cmd={shlex.quote(os.environ.get('FICKLE_DLL', ''))}"
with_a_dll = pytest.mark.skipif("FICKLE_DLL" not in os.environ, reason="`make test-windows` builds the DLL")


def unstarted(variant):
    return CheckerBoardPlayer(EngineSpec.parse("cmd=some.dll"), Board(variant).variant)


def test_a_dll_needs_no_proto():
    spec = EngineSpec.parse("cmd=engines/Cake.DLL")
    assert (spec.protocol, spec.name) == ("checkerboard", "Cake")


def test_the_history_is_the_last_king_moves_in_numbers():
    board = play(Board("russian", "W:WKa1,h2:BKh6"), "h2-g3 h6-f8 a1-b2")
    assert unstarted("russian").position_command(board) == "command set gamehist B:W24,K29:BK12 12-3 29-25"
    board = play(Board(fen="W:WK29:BK4", no_progress_moves=99), "29-25 4-8 25-29 8-4 " * 20)
    command = unstarted("american").position_command(board).removeprefix("command ")
    fen, moves = command.split(None, 3)[2:]
    assert (240 < len(command) < 256, play(Board(fen=fen), moves)) == (True, board)


@pytest.mark.parametrize(
    ("variant", "fen", "moves", "history"),
    [
        ("czech", "W:WKa1,h2:BKh6", "a1-b2 h6-f8", "W:WK1,8:BK24 1-5 24-31"),
        ("italian", "W:WK29:BK4", "29-25 4-8", "W:WK29:BK4 29-25 4-8"),
        ("spanish", "W:WK4:BK29", "4-8 29-25", "W:WK4:BK29 4-8 29-25"),
    ],
)
def test_the_history_has_checkerboards_numbers(variant, fen, moves, history):
    assert unstarted(variant).position_command(play(Board(variant, fen), moves)) == f"command set gamehist {history}"


def test_time():
    def told(limits, clock):
        return time_arguments(Request(Board(), limits._replace(clock=clock), None, None))[1:3]

    assert told(Limits(0.5), None) == (2, 0)
    assert told(Limits(), Clock(60, 1)) == (1 << 2, 60_000 << 16 | 1000)
    assert told(Limits(), Clock(65.5, 65.5)) == (1 << 2, 65_500 << 16 | 65_500)


@pytest.mark.parametrize(
    ("clock", "seconds"), [(Clock(66), 2.64), (Clock(600, 1), 25), (Clock(10, 70), 5), (Clock(10**4, 0, 10), 1000)]
)
def test_a_long_clock_is_given_as_a_share_and_never_as_cakes_analysis_mode(clock, seconds):
    told = time_arguments(Request(Board(), Limits(clock=clock), None, None))
    assert told == (pytest.approx(seconds), 0, 0, 500 * clock.remaining)


def test_a_move_is_read_from_the_board_or_else_from_its_ends():
    player, start = unstarted("american"), Board()
    assert str(player.read_move(start, f"moved 3 0 0 {squares_text(play(Board(), '9-14'))} hello")) == "9-14"
    assert str(player.read_move(start, f"moved 3 11 15 {squares_text(start)}")) == "11-15"
    for answer in ("moved", f"moved 3 4 4 {squares_text(start)}", f"moved 3 11 15 {'0' * 32}"):
        with pytest.raises(EngineIllegalMoveError):
            player.read_move(start, answer)


@pytest.mark.parametrize(
    ("content", "variant", "cause"),
    [
        (None, "american", "No such file"),
        (b"text", "american", "not a Windows DLL"),
        (b"MZ" + b"\xff" * 99, "american", "not a Windows DLL"),
        (b"", "turkish", "CheckerBoard has no game type"),
    ],
)
def test_what_cannot_be_played_is_refused(tmp_path, content, variant, cause):
    if content is not None:
        (tmp_path / "x.dll").write_bytes(content)
    with pytest.raises(EngineRefusedError, match=cause):
        open_player(f"cmd=x.dll dir={shlex.quote(str(tmp_path))}", variant)


def test_install_says_what_it_lacks(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr(binaries, "_HERE", tmp_path)
    assert run(["checkerboard", "install", str(tmp_path)]) == 1
    assert ("install MinGW" in capsys.readouterr().err, list(tmp_path.iterdir())) == (True, [])


@with_a_dll
@pytest.mark.parametrize("fault", [0, 3], ids=["prompt", "dawdling"])
def test_it_plays(fault):
    with open_player(f"{FICKLE} option.fault={fault}") as player:
        found = player.play(Board(), Limits(0.05))
        assert (player.identity, str(found.move), found.depth) == ("Fickle 1.0", "11-15", 7)


@with_a_dll
@pytest.mark.parametrize(
    ("fault", "error"), [(0, EngineIllegalMoveError), (1, EngineCrashError), (2, EngineStallError)]
)
def test_its_faults_are_its_own(fault, error):
    with open_player(f"{FICKLE} option.fault={fault}") as player, pytest.raises(error):
        player.play(play(Board(), "9-13"), Limits(0.05), timeout=3 if fault == 2 else 60)


@with_a_dll
@pytest.mark.parametrize(
    ("more", "variant", "cause"),
    [
        ("", "russian", "game type is '21'"),
        ("option.hashsize=1", "american", "does not take"),
        ("depth=3", "american", "only time"),
    ],
)
def test_it_refuses(more, variant, cause):
    with pytest.raises(EngineRefusedError, match=cause):
        open_player(f"{FICKLE} {more}", variant)
