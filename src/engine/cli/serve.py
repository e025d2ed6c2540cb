import socket
import threading
import webbrowser
from contextlib import closing, suppress
from pathlib import Path

import click

from engine.cli.shared.common import threads_option, variant_option
from engine.cli.shared.numbers import Real, Whole
from engine.cli.shared.records import encoding_option
from engine.errors import how_to_install
from engine.protocols.transport.sockets import listen
from engine.search.levels import LEVELS
from engine.variants import Variant

DEFAULT_PORT = 8421
MAX_MOVETIME = 60


def _listen(host: str, port: int | None) -> socket.socket:
    """With no port, the usual one, where the browser keeps its settings; any other if that is taken."""
    if port is None:
        with suppress(OSError):
            return listen(host, DEFAULT_PORT)
    return listen(host, port or 0)


@click.command()
@variant_option(None, "as last played")
@click.option(
    "--level",
    type=click.Choice(list(LEVELS), case_sensitive=False),
    help="How strongly Crownhead plays.  [default: as last played]",
)
@click.option("--port", type=Whole(0, 65535), help=f"The port; 0 takes any that is free.  [default: {DEFAULT_PORT}]")
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    metavar="ADDRESS",
    help="With 0.0.0.0, a phone on your network can open the page.",
)
@click.option("--no-browser", is_flag=True, help="Print the address without opening it.")
@click.option(
    "--movetime",
    type=Real("S", high=MAX_MOVETIME),
    default=1.0,
    show_default=True,
    help="The most seconds for a move or a hint.",
)
@click.option(
    "--games", multiple=True, type=click.Path(exists=True), help="A file or a folder of games for the opening explorer."
)
@encoding_option
@threads_option()
def command(
    variant: Variant | None,
    level: str | None,
    port: int | None,
    host: str,
    no_browser: bool,
    movetime: float,
    games: tuple[str, ...],
    encoding: str | None,
    threads: int,
) -> None:
    """Play and analyse on a board in the browser."""
    try:
        from engine.cli.shared.collections import opened
        from engine.web.app import App
        from engine.web.guard import is_loopback, network_key
        from engine.web.searches import Searches
        from engine.web.server import serve
        from engine.web.settings import Settings
    except ModuleNotFoundError as error:
        raise click.ClickException(
            f"serve needs {error.name}: {how_to_install('msgspec', 'starlette', 'uvicorn')}"
        ) from None
    key = None if is_loopback(host) else network_key()
    with (
        opened(map(Path, games), variant, encoding) as collections,
        _listen(host, port) as listener,
        closing(App(Settings(variant, level, movetime, threads, host, collections, key), Searches())) as app,
    ):
        name = {"0.0.0.0": "127.0.0.1", "": "127.0.0.1", "::": "::1"}.get(host, host)
        url = f"http://{f'[{name}]' if ':' in name else name}:{listener.getsockname()[1]}/{f'?key={key}' * bool(key)}"
        click.echo(f"Crownhead is at {url} (Ctrl-C stops it)")
        if key:
            elsewhere = f" On another device, put this machine's address in place of {name}." * (name != host)
            click.echo(f"Anyone who has the key in that address can see and change your games.{elsewhere}", err=True)
        if not no_browser:
            threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()  # A text browser blocks.
        serve(app, listener)
