import click

from engine.cli.common import variant_option
from engine.protocols.stdio import input_lines, write_output
from engine.protocols.uci import UciServer
from engine.variants import Variant


@click.command()
@variant_option()
def command(variant: Variant) -> None:
    """Speak the UCI-like protocol on standard input and output."""
    UciServer(write_output, variant).serve(input_lines())
