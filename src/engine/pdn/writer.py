"""Writes PDN 3.0."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from engine._board import Move
from engine._support.outputs import Name, refuse_to_replace
from engine._support.paths import replacing
from engine._support.text import printable
from engine.board import Board
from engine.errors import FenError, quoted
from engine.pdn.game import Game, Node
from engine.pdn.tags import game_type, tag_name, tag_text, variants_of_type

_WIDTH = 80
_MARK = re.compile(r"[!?]+|\([!?]+\)")


class Style(NamedTuple):
    """How moves, positions and comments are spelled."""

    move: Callable[[Board, Move], str]
    fen: Callable[[Board], str]
    comment: Callable[[str], str]


def write_file(path: Name, games: Iterable[Game], *, overwrite: bool = False, full_captures: bool = False) -> None:
    """The file changes only once it is whole, and one that holds something only with `overwrite`."""
    if not overwrite:
        refuse_to_replace(path, "name another file, or pass overwrite=True")
    with replacing(Path(path)) as file:
        file.writelines(write_game(game, full_captures=full_captures).encode("utf-8") for game in games)


def write_game(game: Game, *, full_captures: bool = False) -> str:
    """The game's text, which ends in a blank line so that games can be joined."""
    tags = {tag_name(name): str(value) for name, value in game.tags.items()} | variant_tags(game)
    with suppress(FenError):
        if tags.get("FEN"):
            tags["FEN"] = game.board().fen()
    return game_text(game, tags, _PLAIN._replace(move=partial(move_text, full_captures=full_captures)))


def game_text(game: Game, tags: Mapping[str, str], style: Style) -> str:
    words = _comment(game.comment, style)
    if game.nodes:
        words += _line(game.nodes, game.board(), game.first_number, style)
    header = "".join(f'[{name} "{_escaped(value)}"]\n' for name, value in tags.items())
    return header + "\n" + "\n".join(_wrapped([*words, "*"])) + "\n\n"


def move_text(board: Board, move: Move, *, full_captures: bool = False) -> str:
    """A legal move as PDN spells it."""
    mark = board.variant.pdn_capture_mark
    return str(move).replace("x", mark) if full_captures else board.short_text(move, mark)


def line_text(board: Board, moves: Iterable[Move], number: int = 1) -> str:
    """Numbered moves, played from the board's position."""
    return " ".join(_line([Node(move) for move in moves], board.copy(), number, _PLAIN))


def moves_text(board: Board, moves: Iterable[Move]) -> str:
    """The same without numbers."""
    board, words = board.copy(), []
    for move in moves:
        words.append(move_text(board, move))
        board.push(move)
    return " ".join(words)


def move_label(board: Board, number: int) -> str:
    """`12.` or `12...`, for the side to move."""
    return f"{number}." if board.turn is board.variant.first_mover else f"{number}..."


def comment_text(text: str) -> str:
    """A comment on one line. PDN has no escape for a brace, so braces become parentheses."""
    return printable(" ".join(text.split())).replace("{", "(").replace("}", ")")


# A line break in a comment could begin a line with `[` or `%`, which misleads readers.
_PLAIN = Style(move_text, Board.fen, comment_text)


def variant_tags(game: Game) -> dict[str, str]:
    number, variant = game_type(game.tags), game.variant
    if number is not None and not variants_of_type(number) and not game.nodes:
        return {}  # A game that we cannot play keeps its own type.
    if game.guessed and not game.nodes:
        return {}  # A guess at the variant would settle who won.
    return {"GameType": str(variant.game_type)} | ({"Variant": variant.name} if variant.variant_tag else {})


def _escaped(value: str) -> str:
    return tag_text(value).replace("\\", "\\\\").replace('"', '\\"')


def _comment(text: str, style: Style) -> list[str]:
    """One word, however long."""
    text = text and style.comment(text)
    return [f"{{{text}}}"] if text else []


def _setup(board: Board, style: Style) -> str:
    return f'/FEN "{style.fen(board)}"/'


def _line(nodes: list[Node], board: Board, number: int, style: Style) -> list[str]:
    words: list[str] = []
    first_mover, interrupted = board.variant.first_mover, True
    for node in nodes:
        opens = board.turn is first_mover
        label = move_label(board, number) + " " if opens or interrupted else ""
        words.append(label + style.move(board, node.move) + node.mark)
        notes = _notes(node, board, number, style)
        board = node.play(board)
        if node.setup:
            notes.append(_setup(board, style))
        words += notes
        interrupted = bool(notes)
        number += not opens
    return words


def _notes(node: Node, board: Board, number: int, style: Style) -> list[str]:
    if node.mark and not _MARK.fullmatch(node.mark):
        raise ValueError(f"a move's mark is made of ! and ?, not {quoted(node.mark)}")
    words = [f"${nag:d}" for nag in node.nags] + _comment(node.comment, style)
    for variation in node.variations:
        with variation.played_from(board) as start:
            inner = _comment(variation.comment, style) + ([_setup(start, style)] if variation.setup else [])
            inner += _line(variation.nodes, start, number, style)
        if inner:
            inner[0] = "(" + inner[0]
            inner[-1] += ")"
        words += inner + _comment(variation.afterword, style)
    return words


def _wrapped(words: Iterable[str]) -> Iterator[str]:
    line = ""
    for word in words:
        if line and len(line) + len(word) >= _WIDTH:
            yield line
            line = ""
        line = f"{line} {word}" if line else word
    yield line
