"""What tags mean: their names, the variant, the players and the result."""

import re
from collections.abc import Mapping
from functools import lru_cache

from engine.pieces import Color
from engine.text import printable
from engine.variants import VARIANTS, Variant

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
_PLAYER_TAGS = (
    ("White", "Wit", "Blancs", "Blanc", "Bianco", "Weiss", "Blancas", "Brancas", "Beyaz"),
    ("Black", "Red", "Zwart", "Noirs", "Noir", "Nero", "Schwarz", "Negras", "Pretas", "Siyah"),
)
_LONGEST_NAME = 70
_GAME_TYPE = re.compile(r"\s*([0-9]{1,4})\s*(?:,|$)")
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


@lru_cache(maxsize=64)
def variants_of_type(number: int) -> tuple[Variant, ...]:
    return tuple(variant for variant in VARIANTS.values() if variant.game_type == number)


def player_name(tags: Mapping[str, str], color: Color, variant: Variant) -> str:
    for tag in (*_PLAYER_TAGS[color], "P1" if color is variant.first_mover else "P2"):
        if name := tags.get(tag, "").strip("? "):
            return name
    return str(color)


def result_text(variant: Variant, winner: Color | None) -> str:
    """The Result tag of a finished game; `None` is a draw. The first number is the first mover's."""
    # PDN scores a game on the large board out of two points.
    win, draw, loss = ("2-0", "1-1", "0-2") if variant.size > 8 else ("1-0", "1/2-1/2", "0-1")
    return draw if winner is None else win if winner is variant.first_mover else loss
