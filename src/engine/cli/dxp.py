import socket
from contextlib import suppress

import click

from engine.cli.shared.common import limit_options, variant_option
from engine.cli.shared.numbers import Real, Whole
from engine.errors import quoted
from engine.pieces import Color
from engine.protocols.dxp.format import DEFAULT_PORT, MAX_FIELD, VARIANT
from engine.protocols.dxp.server import DEFAULT_PAUSE, DxpSession, Settings
from engine.protocols.transport import sockets
from engine.search import Engine, Limits
from engine.search.levels import LEVELS
from engine.search.options import find_option
from engine.variants import Variant


def _engine_options(words: tuple[str, ...], level: str | None) -> dict[str, object]:
    options: dict[str, object] = {"level": level} if level else {}
    for word in words:
        name, equals, value = word.partition("=")
        if not equals:
            raise click.UsageError(f"--option takes NAME=VALUE, not {quoted(word)}")
        option = find_option(name)
        if option.keyword in options:
            raise click.UsageError(f"the option {option.name} is given twice")
        options[option.keyword] = option.parse(value)
    return options


def _log(line: str) -> None:
    with suppress(OSError):  # A game goes on when nobody reads about it.
        click.echo(line)


@click.command()
@variant_option(default=VARIANT.name)
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on, or to connect to.")
@click.option(
    "--port", type=Whole(0, 65535), default=DEFAULT_PORT, show_default=True, help="The port; 0 takes any that is free."
)
@click.option("--connect", is_flag=True, help="Connect to a program that listens, instead of listening.")
@click.option("--games", type=Whole(0), default=0, help="Request so many games instead of waiting for requests.")
@click.option(
    "--minutes",
    type=Real("M", 0.01, MAX_FIELD),
    default=1,
    show_default=True,
    help="Each side's time in those games.",
)
@click.option("--moves", type=Whole(0, MAX_FIELD), default=0, help="End those games after so many moves.")
@click.option(
    "--color",
    type=click.Choice(Color, case_sensitive=False),
    default="white",
    help="Crownhead's colour in the first of those games.",
)
@click.option(
    "--level", type=click.Choice(list(LEVELS), case_sensitive=False), help="Playing strength.  [default: max]"
)
@click.option("--option", "options", multiple=True, metavar="NAME=VALUE", help="An engine option, such as Hash=256.")
@limit_options("by the clock")
@click.option(
    "--pause",
    type=Real("S", 0, 10),
    default=DEFAULT_PAUSE,
    show_default=True,
    help="Seconds between two messages in a row, which pydraughts needs.",
)
def command(
    variant: Variant,
    host: str,
    port: int,
    connect: bool,
    games: int,
    minutes: float,
    moves: int,
    color: Color,
    level: str | None,
    options: tuple[str, ...],
    limits: Limits,
    pause: float,
) -> None:
    """Play International draughts over TCP by the DamExchange protocol."""
    engine_options = _engine_options(options, level)
    if variant is not VARIANT or engine_options.pop("variant", VARIANT.name) != VARIANT.name:
        raise click.UsageError(f"DXP is for {VARIANT} only: use crownhead hub or crownhead uci for other variants")
    settings = Settings(limits, pause, games, minutes, moves, color)

    def play(connection: socket.socket) -> None:
        with Engine(VARIANT) as engine:
            engine.configure(engine_options)
            session = DxpSession(connection, engine, settings, _log)
            session.run(leave_after_last_game=connect)
        if connect and session.games_played < games:
            raise OSError(f"the other program stopped after {session.games_played} of {games} games")

    with Engine(VARIANT) as trial:  # A bad option is reported now, not at the first connection.
        trial.configure(engine_options)
    if connect:
        with sockets.connect(host, port) as connection:
            play(connection)
        return
    with sockets.listen(host, port) as listener:
        _log(f"Listening on {host} port {listener.getsockname()[1]}")
        sockets.serve_forever(listener, play)
