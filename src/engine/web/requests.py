"""The bodies of the page's requests. Whatever is wrong with one becomes a ValueError that names it."""

import json
import re
from typing import Annotated, TypeVar

import msgspec
from msgspec import Meta, Struct
from starlette.exceptions import HTTPException
from starlette.requests import Request

from engine.board import Board
from engine.casual.games import casual_game, resignation
from engine.coach import Exercise
from engine.coach.judge import MISTAKE
from engine.errors import IllegalMoveError
from engine.pdn import Game, Node
from engine.pieces import Color
from engine.variants import DEFAULT_VARIANT
from engine.web.guard import read_body

MAX_REQUEST_BYTES = 1 << 20
MAX_FILE_BYTES = 8 << 20
MAX_GAMES = 10_000  # in a file
MAX_PLIES = 2000
_COLORS = {color.name.lower(): color for color in Color}
_KINDS = {"str": "text", "int": "a whole number", "bool": "true or false", "array": "a list", "object": "an object"}

Body = TypeVar("Body", bound=Struct)


class GameBody(Struct):
    """A field that is null counts as left out."""

    variant: str | None = None
    fen: str | None = None
    moves: Annotated[list[str], Meta(max_length=MAX_PLIES)] | None = None
    setups: dict[str, str] | None = None  # by ply, the FENs that replace the position after it

    def game(self) -> Game:
        setups = self.setups or {}
        board = Board(DEFAULT_VARIANT if self.variant is None else self.variant, setups.get("0") or self.fen or None)
        game = Game.from_board(board)
        try:
            for ply, text in enumerate(self.moves or (), 1):
                game.nodes.append(Node(board.parse_move(text), setup=setups.get(str(ply))))
                board = game.nodes[-1].play(board)
        except IllegalMoveError as error:
            raise ValueError(error.reason) from None
        return game

    def board(self) -> Board:
        return self.game().end_board()


class ChoicesBody(GameBody):
    route: Annotated[list[int], Meta(max_length=64)] | None = None


class MoveBody(GameBody):
    level: str | None = None


class DrillBody(GameBody):
    """A drill that an earlier release stored has only the move that was `played`."""

    played: str = ""
    better: str | None = None
    loss: Annotated[float, Meta(ge=0, le=1)] | None = None
    answer: str | None = None

    def exercise(self) -> Exercise:
        return Exercise(self.board(), self.played, self.better, MISTAKE if self.loss is None else self.loss)


class ExploreBody(GameBody):
    opened: str | None = None


class ExportBody(GameBody):
    names: dict[str, str] | None = None
    marks: dict[str, str] | None = None  # by ply
    resigned: str | None = None

    def record(self) -> Game:
        board, names, marks = self.board(), self.names or {}, self.marks or {}
        if self.resigned and self.resigned not in _COLORS:
            raise ValueError("resigned must be white or black")
        outcome = resignation(_COLORS[self.resigned]) if self.resigned else board.outcome()
        game = casual_game(board, {color: names.get(name, "?") for name, color in _COLORS.items()}, outcome)
        for ply, node in enumerate(game.nodes, 1):
            node.mark = marks.get(str(ply), "")
        return game


async def read_json(request: Request, kind: type[Body], limit: int = MAX_REQUEST_BYTES) -> Body:
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        raise HTTPException(415, "the request's Content-Type must be application/json")
    try:
        body = json.loads(
            await read_body(request, limit)
        )  # Unlike msgspec's, this reader lets broken Unicode be named.
        return msgspec.convert(body, kind)
    except msgspec.ValidationError as error:
        raise ValueError(_in_plain_words(str(error))) from None
    except (ValueError, RecursionError):
        raise ValueError("the request is not JSON") from None


def _in_plain_words(complaint: str) -> str:
    fault, _, place = complaint.partition(" - at `$.")
    name, is_item = place.strip("`").partition("[")[0], "[" in place
    if limit := re.search(r"length <= (\d+)", fault):
        return f"{name} has too many items, and the limit is {limit[1]}"
    expected = re.match(r"Expected `(\w+)", fault)
    if expected is None or "]." in place:
        return complaint
    if not name:
        return "the request must be a JSON object"
    return f"{'each item of ' * is_item}{name} must be {_KINDS.get(expected[1], expected[1])}"
