"""How CheckerBoard sees the games that we share with it."""

import json

from engine.variants import VARIANTS, Variant

PLAYABLE = {variant: variant.checkerboard for variant in VARIANTS.values() if variant.checkerboard}
_ROW_BITS = 0b11100  # of a square's number, counted from 0


def plugin_name(variant: Variant, bits: int) -> str:
    """The plug-in reads its variant from its name. By CheckerBoard's custom only a 64-bit engine has a number."""
    return f"crownhead{'' if PLAYABLE[variant].is_native else f'-{variant.name}'}{64 if bits == 64 else ''}.dll"


def gui_number(variant: Variant, square: int) -> int:
    """What CheckerBoard calls one of our squares."""
    return ((square - 1) ^ _ROW_BITS) + 1 if PLAYABLE[variant].swaps_rows else square


def variants_in_c() -> str:
    """An initialiser for each of the plug-in's variants, as variant.h declares them."""
    rows = []
    for variant, game in PLAYABLE.items():
        first_square = variant.squares_by_bit[0]
        fields = {
            "name": variant.name,
            "title": "" if game.is_native else f" {variant.name.capitalize()}",
            "game_type": variant.game_type,
            "no_progress_moves": game.no_progress_moves,
            "is_native": game.is_native,
            "crowns_in_passing": variant.crowns_in_passing,
            "engine_numbering": first_square - 1,
            "gui_numbering": gui_number(variant, first_square) - 1,
            "list_offset": game.list_offset,
        }
        rows.append("{" + ", ".join(f".{name} = {json.dumps(value)}" for name, value in fields.items()) + "},\n")
    return "".join(rows)
