"""Standard input and output as the engine's end of a line protocol uses them: bytes, with no buffer."""

import os
from collections.abc import Iterator

from engine.protocols.transport.framing import read_messages

_INPUT, _OUTPUT = 0, 1


def input_lines() -> Iterator[bytes]:
    """A carriage return ends a line too. The blank line that it leaves before a line feed means nothing."""
    return read_messages(lambda size: os.read(_INPUT, size).replace(b"\r", b"\n"))


def write_output(data: bytes) -> None:
    while data:
        data = data[os.write(_OUTPUT, data) :]
