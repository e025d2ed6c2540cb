"""Indexing, searching and rating 100,000 games."""

import os
import random
import subprocess
import sys
import time

import pytest

from engine import Board, pdn
from engine.cli import run

GAMES, DISTINCT, PLAYERS = 100_000, 10_000, 500


@pytest.fixture(scope="module")
def collection(tmp_path_factory):
    rng, texts = random.Random(1), []
    for _ in range(DISTINCT):
        board = Board("international")
        while board.ply < 100 and (moves := board.legal_moves):
            board.push(rng.choice(moves))
        texts.append(pdn.write_game(pdn.Game.from_board(board)).split("\n\n", 1)[1])
    path = tmp_path_factory.mktemp("games") / "games.pdn"
    with path.open("w", encoding="utf-8") as file:
        for number in range(GAMES):
            white, black = rng.sample(range(PLAYERS), 2)
            file.write(f'[White "P{white}"]\n[Black "P{black}"]\n[Result "{rng.choice(("2-0", "1-1", "0-2"))}"]\n')
            file.write(f'[GameType "20"]\n\n{texts[number % DISTINCT]}')
    return path


def timed(label, work):
    started = time.perf_counter()
    result = work()
    seconds = time.perf_counter() - started
    print(f"\n{label}: {seconds:.3f} s")
    return result, seconds


def test_rating(collection, capsys):
    status, seconds = timed("rate", lambda: run(["rate", str(collection), "--json"]))
    _, reading = timed("check", lambda: run(["pdn", "check", str(collection), "--json"]))
    with capsys.disabled():
        print(f"\nrate: {seconds:.1f} s, pdn check: {reading:.1f} s")
    assert not status and seconds < 1.5 * reading


def measured(*arguments):
    """A command's seconds, start included, and its most megabytes."""
    started = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", "engine", *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = status
    assert not status
    return time.perf_counter() - started, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def test_searching(collection, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("CROWNHEAD_HOME", str(tmp_path))
    searches = {
        "indexing": (),
        "position": ("--moves", "32-28"),
        "player": ("--player", "P17", "--result", "win"),
        "pattern": ("--pattern", "W:W27,28,32:B19,23,24"),
        "material": ("--material", "3k1m:2k"),
    }
    figures = {name: measured("games", collection, *filters) for name, filters in searches.items()}
    size = sum(path.stat().st_size for path in tmp_path.rglob("*.sqlite")) / 1e6
    with capsys.disabled():
        print(
            "", *(f"{name}: {seconds:.2f} s, {memory:.0f} MB" for name, (seconds, memory) in figures.items()), sep="\n"
        )
        print(f"{collection.stat().st_size / 1e6:.0f} MB of games, {size:.0f} MB of index")
    assert figures.pop("indexing")[1] < 300 and max(seconds for seconds, _ in figures.values()) < 1


def test_rating_4000_players(tmp_path, capsys):
    rng = random.Random(1)
    with (tmp_path / "results.pdn").open("w", encoding="utf-8") as file:
        for _ in range(GAMES):
            (white, black), result = rng.sample(range(4000), 2), rng.choice(("2-0", "1-1", "0-2"))
            file.write(f'[White "P{white}"]\n[Black "P{black}"]\n[Result "{result}"]\n[GameType "20"]\n1. 32-28 *\n\n')
    seconds, memory = measured("rate", tmp_path / "results.pdn")
    with capsys.disabled():
        print(f"\nrating 4,000 players: {seconds:.1f} s, {memory:.0f} MB")
    assert memory < 300
