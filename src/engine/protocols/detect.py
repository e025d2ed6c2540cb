"""Tells from its first line which protocol a client speaks."""

from itertools import chain

from engine.protocols.hub.format import DEFAULT_DIALECT, dialects_of
from engine.protocols.hub.server import HubServer
from engine.protocols.transport.stdio import input_lines, write_output
from engine.protocols.uci.server import UciServer
from engine.variants import AMERICAN, Variant

_HUB_OPENERS = (b"hub", b"init", b"set-param", b"new-game", b"pos", b"level", b"ping")


def speak(variant: Variant | None) -> None:
    """Speaks Hub if the first line is one that only Hub has, and the UCI-like protocol otherwise."""
    lines = (line for line in input_lines() if line.strip())
    first = next(lines, None)
    if first is None:
        return
    if b"".join(first.removeprefix(b"\xef\xbb\xbf").lower().split()[:1]) in _HUB_OPENERS:
        HubServer(write_output, dialects_of(variant)[0] if variant else DEFAULT_DIALECT).serve(chain([first], lines))
    else:
        UciServer(write_output, variant or AMERICAN).serve(chain([first], lines))
