"""Reads the bodies of the page's requests. Whatever is wrong with one becomes a ValueError that names it."""

import json
import re
from typing import Annotated, TypeVar

import msgspec
from msgspec import Meta, Struct
from starlette.exceptions import HTTPException
from starlette.requests import Request

from engine.board import Board
from engine.variants import DEFAULT_VARIANT
from engine.web.guard import read_body

MAX_REQUEST_BYTES = 1 << 20
MAX_PLIES = 2000
_KINDS = {"str": "text", "int": "a whole number", "bool": "true or false", "array": "a list", "object": "an object"}

Body = TypeVar("Body", bound=Struct)
Moves = Annotated[list[str], Meta(max_length=MAX_PLIES)]
Offset = Annotated[int, Meta(ge=0, le=1 << 31)]


class Nothing(Struct):
    pass


class Line(Struct):
    """A position, and moves from it. A field that is null counts as left out."""

    variant: str | None = None
    fen: str | None = None
    moves: Moves | None = None

    def board(self) -> Board:
        board = Board(DEFAULT_VARIANT if self.variant is None else self.variant, self.fen or None)
        for move in self.moves or ():
            board.push(move)
        return board

    def playable_board(self) -> Board:
        board = self.board()
        if not board.legal_moves:
            raise ValueError("the game is over: there is no legal move")
        return board


async def read_json(request: Request, kind: type[Body]) -> Body:
    """A kind that holds files says how large it may be, in `MAX_BYTES`."""
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        raise HTTPException(415, "the request's Content-Type must be application/json")
    data = await read_body(request, getattr(kind, "MAX_BYTES", MAX_REQUEST_BYTES))
    try:
        return msgspec.convert(json.loads(data), kind)  # Unlike msgspec's, this reader lets broken Unicode be named.
    except msgspec.ValidationError as error:
        raise ValueError(_in_plain_words(str(error))) from None
    except (ValueError, RecursionError):
        raise ValueError("the request is not JSON") from None


def _in_plain_words(complaint: str) -> str:
    fault, _, place = complaint.partition(" - at `$.")
    name, is_item = place.strip("`").partition("[")[0].rpartition(".")[2], "[" in place
    if limit := re.search(r"`(\w+)` of length <= (\d+)", fault):
        return f"{name} has too many {'characters' if limit[1] == 'str' else 'items'}, and the limit is {limit[2]}"
    expected = re.match(r"Expected `(\w+)[^`]*`, got", fault)
    if expected is None or "]." in place:
        return complaint
    if not name:
        return "the request must be a JSON object"
    return f"{'each item of ' * is_item}{name} must be {_KINDS.get(expected[1], expected[1])}"
