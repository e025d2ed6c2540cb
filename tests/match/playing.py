"""What the tests of whole matches share."""

import json
import shlex
import sys
from pathlib import Path

from support import refused

from engine import pdn
from engine.cli import run

DEEP, SHALLOW = "name=deep depth=3 option.Hash=1", "name=shallow depth=1 option.Hash=1"
PAIR = ("--engine", DEEP, "--engine", SHALLOW)


def first_move(board):
    """A player that worker processes can import."""
    return board.legal_moves[0]


def scripted(fault, folder):
    """The SPEC of an engine with that fault. `started(folder)` then lists its processes."""
    (folder / "pids").mkdir(exist_ok=True)
    command = [sys.executable, Path(__file__).with_name("scripted_engine.py"), fault, folder / "pids"]
    return f"name={fault} cmd={shlex.quote(shlex.join(Path(word).as_posix() for word in command))}"


def started(folder):
    return [int(path.name) for path in (folder / "pids").iterdir()]


def play(capsys, *arguments):
    """The JSON report of a match that must succeed, and its standard error."""
    status = run(["match", "--json", *map(str, arguments)])
    out, err = capsys.readouterr()
    assert status == 0, err
    return json.loads(out), err


def refusal(capsys, *arguments):
    """The one line with which a match is refused."""
    return refused(capsys, "match", *arguments)


def saved_games(path):
    """Each game's moves and result by its round, from a file with no error and no round twice."""
    games = list(pdn.read(path))
    by_round = {int(game.tags["Round"]): (list(map(str, game.moves)), game.tags["Result"]) for game in games}
    assert len(by_round) == len(games) and not any(game.errors for game in games)
    return by_round


def games_begun(path):
    return path.read_bytes().count(b"[Event ") if path.exists() else 0
