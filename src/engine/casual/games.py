"""A game's record, and the games that an interruption would have lost, which are plain PDN in the data folder."""

from collections.abc import Mapping
from datetime import date
from pathlib import Path

from engine import pdn
from engine._support.paths import data_home, naming
from engine.board import Board
from engine.pieces import Color, Outcome
from engine.search import Engine, Limits
from engine.variants import Variant

YOU = "You"
AGREED_DRAW = Outcome(None, "agreement")
_LEVEL = 0.07  # the most by which the expected result of a level game is off a half
_CLEARLY_WORSE = 0.3


def resignation(loser: Color) -> Outcome:
    return Outcome(loser.opponent, "resignation")


def why_no_draw(engine: Engine, board: Board, side: Color, limits: Limits) -> str:
    """Why the engine declines an offer when it plays that side. Nothing if it accepts."""
    if board.variant.crowning_wins:
        return f"{board.variant.title} has no draws"
    score = engine.search(board, limits).score
    expected = (score if board.turn is side else -score).expected
    if expected > 0.5 + _LEVEL:
        return "it thinks that it stands better"
    is_early = sum(board.material) > board.variant.men  # More than half of the pieces are left.
    return "there is still too much play left" if is_early and expected > _CLEARLY_WORSE else ""


def result_tag(variant: Variant, outcome: Outcome | None) -> str:
    return pdn.result_text(variant, outcome.winner) if outcome else "*"


def casual_game(board: Board, names: Mapping[Color, str], outcome: Outcome | None) -> pdn.Game:
    tags = {"Event": "Casual game", "Date": f"{date.today():%Y.%m.%d}"} | {str(color): names[color] for color in Color}
    return pdn.Game.from_board(board, tags | {"Result": result_tag(board.variant, outcome)})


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
