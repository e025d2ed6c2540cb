import click

from engine.protocols.hub.format import DEFAULT_DIALECT, DIALECTS, get_dialect
from engine.protocols.hub.server import HubServer
from engine.protocols.transport.stdio import input_lines, write_output


@click.command()
@click.option(
    "--variant",
    metavar="VARIANT",
    default=DEFAULT_DIALECT.name,
    show_default=True,
    help=f"The game: {', '.join(DIALECTS)}. normal is International, and english is American as pydraughts writes it.",
)
@click.option(
    "--nudge",
    is_flag=True,
    envvar="CROWNHEAD_HUB_NUDGE",
    show_envvar=True,
    help="Follow each answer with blank lines, without which py-draughts stalls.",
)
def command(variant: str, nudge: bool) -> None:
    """Speak Hub, the protocol of the Hub GUI and of lidraughts bots."""
    HubServer(write_output, get_dialect(variant), nudge=nudge).serve(input_lines())
