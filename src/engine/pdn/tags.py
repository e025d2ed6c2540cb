"""What tags mean: their names, the variant, the players and the result."""

import re
from collections.abc import Mapping
from functools import lru_cache

from engine._support.text import printable
from engine.notation import plain_text
from engine.pieces import Color
from engine.variants import INTERNATIONAL, VARIANTS, Variant

_STANDARD_NAMES = {
    name.lower(): name for name in ("Event", "Site", "Date", "Round", "White", "Black", "Result", "FEN", "GameType")
} | {
    "variant": "Variant",
    "турнир": "Event",
    "место": "Site",
    "дата": "Date",
    "тур": "Round",
    "белые": "White",
    "черные": "Black",
    "чёрные": "Black",
    "результат": "Result",
    "weiß": "White",
}
_COLOR_TAGS = (
    ("White", "Wit", "Blancs", "Blanc", "Bianco", "Weiss", "Blancas", "Brancas", "Beyaz"),
    ("Black", "Red", "Zwart", "Noirs", "Noir", "Nero", "Schwarz", "Negras", "Pretas", "Siyah"),
)
PLAYER_TAGS = frozenset({*_COLOR_TAGS[0], *_COLOR_TAGS[1], "P1", "P2"})
_OF_ONE, _OF_TWO = ("1-0", "1/2-1/2", "0-1"), ("2-0", "1-1", "0-2")
_LEADS = {"1-0": 1, "2-0": 1, "0-1": -1, "0-2": -1, "1-1": 0, "1/2-1/2": 0, "1/2": 0}
SET_UP_GAME_TYPE = 99  # lidraughts' for a game from a set-up position, which is International unless it says otherwise
_LONGEST_NAME = 70
_GAME_TYPE = re.compile(r"\s*([0-9]{1,4})\s*(?:,|$)")
_START = re.compile(r"\s*[0-9]+\s*,\s*([WB])\s*(?:,\s*[0-9]+\s*,\s*[0-9]+\s*,\s*[ANS]([0-3]))?(?![a-z])", re.IGNORECASE)
_COLOR = re.compile("White|Black")
_OTHER_SPACE = re.compile(r"[^\S ]")


@lru_cache(maxsize=256)
def tag_name(name: str) -> str:
    """The name as PDN allows it: ASCII letters, digits and underscores, with a capital first."""
    name = _STANDARD_NAMES.get(name.lower()) or re.sub(r"[ .-]", "_", name)
    name = re.sub(r"[^A-Za-z0-9_]", lambda match: f"U{ord(match[0]):04X}", name)[:_LONGEST_NAME]
    return name[0].upper() + name[1:] if name[:1].isalpha() else f"Tag{name}"


def tag_text(value: str) -> str:
    """One line with no control characters."""
    return value if value.isprintable() else printable(_OTHER_SPACE.sub(" ", value))


def game_type(tags: Mapping[str, str]) -> int | None:
    number = _GAME_TYPE.match(tags.get("GameType", ""))
    return int(number[1]) if number else None


def stated_start(tags: Mapping[str, str]) -> tuple[Color, bool] | None:
    """From a long GameType: the colour that starts, and whether the first square is on its side."""
    found = _START.match(tags.get("GameType", ""))
    return (Color.WHITE if found[1] in "Ww" else Color.BLACK, found[2] in ("0", "1")) if found else None


def with_colors_swapped(tags: Mapping[str, str]) -> dict[str, str]:
    """A colour's further tags keep their names, since one would replace the other."""
    players = {next(filter(tags.__contains__, _COLOR_TAGS[color]), ""): str(color.opponent) for color in Color}

    def swapped(name: str) -> str:
        return players.get(name) or _COLOR.sub(lambda color: str(Color[color[0].upper()].opponent), name)

    return {swapped(name): value for name, value in tags.items()}


@lru_cache(maxsize=64)
def variants_of_type(number: int) -> tuple[Variant, ...]:
    if number == SET_UP_GAME_TYPE:
        return (INTERNATIONAL,)
    return tuple(variant for variant in VARIANTS.values() if number in (variant.game_type, *variant.further_game_types))


def named_player(tags: Mapping[str, str], color: Color, variant: Variant) -> str:
    """Empty if the tags name nobody."""
    for tag in (*_COLOR_TAGS[color], "P1" if color is variant.first_mover else "P2"):
        if name := tags.get(tag, "").strip("? "):
            return name
    return ""


def is_a_name(player: str) -> bool:
    """Books of problems and traps put a colour in its place."""
    return player.lower() not in ("", "white", "black", "red")


def player_name(tags: Mapping[str, str], color: Color, variant: Variant) -> str:
    return named_player(tags, color, variant) or str(color)


@lru_cache(maxsize=64)
def first_movers_lead(result: str) -> int | None:
    """1, 0 or -1 from a result in any style, or None if it names no winner and no draw."""
    return _LEADS.get(re.sub(r"\u00bd|0[.,]5", "1/2", re.sub(r"\s", "", plain_text(result))).replace(":", "-"))


def is_out_of_two(result: str) -> bool:
    """Games are scored so only where White moves first."""
    return re.sub(r"\D", "", result) in ("20", "11", "02")


class ResultStyle:
    """Keeps the results of one file alike: in each variant, out of one point or of two, as its first."""

    def __init__(self) -> None:
        self._styles: dict[Variant, tuple[str, ...]] = {}

    def __call__(self, variant: Variant, result: str) -> str:
        lead = first_movers_lead(result)
        if lead is None:
            return result
        return self._styles.setdefault(variant, _OF_TWO if is_out_of_two(result) else _OF_ONE)[1 - lead]


def result_text(variant: Variant, winner: Color | None) -> str:
    """The Result tag of a finished game; `None` is a draw. The first number is the first mover's."""
    # PDN scores a game on the large board out of two points.
    win, draw, loss = _OF_TWO if variant.size > 8 else _OF_ONE
    return draw if winner is None else win if winner is variant.first_mover else loss
