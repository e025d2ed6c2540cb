"""FEN and PDN, in and out."""

import re

from engine import pdn
from engine.board import Board
from engine.casual import casual_game, resignation, result_tag
from engine.errors import FenError
from engine.fen import FEN_TEXT
from engine.pieces import Color
from engine.variants import Variant
from engine.web.hops import Json
from engine.web.requests import MAX_PLIES, ExportBody
from engine.web.views import color_name

MAX_FILE_BYTES = 8 << 20
MAX_GAMES = 10_000
_FEN = re.compile(r'\s*"?\s*[wb?]\s*:[^"\[\]]*"?\s*', re.IGNORECASE)
_COLORS = {color_name(color): color for color in Color}


def read_games(data: bytes, variant: Variant | None, fallback: Variant) -> list[Json]:
    """The games of a file, or a lone FEN as a game. With no `variant`, a FEN that fits `fallback` belongs to it."""
    text = pdn.decode(data)
    if _FEN.fullmatch(text) and len(re.findall(FEN_TEXT, text)) < 2:
        try:
            return [_describe(pdn.Game.from_board(Board(variant or fallback, text)))]
        except FenError:
            if variant:
                raise
            text = '[FEN "{}"]'.format(" ".join(text.replace('"', "").split()))
    games: list[Json] = []
    for game in pdn.read_text(text, variant):
        if len(games) == MAX_GAMES:
            raise ValueError(f"the file has more than {MAX_GAMES:,} games, which is the limit")
        games.append(_describe(game))
    if not games:
        raise ValueError("there is no FEN or game in that")
    if all(game["problem"] and not game["moves"] and not game["fen"] for game in games):
        raise ValueError(games[0]["problem"])
    return games


def _describe(game: pdn.Game) -> Json:
    """The main line, as far as one board can follow it."""
    nodes = game.nodes[:MAX_PLIES]
    problem = f"line {game.errors[0].line}: {game.errors[0].message}" if game.errors else ""
    if len(game.nodes) > MAX_PLIES:
        problem = f"only the first {MAX_PLIES:,} plies are shown"
    if ply := next((ply for ply, node in enumerate(nodes, 1) if node.setup), None):
        nodes, problem = nodes[:ply], f"it goes on from a new position, {nodes[ply - 1].setup}"
    try:
        start = game.board()
    except FenError:
        start = Board(game.variant)
    comments = enumerate([game.comment, *(node.comment for node in nodes)])
    return {
        "variant": game.variant.name,
        "fen": None if start == Board(game.variant) else start.fen(),
        "moves": [str(node.move) for node in nodes],
        "flipped": start.turn is Color.BLACK,
        "names": {name: game.player(color) for name, color in _COLORS.items()},
        "tags": game.tags,
        "comments": {ply: comment for ply, comment in comments if comment},
        "marks": {ply: node.mark for ply, node in enumerate(nodes, 1) if node.mark},
        "problem": problem,
        "inferred": game.inferred,
    }


def write_game(body: ExportBody) -> str:
    """A game from a file keeps its tags, and its result unless the moves were `altered`."""
    board, names = body.board(), body.names or {}
    if body.resigned and body.resigned not in _COLORS:
        raise ValueError("resigned must be white or black")
    outcome = resignation(_COLORS[body.resigned]) if body.resigned else board.outcome()
    if body.tags:
        game = pdn.Game.from_board(board, body.tags | (result_tag(board.variant, outcome) if body.altered else {}))
    else:
        game = casual_game(board, {color: names.get(name, "?") for name, color in _COLORS.items()}, outcome)
    comments, marks = body.comments or {}, body.marks or {}
    game.comment = comments.get("0", "")
    for ply, node in enumerate(game.nodes, 1):
        node.comment, node.mark = comments.get(str(ply), ""), marks.get(str(ply), "")
    return pdn.write_game(game)
