import click

from engine.cli.shared.common import variant_option
from engine.protocols.transport.stdio import input_lines, write_output
from engine.protocols.uci.server import UciServer
from engine.variants import Variant


@click.command()
@variant_option()
@click.option("--tuning", is_flag=True, help="Also list the search's tuned numbers as options.")
def command(variant: Variant, tuning: bool) -> None:
    """Speak the UCI-like protocol on standard input and output."""
    UciServer(write_output, variant, tuning=tuning).serve(input_lines())
