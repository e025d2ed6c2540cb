"""An engine's saved settings stay the user's. `make test-windows` runs these with the real host and a DLL."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from engine import Board
from engine.protocols import EngineCrashError, EngineRefusedError, EngineStallError, Limits, open_player
from engine.protocols.checkerboard import host

STAND_IN = None if "FICKLE_DLL" in os.environ else [sys.executable, str(Path(__file__).with_name("fickle_host.py"))]
OPEN_PLAYER = f"""
import sys
from engine.protocols import open_player
from engine.protocols.checkerboard import host
if {STAND_IN}:
    host._host_command = lambda dll: {STAND_IN}
open_player(sys.argv[1])
"""


@pytest.fixture
def saved(tmp_path, monkeypatch):
    """The file in which the engine keeps the user's book, 2."""
    monkeypatch.setenv("CROWNHEAD_HOME", str(tmp_path / "home"))
    if STAND_IN:
        monkeypatch.setattr(host, "_host_command", lambda dll: STAND_IN)
    shutil.copy(os.environ.get("FICKLE_DLL", __file__), tmp_path / "fickle.dll")
    (tmp_path / "book").write_text("2")
    return tmp_path / "book"


def spec(saved, options=""):
    return f"cmd=fickle.dll dir={shlex.quote(str(saved.parent))} {options}"


def book_in_use(player):
    return player.play(Board(), Limits(0.01), timeout=60).depth


def caught_starting(saved):
    """Another run, whose engine has saved its option and hangs."""
    run = subprocess.Popen(
        [sys.executable, "-c", OPEN_PLAYER, spec(saved, "option.book=0 option.fault=5")], stderr=subprocess.DEVNULL
    )
    while saved.read_text() != "0":
        assert run.poll() is None
        time.sleep(0.01)
    return run


def test_an_option_holds_for_the_match_alone(saved):
    with open_player(spec(saved, "option.book=0")) as player:
        assert (book_in_use(player), saved.read_text()) == (0, "2")
        player.restart()
        assert (book_in_use(player), saved.read_text()) == (0, "2")
    assert saved.read_text() == "2"


def test_a_value_is_put_back_byte_for_byte(saved):
    saved.write_bytes(b"C:\\D\xe4mlich db")
    open_player(spec(saved, "option.book=0")).close()
    assert saved.read_bytes() == b"C:\\D\xe4mlich db"


@pytest.mark.parametrize(
    ("option", "error", "cause"),
    [
        ("option.hashsize=1", EngineRefusedError, "does not take"),
        ("option.fault=4", EngineCrashError, "exited with status 3"),
        ("option.fault=5", EngineStallError, "in time"),
    ],
)
def test_a_failed_start_changes_nothing(saved, option, error, cause):
    timeout = 60 if error is not EngineStallError else 2 if STAND_IN else 10
    with pytest.raises(error, match=cause):
        open_player(spec(saved, f"option.book=0 {option}"), start_timeout=timeout)
    assert saved.read_text() == "2"


def test_a_crash_in_a_game_changes_nothing(saved):
    with open_player(spec(saved, "option.book=0 option.fault=1")) as player, pytest.raises(EngineCrashError):
        book_in_use(player)
    assert saved.read_text() == "2"


def test_copies_that_start_together_see_only_their_own_options(saved):
    def book_with(options):
        with open_player(spec(saved, options)) as player:
            return book_in_use(player)

    with ThreadPoolExecutor(6) as pool:
        books = list(pool.map(book_with, ["option.book=0", "", "option.book=3"] * 2))
    assert (books, saved.read_text()) == ([0, 2, 3] * 2, "2")


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_ctrl_c_during_a_start_changes_nothing(saved):
    run = caught_starting(saved)
    run.send_signal(signal.SIGINT)
    assert (run.wait(), saved.read_text()) == (-signal.SIGINT, "2")


def test_the_next_start_mends_what_a_killed_run_left(saved):
    with caught_starting(saved) as run:
        run.kill()
    with open_player(spec(saved)) as player:
        assert (book_in_use(player), saved.read_text()) == (2, "2")
    saved.write_text("1")  # The user's later choice stands.
    with open_player(spec(saved)) as player:
        assert book_in_use(player) == 1


def test_settings_that_cannot_be_put_back_are_named_and_then_let_go(saved, monkeypatch):
    def crash(*arguments):
        raise EngineCrashError("hung up")

    monkeypatch.setattr("engine.protocols.checkerboard.settings.start_host", crash)
    for options in ("option.book=0", ""):
        with pytest.raises(EngineRefusedError, match=r"could not be put back.*set book 2"):
            open_player(spec(saved, options))
    with open_player(spec(saved)) as player:
        assert book_in_use(player) == 0


def test_nothing_is_changed_that_cannot_be_noted(saved):
    (saved.parent / "home").touch()
    with pytest.raises(EngineRefusedError, match="cannot be noted"):
        open_player(spec(saved, "option.book=0"))
    with open_player(spec(saved)) as player:
        assert book_in_use(player) == 2
