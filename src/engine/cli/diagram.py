from pathlib import Path

import click

from engine._support.outputs import check_outputs
from engine.cli.shared.common import overwrite_option, variant_option
from engine.cli.shared.positions import given_board, moves_option
from engine.cli.shared.records import say, writing
from engine.svg import GREEN, as_png, board_svg
from engine.variants import Variant


@click.command()
@click.option("--fen", help="The position.  [default: the start]")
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
@click.option("--numbers/--no-numbers", default=True, show_default=True, help="Name the squares.")
@click.option("--flip", is_flag=True, help="Put Black at the bottom.")
@click.option("--size", type=click.IntRange(16, 8000), default=400, show_default=True, help="In pixels.")
@overwrite_option
def command(
    fen: str | None,
    moves: str | None,
    variant: Variant | None,
    output: Path,
    arrows: tuple[str, ...],
    numbers: bool,
    flip: bool,
    size: int,
    overwrite: bool,
) -> None:
    """Draw a position as SVG or PNG."""
    if output != Path("-") and output.suffix.lower() not in (".svg", ".png"):
        raise click.BadParameter("the file's name must end in .svg or .png", param_hint="--output")
    check_outputs([], [output], may_exist=overwrite)
    board, inferred = given_board(variant, fen, moves)
    drawn = [(route, color or GREEN) for route, _, color in (arrow.partition("=") for arrow in arrows)]
    svg = board_svg(board, arrows=drawn, numbers=numbers, flipped=flip, size=size)
    with writing(output) as write:
        write(as_png(svg) if output.suffix.lower() == ".png" else svg + "\n" * (output == Path("-")))
    if inferred:
        say(f"note: inferred the variant, {board.variant}; --variant names another", err=True)
