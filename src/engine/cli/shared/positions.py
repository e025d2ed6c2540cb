"""A position from `--fen` and `--moves`, or from a file with `--game` and `--move`."""

import re
from collections.abc import Callable
from typing import NamedTuple

import click

from engine import pdn
from engine._support.text import counted
from engine.board import Board
from engine.cli.shared.common import Command
from engine.cli.shared.numbers import Whole
from engine.cli.shared.records import read_games
from engine.errors import quoted
from engine.pdn.inference import infer_board
from engine.pdn.writer import move_label
from engine.variants import DEFAULT_VARIANT, Variant

_MOVE_NUMBER = re.compile(r"\s*([0-9]{1,6})\s*(\.?|\.{2,4}|\.?\s*\u2026|\.\s+\.\.\.)\s*")
_END = "end"


class Given(NamedTuple):
    board: Board
    inferred: bool  # whether its variant was
    number: int = 1  # of the move to be made


def _label(context: click.Context, option: click.Parameter, text: str | None) -> str | None:
    """As `move_label` writes it."""
    if text is None or text.strip().lower() == _END:
        return text and _END
    if not (found := _MOVE_NUMBER.fullmatch(text)):
        raise click.BadParameter(f"write 23 for the first player's move, 23... for the reply, or {_END}")
    return f"{int(found[1])}{'.' if found[2] in ('', '.') else '...'}"


moves_option = click.option(
    "--moves", metavar="MOVES", help='Moves to play from the position or the start, as in "32-28 19-23".'
)


def place_options(game_help: str) -> Callable[[Command], Command]:
    """`--game` and `--move`."""
    game = click.option("--game", type=Whole(1), help=game_help)
    move = click.option(
        "--move", metavar="M", callback=_label, help=f"The position before that game's move M: 23, 23... or {_END}."
    )
    return lambda command: game(move(command))


def has_one_source(file: str | None, fen: str | None, moves: str | None, move: str | None) -> bool:
    """A file or a position. `--moves` is a position too, unless it plays on from a file's `--move`."""
    if file is None:
        return fen is not None or moves is not None
    return fen is None and (moves is None or bool(move))


def check_place(file: str | None, game: int | None, move: str | None) -> None:
    if not file and (game or move):
        raise click.UsageError("--game and --move are for a FILE of games; --moves plays moves")


def given_board(variant: Variant | None, fen: str | None, moves: str | None) -> Given:
    """The FEN `start` is the first position."""
    fen = None if fen is None or fen.strip().lower() in ("start", "startpos") else fen
    board = Board(variant or DEFAULT_VARIANT, fen) if variant or fen is None else infer_board(fen)
    if not (moves and moves.strip()):
        return Given(board, not (variant or fen is None))
    games = list(pdn.read_text(f'[Event "?"]\n[FEN "{board.fen() if fen else ""}"]\n{moves}', variant))
    if problems := games[0].errors or [each for each in games[0].warnings if not games[0].nodes]:
        raise ValueError(f"in --moves: {problems[0].message}")
    if len(games) > 1:
        raise ValueError(f"--moves takes the moves of one game, not {quoted(moves)}")
    *_, (board, number) = games[0].positions()
    return Given(board, games[0].inferred, number)


def nth_game(file: str, number: int | None, variant: Variant | None, encoding: str | None) -> pdn.Game:
    """With no number, the file's only game."""
    count, first = 0, None
    for count, game in enumerate(read_games([file], variant, encoding), 1):
        if count == number:
            return game
        if first and number is None:
            raise ValueError(f"{file} holds several games: name one with --game")
        first = game
    if number or not first:
        raise ValueError(f"there is no game {number}: {file} holds {counted(count, 'game')}")
    return first


def board_in(game: pdn.Game, move: str | None, moves: str | None) -> Given:
    """Before the move with that label, or else at the start, and then after `moves`."""
    if game.errors and (move == _END or not game.nodes):
        raise ValueError(str(game.errors[0]))
    places = {move_label(board, number): Given(board, game.inferred, number) for board, number in game.positions()}
    first, last = next(iter(places)), next(reversed(places))
    given = places.get(last if move == _END else move or first)
    if given is None:
        cause = f"; then comes {game.errors[0].message}" if game.errors else ""
        raise ValueError(f"the game has no move {quoted(move or '')}: give one from {first} to {last}{cause}")
    board, number = given.board, given.number
    for further in given_board(board.variant, board.fen(), moves).board.move_stack:
        number += board.turn is not board.variant.first_mover
        board.push(further)
    return given._replace(number=number)
