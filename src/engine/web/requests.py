"""Reads the page's requests. Whatever is wrong with one becomes a ValueError that names it."""

import json
from typing import Any, TypeVar

from starlette.exceptions import HTTPException
from starlette.requests import Request

from engine.board import Board
from engine.errors import IllegalMoveError
from engine.web.guard import read_body
from engine.web.hops import Json

MAX_REQUEST_BYTES = 1 << 20
MAX_PLIES = 2000
_KINDS = {str: "text", int: "a whole number", bool: "true or false", list: "a list", dict: "an object"}

Kind = TypeVar("Kind")


async def read_json(request: Request) -> Json:
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        raise HTTPException(415, "the request's Content-Type must be application/json")
    try:
        body = json.loads(await read_body(request, MAX_REQUEST_BYTES))
    except (ValueError, RecursionError):
        raise ValueError("the request is not JSON") from None
    if not isinstance(body, dict):
        raise ValueError("the request must be a JSON object")
    return body


def field(body: Json, name: str, kind: type[Kind], default: Kind) -> Kind:
    value = body.get(name)
    if value is None:
        return default
    if type(value) is not kind:
        raise ValueError(f"{name} must be {_KINDS[kind]}")
    return value


def _check_items(name: str, items: Any, kind: type) -> None:
    if not all(type(item) is kind for item in items):
        raise ValueError(f"each item of {name} must be {_KINDS[kind]}")


def list_field(body: Json, name: str, kind: type[Kind], limit: int) -> list[Kind]:
    items: list[Kind] = field(body, name, list, [])
    if len(items) > limit:
        raise ValueError(f"{name} has {len(items)} items, and the limit is {limit}")
    _check_items(name, items, kind)
    return items


def texts_field(body: Json, name: str) -> dict[str, str]:
    texts: dict[str, str] = field(body, name, dict, {})
    _check_items(name, texts.values(), str)
    return texts


def board_of(body: Json) -> Board:
    """The game that `variant`, `fen` and `moves` describe."""
    board = Board(field(body, "variant", str, "american"), field(body, "fen", str, "") or None)
    try:
        for move in list_field(body, "moves", str, MAX_PLIES):
            board.push(move)
    except IllegalMoveError as error:
        raise ValueError(error.reason) from None
    return board
