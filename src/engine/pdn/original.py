"""A game that is edited and then written as its author wrote it: the same squares, captures, type and line breaks."""

import re

from engine._board import Move
from engine.board import Board
from engine.pdn.dialects import DIALECTS, Dialect, lettered_dialects, recoloured_dialects
from engine.pdn.game import Game
from engine.pdn.inference import games_of
from engine.pdn.replay import Replay
from engine.pdn.syntax import Draft
from engine.pdn.tags import game_type, variants_of_type, with_colors_swapped
from engine.pdn.writer import Style, comment_text, game_text, move_text, variant_tags
from engine.variants import Variant

_SQUARE = re.compile(r"[a-j]?[0-9]+", re.IGNORECASE)
_MISLEADING_START = re.compile(r"\n(?=[\[%])")


def comment_lines(text: str) -> str:
    """As `comment_text`, but the line breaks stay."""
    return "\n".join(map(comment_text, text.strip().splitlines()))


def _written_comment(text: str) -> str:
    return _MISLEADING_START.sub("\n ", comment_lines(text))


class Original:
    """The text of one game, and the `game` that it holds."""

    def __init__(self, text: str, variant: Variant | None) -> None:
        self._draft = Draft(text, 0, "<text>", 1, 1, comment_lines)
        (self.game,) = games_of(iter([self._draft]), variant)

    def rewritten(self, game: Game) -> str:
        """The text of that game as edited, in the variant's own notation if the author's would not read back."""
        plain = Style(move_text, Board.fen, _written_comment)
        own = game_text(game, game.tags | variant_tags(game), plain)
        meant = Original(own, game.variant)
        if meant._draft.refused:
            raise ValueError(meant.game.errors[0].message)
        (unedited,) = games_of(iter([self._draft]), game.variant)
        dialect = self._dialect(unedited)
        text = game_text(game, self._tags(game, unedited, dialect), self._style(unedited, dialect))
        return text if text == own or _content(Original(text, game.variant).game) == _content(meant.game) else own

    def _dialect(self, unedited: Game) -> Dialect:
        variant = unedited.variant
        recoloured = (each for side in (True, False) for each in recoloured_dialects(variant, side))
        dialects = (*(each for each in DIALECTS if each.variant is variant), *lettered_dialects(variant), *recoloured)
        return next((each for each in dialects if Replay(self._draft, each).game == unedited), dialects[0])

    def _tags(self, game: Game, unedited: Game, dialect: Dialect) -> dict[str, str]:
        stated = self._draft.tags
        is_recoloured = any(stated.get(name) != value for name, value in unedited.tags.items() if name != "FEN")
        tags = (with_colors_swapped(game.tags) if is_recoloured else game.tags) | variant_tags(game)
        if game.variant in variants_of_type(game_type(stated) or 0):
            tags["GameType"] = stated["GameType"]
        if fen := game.tags.get("FEN"):
            is_as_read = dialect.own_fen(stated.get("FEN", "")) == fen
            tags["FEN"] = stated["FEN"] if is_as_read else dialect.own_fen(fen)
        return tags

    def _style(self, unedited: Game, dialect: Dialect) -> Style:
        names, variant = dialect.square_names, dialect.variant
        written = [token["move"] for token in self._draft.main.moves]
        marks = (mark for text in written for mark in "x:" if mark in text)
        capture_mark = next(marks, variant.pdn_capture_mark)
        in_full = any(
            len(_SQUARE.findall(text)) > len(_SQUARE.findall(board.short_text(node.move)))
            for text, (board, node) in zip(written, unedited.walk(), strict=False)
        )

        def move(board: Board, move: Move) -> str:
            own = str(move).replace("x", capture_mark) if in_full else board.short_text(move, capture_mark)
            return _SQUARE.sub(lambda square: names[variant.squares_by_name[square[0]]], own)

        # Turning a board round is its own inverse, and squares that are not the dialect's are read as they stand.
        return Style(move, lambda board: dialect.own_fen(board.fen()), _written_comment)


def _content(game: Game) -> tuple[object, ...]:
    tags = {name: value for name, value in game.tags.items() if name not in ("FEN", "GameType")}
    return game.variant, game.board(), tags, game.nodes, game.comment
