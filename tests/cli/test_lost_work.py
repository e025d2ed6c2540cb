"""No interruption, second run or full disk may cost what has been computed or played."""

import json
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from match.playing import games_begun
from match.watching import wait_until
from support import CROWNHEAD, crownhead, random_game, report

from engine import pdn

needs_signals = pytest.mark.skipif(sys.platform == "win32", reason="it sends a POSIX signal")
needs_full_disk = pytest.mark.skipif(sys.platform != "linux", reason="it writes to /dev/full")


@pytest.fixture(autouse=True)
def home(monkeypatch, tmp_path):
    monkeypatch.setenv("CROWNHEAD_HOME", str(tmp_path / "home"))


@pytest.fixture
def games(tmp_path):
    boards = (random_game("american", seed, 20) for seed in range(40))
    (tmp_path / "in.pdn").write_text(
        "".join(f'[Event "?"]\n{pdn.write_game(pdn.Game.from_board(b))}' for b in boards), encoding="utf-8"
    )
    return tmp_path / "in.pdn"


@contextmanager
def running(*arguments):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*CROWNHEAD, *map(str, arguments)], encoding="utf-8", **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def test_a_second_selfplay_is_told(tmp_path):
    arguments = ("selfplay", tmp_path / "games", "--nodes", 20, "--concurrency", 1, "--games")
    with running(*arguments, 10**7):
        wait_until((tmp_path / "games/selfplay.json").exists)
        second = crownhead(*arguments, 2)
    assert second.returncode == 1 and "another self-play" in second.stderr


def test_a_second_book_run_is_told(tmp_path):
    (tmp_path / "books").mkdir()
    arguments = ("book", "--file", tmp_path / "books/my.book", "--nodes", 100, "--threads", 1, "--positions")
    with running(*arguments, 10**6):
        wait_until(lambda: any((tmp_path / "books").iterdir()))
        second = crownhead(*arguments, 2)
    assert second.returncode == 1 and "another run" in second.stderr


def test_a_small_book_does_not_hide_the_shipped_one(capsys):
    shipped = report(capsys, "book", "--show")["positions"]
    report(capsys, "book", "--positions", 5, "--nodes", 100)
    assert report(capsys, "book", "--show")["positions"] >= shipped > 1000


@pytest.mark.parametrize("ending", [pytest.param("terminate", marks=needs_signals), "kill"])
def test_an_analysis_goes_on_where_it_was_stopped(tmp_path, games, ending):
    def arguments(name):
        outputs = ("-o", tmp_path / f"{name}.pdn", "--html", tmp_path / f"{name}.html")
        return "analyse", games, "--depth", 7, "--hash", 1, "--concurrency", 1, *outputs

    with running(*arguments("parts")) as first:
        wait_until(lambda: games_begun(tmp_path / "parts.pdn") >= 3)
        getattr(first, ending)()
        first.wait()
    parts, whole = (crownhead(*arguments(name), "--json") for name in ("parts", "whole"))
    assert "Going on after" in parts.stderr and whole.returncode == 0
    assert json.loads(parts.stdout)["analyses"] == json.loads(whole.stdout)["analyses"]
    for kind in ("pdn", "html"):
        assert (tmp_path / f"parts.{kind}").read_bytes() == (tmp_path / f"whole.{kind}").read_bytes()
    assert len(list(tmp_path.glob("*.*"))) == 5


@needs_full_disk
def test_an_output_that_fails_leaves_the_other(tmp_path, games):
    result = crownhead("analyse", games, "--depth", 1, "--hash", 1, "--html", "/dev/full", "-o", tmp_path / "out.pdn")
    assert result.returncode == 1 and "/dev/full: No space left" in result.stderr
    assert games_begun(tmp_path / "out.pdn") == 40


@needs_full_disk
@pytest.mark.parametrize(
    "command",
    [
        ("pdn", "convert", "{games}", "-o"),
        ("games", "{games}", "-o"),
        ("diagram", "-o"),
        ("openings", "--count", 2, "--overwrite", "--output"),
        ("match", "--engine", "depth=1", "--engine", "depth=1", "--games", 2, "--log"),
    ],
    ids=lambda command: command[0],
)
def test_a_full_disk_names_the_file(tmp_path, games, command):
    (tmp_path / "full.svg").symlink_to("/dev/full")
    result = crownhead(*(str(word).format(games=games) for word in command), tmp_path / "full.svg")
    assert result.returncode == 1 and "full.svg: No space left" in result.stderr and Path("/dev/full").is_char_device()


@needs_signals
def test_ctrl_c_in_play_keeps_the_game(tmp_path):
    with running("play", "--variant", "russian", "--movetime", 0.01) as first:
        first.stdin.write("cd4\n")
        first.stdin.flush()
        next(line for line in first.stdout if "Crownhead plays" in line)
        first.send_signal(signal.SIGINT)
        first.wait()
        assert "--resume" in first.stderr.read()
    assert "Type resume" in crownhead("play", "--variant", "russian", input="").stdout
    crownhead("play", "--resume", input="save out.pdn\n", cwd=tmp_path)
    (game,) = pdn.read(tmp_path / "out.pdn")
    assert (str(game.moves[0]), len(game.moves)) == ("c3-d4", 2)
