"""Numbers in other people's text."""

from engine.errors import quoted
from engine.limits import check_range, check_seconds

MAX_COUNT = 2**63 - 1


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


def parse_limit(name: str, text: str, most: int = MAX_COUNT) -> int:
    """A depth or a count to search to. Clients send 0 for "very little" and huge numbers for "no limit"."""
    return max(1, check_range(name, min(parse_whole(name, text), most), 0, most))
