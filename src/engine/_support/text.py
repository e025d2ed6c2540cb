"""Words, numbers and columns for a terminal, on which other people's text must be harmless."""

import io
import re
from collections.abc import Sequence

# Control characters start escape sequences, and the bidirectional overrides reorder what follows them.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_NO_WRAPPING = 1 << 20  # columns


def printable(text: str) -> str:
    """One line, with each control character written as its escape."""
    return _UNPRINTABLE.sub(lambda match: ascii(match.group())[1:-1], text)


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def shown(number: float | None, style: str, scale: float = 1) -> str:
    if number is None:
        return "-"
    text = format(number * scale, style)
    return text if text.strip("-0.%") else format(0.0, style)  # never -0


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """The first column is set to the left, and the rest to the right."""
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    table = Table.grid(Column(), *(Column(justify="right") for _ in rows[0][1:]), padding=(0, 2))
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    text = io.StringIO()
    Console(file=text, width=_NO_WRAPPING, color_system=None, legacy_windows=False).print(table)
    return [line.rstrip() for line in text.getvalue().splitlines()]


def rough_size(size: float) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.1f} MB" if size >= 1e6 else f"{size / 1e3:.0f} kB"


def rough_duration(seconds: float) -> str:
    if seconds >= 120:
        return f"{seconds / 3600:.1f} h" if seconds >= 7200 else f"{seconds / 60:.0f} min"
    return f"{seconds:.0f} s" if seconds >= 10 else f"{seconds:.1f} s"
