"""Keeps other people's text harmless on a terminal."""

import re

# Control characters start escape sequences, and the bidirectional overrides reorder what follows them.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """One line, with each control character written as its escape."""
    return _UNPRINTABLE.sub(lambda match: ascii(match.group())[1:-1], text)
