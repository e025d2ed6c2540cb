"""A position from `--fen` and `--moves`."""

import click

from engine import pdn
from engine.board import Board
from engine.errors import quoted
from engine.pdn.inference import infer_board
from engine.variants import DEFAULT_VARIANT, Variant

moves_option = click.option("--moves", metavar="TEXT", help="Moves to play first, from --fen or from the start.")


def given_board(variant: Variant | None, fen: str | None, moves: str | None) -> tuple[Board, bool]:
    """And whether its variant was inferred. The FEN `start` is the first position."""
    fen = None if fen is None or fen.strip().lower() in ("start", "startpos") else fen
    board = Board(variant or DEFAULT_VARIANT, fen) if variant or fen is None else infer_board(fen)
    if not (moves and moves.strip()):
        return board, not (variant or fen is None)
    games = list(pdn.read_text(f'[Event "?"]\n[FEN "{board.fen() if fen else ""}"]\n{moves}', variant))
    if problems := games[0].errors or [each for each in games[0].warnings if not games[0].nodes]:
        raise ValueError(f"in --moves: {problems[0].message}")
    if len(games) > 1:
        raise ValueError(f"--moves takes the moves of one game, not {quoted(moves)}")
    return games[0].end_board(), games[0].inferred
