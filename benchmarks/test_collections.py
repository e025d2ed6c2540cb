"""Rating 100,000 games."""

import random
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
