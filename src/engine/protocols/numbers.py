"""Numbers in other people's text."""

from engine.errors import quoted
from engine.limits import check_seconds


def parse_whole(name: str, text: str) -> int:
    try:
        return int(text)
    except ValueError:
        raise ValueError(f"{name} must be a whole number, not {quoted(text)}") from None


def parse_real(name: str, text: str) -> float:
    """A finite number. Clients that format by their locale write a decimal comma."""
    try:
        number = float(text.replace(",", "."))
    except ValueError:
        raise ValueError(f"{name} must be a number, not {quoted(text)}") from None
    return check_seconds(name, number)
