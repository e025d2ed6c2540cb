"""`crownhead` with no command."""

import sys
from itertools import chain

from engine.protocols.hub import HubServer
from engine.protocols.hub_format import DEFAULT_DIALECT, dialects_of
from engine.protocols.stdio import input_lines, write_output
from engine.protocols.uci import UciServer
from engine.variants import AMERICAN, Variant

_HUB_OPENERS = (b"hub", b"init", b"set-param", b"new-game", b"pos", b"level", b"ping")


def speak(variant: Variant | None) -> None:
    """Speaks Hub if the first line is one that only Hub has, and the UCI-like protocol otherwise."""
    if sys.stdin and sys.stdin.isatty():
        print("Crownhead is waiting for uci or hub. Type quit, then see crownhead --help.", file=sys.stderr)
    lines = (line for line in input_lines() if line.strip())
    first = next(lines, None)
    if first is None:
        return
    if b"".join(first.removeprefix(b"\xef\xbb\xbf").lower().split()[:1]) in _HUB_OPENERS:
        HubServer(write_output, dialects_of(variant)[0] if variant else DEFAULT_DIALECT).serve(chain([first], lines))
    else:
        UciServer(write_output, variant or AMERICAN).serve(chain([first], lines))
