"""Names, dates, results and material, as games and searches spell them."""

import re
import unicodedata
from calendar import monthrange
from functools import lru_cache

from engine.errors import quoted
from engine.notation import plain_text

_YEAR = r"(?<![0-9])(1[5-9][0-9][0-9]|20[0-9][0-9])(?![0-9])"
_YEAR_FIRST = re.compile(rf"{_YEAR}(?:[-./]([0-9][0-9]?)(?:[-./]([0-9][0-9]?))?)?")
_DAY_FIRST = re.compile(rf"([0-9][0-9]?)[-./]([0-9][0-9]?)[-./]{_YEAR}")
_SIDE = re.compile(r"(?:[0-9]{1,2}[km]){1,2}")


def words(name: str) -> list[str]:
    """Without case or accents, in any order."""
    letters = unicodedata.normalize("NFKD", name.casefold().translate({0x131: "i", 0x142: "l", 0xF8: "o"}))
    return "".join(each if each.isalnum() else " " for each in letters if not unicodedata.combining(each)).split()


def _date(year: str, month: str | None, day: str | None) -> int:
    """Such as 20070512, with zeros for the parts that are unknown or impossible."""
    if not 1 <= int(month or 0) <= 12:
        return 10_000 * int(year)
    is_a_day = int(day or 0) <= monthrange(int(year), int(month or 0))[1]
    return 10_000 * int(year) + 100 * int(month or 0) + int(day or 0) * is_a_day


@lru_cache(maxsize=1024)
def date_of(date: str, event: str) -> int:
    """By the Date tag, or else by a year in the event's name. It is 0 if there is neither."""
    if found := _DAY_FIRST.search(date):
        return _date(*found.groups()[::-1])
    if found := _YEAR_FIRST.search(date):
        return _date(*found.groups())
    found = re.search(_YEAR, event)
    return _date(found[1], None, None) if found else 0


def parse_date(text: object) -> int:
    """A year, a month or a day, as text or as a value that prints so."""
    found = _YEAR_FIRST.fullmatch(plain_text(str(text)).rstrip("?.-/"))
    date = _date(*found.groups()) if found else 0
    if not found or [date // 100 % 100, date % 100] != [int(part or 0) for part in found.groups()[1:]]:
        raise ValueError(f"{quoted(str(text))} is not a date: write the year first, as in 2007, 2007-05 or 2007-05-12")
    return date


def parse_material(text: str) -> tuple[int, ...]:
    """As `Board.material`."""
    sides = re.sub(r"[\s+]", "", text.lower()).split(":")
    if len(sides) != 2 or not all(_SIDE.fullmatch(side) and side.count("k") < 2 > side.count("m") for side in sides):
        raise ValueError(f"{quoted(text)} is not a material: give White's kings and men, then Black's, as in 3k1m:2k")
    return tuple(sum(map(int, re.findall(f"([0-9]+){kind}", side))) for side in sides for kind in "mk")
