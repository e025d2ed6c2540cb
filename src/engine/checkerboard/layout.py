"""How CheckerBoard sees the games that we share with it."""

from engine.variants import VARIANTS, Variant

_GAME_TYPES = (21, 22, 24, 25, 26, 29)  # that it knows; plugin.c lists the same variants
PLAYABLE = tuple(variant for variant in VARIANTS.values() if variant.game_type in _GAME_TYPES)


def plugin_name(variant: Variant, bits: int) -> str:
    """The plug-in reads its variant from its name. By CheckerBoard's custom only a 64-bit engine has a number."""
    return f"crownhead{'' if variant is PLAYABLE[0] else f'-{variant.name}'}{64 if bits == 64 else ''}.dll"
