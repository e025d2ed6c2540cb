"""A game's record, and the games that an interruption would have lost, which are plain PDN in the data folder."""

from collections.abc import Mapping
from datetime import date
from pathlib import Path

from engine import pdn
from engine._support.paths import data_home, naming
from engine.board import Board
from engine.pieces import Color, Outcome

YOU = "You"


def resignation(loser: Color) -> Outcome:
    return Outcome(loser.opponent, "resignation")


def casual_game(board: Board, names: Mapping[Color, str], outcome: Outcome | None) -> pdn.Game:
    tags = {"Event": "Casual game", "Date": f"{date.today():%Y.%m.%d}"} | {str(color): names[color] for color in Color}
    result = pdn.result_text(board.variant, outcome.winner) if outcome else "*"
    return pdn.Game.from_board(board, tags | {"Result": result})


def kept_path() -> Path:
    return data_home() / "interrupted.pdn"


def _read() -> list[pdn.Game]:
    return list(pdn.read(kept_path())) if kept_path().is_file() else []


def keep(games: list[pdn.Game]) -> None:
    kept_path().parent.mkdir(parents=True, exist_ok=True)
    with naming(kept_path()), kept_path().open("ab") as file:
        file.write("".join(map(pdn.write_game, games)).encode("utf-8"))


def unfinished() -> list[pdn.Game]:
    """The latest first."""
    return [game for game in reversed(_read()) if game.nodes and not game.errors and game.tags.get("Result") == "*"]


def forget(game: pdn.Game) -> None:
    pdn.write_file(kept_path(), [each for each in _read() if each != game], overwrite=True)
