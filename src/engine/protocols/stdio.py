"""Standard input and output as the engine's end of a line protocol uses them: bytes, with no buffer."""

import os
from collections.abc import Iterator
from functools import partial

from engine.protocols.framing import read_messages

_INPUT, _OUTPUT = 0, 1


def input_lines() -> Iterator[bytes]:
    return read_messages(partial(os.read, _INPUT))


def write_output(data: bytes) -> None:
    while data:
        data = data[os.write(_OUTPUT, data) :]
