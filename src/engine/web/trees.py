"""A game's whole tree, to the page and back. What the page does not change, it saves as the file had it."""

import io
import re
from typing import Annotated

from msgspec import Meta, Struct

from engine import pdn
from engine.board import Board
from engine.errors import FenError
from engine.fen import FEN_TEXT
from engine.pdn.reader import read_with_text
from engine.pdn.syntax import MAX_NESTING
from engine.pdn.tags import game_type, named_player, variants_of_type
from engine.pieces import Color
from engine.variants import Variant, get_variant
from engine.web.hops import Json
from engine.web.requests import MAX_GAMES
from engine.web.views import color_name


class TextBody(Struct):
    pdn: str
    variant: str


class NodeBody(Struct):
    move: str
    mark: str = ""
    nags: list[Annotated[int, Meta(ge=0, le=999)]] = []
    comment: str = ""
    variations: "list[LineBody]" = []  # Python 3.10 cannot resolve a name that is quoted inside the brackets.
    setup: str | None = None


class LineBody(Struct):
    nodes: list[NodeBody] = []
    comment: str = ""
    afterword: str = ""
    setup: str | None = None


class TreeBody(Struct):
    variant: str
    line: LineBody
    fen: str | None = None
    tags: dict[str, str] = {}
    number: Annotated[int, Meta(ge=0, le=999_999)] = 1


def label(first: str, second: str, event: str, result: str) -> str:
    """The first mover comes first, as in the result."""
    who = f"{first or '?'} \u2013 {second or '?'}" if first or second else event.strip("? ") or "Game"
    return f"{who} {result.strip('*')}".strip()


def _lone_position(text: str, variant: Variant) -> str | None:
    try:
        return Board(variant, text).fen() if len(re.findall(FEN_TEXT, text[:9999])) < 2 else None
    except FenError:
        return None


def _has_unknown_type(game: pdn.Game) -> bool:
    return not variants_of_type(game_type(game.tags) or game.variant.game_type)


def open_file(data: bytes, variant: Variant | None, fallback: Variant, encoding: str | None) -> list[Json]:
    """Each game's own text. With no `variant`, a lone FEN that fits `fallback` belongs to it."""
    text, entries, is_readable = pdn.decode(data, encoding), list[Json](), False
    if fen := _lone_position(text, variant or fallback):
        text = pdn.write_game(pdn.Game(variant or fallback, {"FEN": fen}))
    for game, own in read_with_text(io.StringIO(text), variant):
        if len(entries) == MAX_GAMES:
            raise ValueError(f"the file has more than {MAX_GAMES:,} games, which is the limit")
        first = game.variant.first_mover
        names = (named_player(game.tags, color, game.variant) for color in (first, first.opponent))
        heading = label(next(names), next(names), game.tags.get("Event", ""), game.tags.get("Result", ""))
        if variant and game.variant is variant and _has_unknown_type(game):  # Its text alone must say so from now on.
            own = f'[Variant "{variant}"]\n{own.lstrip()}' if "Variant" not in game.tags else own
        entries.append({"pdn": own, "variant": game.variant.name, "inferred": game.inferred, "label": heading})
        is_readable = is_readable or bool(game.nodes or (game.tags and not game.errors) or game.tags.keys() - {"FEN"})
        trouble = game.errors[0].message if game.errors else ""
    if not is_readable:
        raise ValueError(trouble if entries and trouble else "there is no FEN or game in that")
    return entries


def _describe_line(line: pdn.Variation, start: Board) -> Json:
    nodes = []
    with line.played_from(start) as board:
        for node in line.nodes:
            variations = [_describe_line(each, board) for each in node.variations]
            notes = {"mark": node.mark, "nags": node.nags, "comment": node.comment, "setup": node.setup}
            nodes.append(
                {"move": str(node.move), "text": board.short_text(node.move), **notes, "variations": variations}
            )
            board = node.play(board)
    return {"nodes": nodes, "comment": line.comment, "afterword": line.afterword, "setup": line.setup}


def describe_tree(body: TextBody) -> Json:
    """A game that is `unplayable` has no position to show."""
    game = next(pdn.read_text(body.pdn, body.variant), None) or pdn.Game(get_variant(body.variant))
    if _has_unknown_type(game):  # The page names a variant for every game, even for one that has none.
        game = next(pdn.read_text(body.pdn))
    try:
        start = None if _has_unknown_type(game) and game.errors and not game.nodes else game.board()
    except FenError:
        start = None
    board = Board.from_pieces(game.variant, Color.WHITE, {}) if start is None else start
    return {
        "variant": game.variant.name,
        "fen": None if board == Board(game.variant) else board.fen(),
        "number": game.first_number,
        "line": _describe_line(pdn.Variation(game.nodes, game.comment), board),
        "flipped": board.turn is Color.BLACK,
        "names": {color_name(color): game.player(color) for color in Color},
        "tags": game.tags,
        "problem": game.errors[0].message if game.errors else "",
        "warnings": [each.message for each in game.warnings],
        "unplayable": start is None,
    }


def _variation(line: LineBody, start: Board, depth: int) -> pdn.Variation:
    if depth > MAX_NESTING:
        raise ValueError(f"variations may be nested at most {MAX_NESTING} deep")
    variation = pdn.Variation([], line.comment, line.afterword, line.setup)
    with variation.played_from(start) as board:
        for each in line.nodes:
            others = tuple(_variation(other, board, depth + 1) for other in each.variations)
            node = pdn.Node(board.parse_move(each.move), each.mark, tuple(each.nags), each.comment, others, each.setup)
            variation.nodes.append(node)
            board = node.play(board)
    return variation


def game_of(body: TreeBody) -> pdn.Game:
    board = Board(body.variant, body.fen)
    main, game = _variation(body.line, board, 0), pdn.Game.from_board(board, body.tags)
    game.nodes, game.comment, game.first_number = main.nodes, main.comment, body.number
    return game
