from pathlib import Path

import click

from engine._support.outputs import check_outputs
from engine.cli.shared.common import overwrite_option, variant_option
from engine.cli.shared.numbers import Whole
from engine.cli.shared.positions import board_in, check_place, given_board, moves_option, nth_game, place_options
from engine.cli.shared.records import GAME_FILE, encoding_option, say, writing
from engine.svg import GREEN, as_png, board_svg
from engine.variants import Variant


@click.command()
@click.argument("file", required=False, type=GAME_FILE)
@place_options("Draw a position of the file's Nth game: its first, unless --move is given.")
@click.option("--fen", metavar="FEN", help="The position.  [default: the start]")
@moves_option
@variant_option(default=None)
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(dir_okay=False, allow_dash=True, path_type=Path),
    help="An .svg or .png file.",
)
@click.option("--arrow", "arrows", multiple=True, metavar="MOVE[=COLOUR]", help="An arrow, such as 32-28 or 19-23=red.")
@click.option("--numbers/--no-numbers", default=True, show_default=True, help="Write the squares' names on the board.")
@click.option("--flip", is_flag=True, help="Put Black at the bottom.")
@click.option("--size", type=Whole(16, 8000), default=400, show_default=True, help="The width, in pixels.")
@overwrite_option
@encoding_option
def command(
    file: str | None,
    game: int | None,
    move: str | None,
    fen: str | None,
    moves: str | None,
    variant: Variant | None,
    output: Path,
    arrows: tuple[str, ...],
    numbers: bool,
    flip: bool,
    size: int,
    overwrite: bool,
    encoding: str | None,
) -> None:
    """Draw a position as SVG or PNG."""
    if output != Path("-") and output.suffix.lower() not in (".svg", ".png"):
        raise click.BadParameter("the file's name must end in .svg or .png", param_hint="--output")
    if file and fen:
        raise click.UsageError("give either a FILE of games or a position with --fen")
    check_place(file, game, move)
    check_outputs([file] if file else [], [output], may_exist=overwrite)
    if file:
        board, inferred, _ = board_in(nth_game(file, game, variant, encoding), move, moves)
    else:
        board, inferred, _ = given_board(variant, fen, moves)
    drawn = [(route, color or GREEN) for route, _, color in (arrow.partition("=") for arrow in arrows)]
    svg = board_svg(board, arrows=drawn, numbers=numbers, flipped=flip, size=size)
    with writing(output) as write:
        write(as_png(svg) if output.suffix.lower() == ".png" else svg + "\n" * (output == Path("-")))
    if inferred:
        say(f"note: inferred the variant, {board.variant}; --variant names another", err=True)
