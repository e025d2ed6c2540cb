"""Each variant, described once as data. Other code asks for these properties and never tests a name."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from engine._support.checks import MAX_NO_PROGRESS_MOVES
from engine.errors import quoted
from engine.pieces import Color

# The properties of a Variant that decide its legal moves. They pick its compiled generator, whose `Traits` must have
# the same names, and its endgame databases record them. Add new ones at the end.
MOVE_RULES = (
    "squares",
    "orthogonal",
    "flying_kings",
    "men_capture_backwards",
    "majority_capture",
    "removes_at_once",
    "crowns_in_passing",
    "men_spare_kings",
    "captures_orthogonally",
    "weighs_kings",
    "king_takes_first",
    "takes_most_kings",
    "takes_kings_soonest",
    "stops_behind_king",
    "limits_king_steps",
    "crowning_wins",
)
NO_COUNT = MAX_NO_PROGRESS_MOVES  # for a variant that has no count of idle moves, so that every game still ends


@dataclass(frozen=True)
class MaterialRule:
    """A draw once each side has made `moves` moves with so many pieces on the board.

    A capture or a crowning restarts the count, unless the rule is for a lone king and still applies after it.
    """

    reason: str
    moves: int
    min_pieces: int
    max_pieces: int
    lone_king: bool = False
    min_kings: int = 1  # on the side that faces the lone king
    on_long_diagonal: bool = False  # the count runs only while the lone king has that diagonal to itself
    both_have_kings: bool = False
    attacker_holds_it: bool = False  # or instead while the other side has a piece on that diagonal


@dataclass(frozen=True)
class CheckerBoardGame:
    """How the CheckerBoard GUI treats a variant for which it has a game type."""

    is_native: bool = False  # it knows the rules itself
    no_progress_moves: int = 0  # after which it calls a draw, if that is not the variant's own count
    swaps_rows: bool = False  # it numbers the rows from the other side than we do
    list_offset: int = 0  # by which the squares in a move list must exceed its own numbers, for it to read them right


@dataclass(frozen=True, repr=False, eq=False)
class Variant:
    """Squares are numbered from 1, left to right and top row first, with Black at the top, unless `turned_numbers`."""

    name: str
    title: str
    game_type: int  # PDN's GameType
    size: int
    men: int  # a side, at the start
    no_progress_moves: int  # by each side, with no capture and no move of a man, to a draw
    material_rules: tuple[MaterialRule, ...] = ()
    aliases: tuple[str, ...] = ()
    first_mover: Color = Color.WHITE
    algebraic: bool = False
    orthogonal: bool = False
    flying_kings: bool = True
    men_capture_backwards: bool = True
    majority_capture: bool = True
    removes_at_once: bool = False
    crowns_in_passing: bool = False  # a man that reaches the far row in a capture goes on as a king
    pdn_capture_mark: str = "x"
    shares_weights_with: str = ""  # a variant so close that its evaluation serves here too
    openings: tuple[str, ...] = ()  # the shipped sets that a match plays by default, if not the one named `family`
    further_openings: tuple[str, ...] = ()
    ballots: tuple[str, ...] = ()  # the sets among those that tournaments draw by lot
    men_spare_kings: bool = False  # a man cannot take a king
    captures_orthogonally: bool = False  # as well as diagonally
    # Among captures, these decide in turn after `majority_capture`.
    weighs_kings: bool = False  # in the majority, a king counts as just under two men
    king_takes_first: bool = False
    takes_most_kings: bool = False
    takes_kings_soonest: bool = False
    stops_behind_king: bool = False  # a king whose last victim is a king lands directly behind it
    limits_king_steps: bool = False  # while its side has a man, one king may make only three steps in a row
    crowning_wins: bool = False
    no_move_wins: bool = False
    repetitions: int = 3  # of a position, to a draw
    repetition_draws: bool = True  # If not, the search still shuns so many and a match adjudicates them, so games end.
    mirrored: bool = False  # the dark corner is at each player's right
    turned_numbers: bool = False  # square 1 is on White's side
    further_game_types: tuple[int, ...] = ()
    borrowed_game_types: tuple[int, ...] = ()  # that other programs write for it, though they mean another variant
    variant_tag: bool = False  # whether its GameType needs a Variant tag beside it
    # Whether a record that does not name it is read as it: if it fits, if no usual variant fits, or never.
    inference: Literal["usual", "rare", "never"] = "usual"
    checkerboard: CheckerBoardGame | None = None
    search_tuning: Mapping[str, int] = field(default_factory=dict)  # where it is better than _alphabeta/tuning.py's

    @property
    def family(self) -> str:
        """Variants of one family accept each other's weights, self-play and openings."""
        return self.shares_weights_with or self.name

    @property
    def move_rules(self) -> dict[str, int]:
        return {name: getattr(self, name) for name in MOVE_RULES}

    @cached_property
    def squares(self) -> int:
        return self.size**2 if self.orthogonal else self.size**2 // 2

    @cached_property
    def max_pieces(self) -> int:
        """The most pieces a side may have in a set-up position. More victims would make some chains explode."""
        return 2 * self.size if self.removes_at_once or self.captures_orthogonally else self.squares

    @cached_property
    def square_names(self) -> tuple[str, ...]:
        """Indexed by square number, so the first entry is empty."""
        name = self.algebraic_name if self.algebraic else str
        return ("", *(name(square) for square in range(1, self.squares + 1)))

    @cached_property
    def squares_by_name(self) -> dict[str, int]:
        """Every accepted name of every square."""
        names = {name: square for square, name in enumerate(self.square_names) if name}
        if not self.orthogonal:
            for square in range(1, self.squares + 1):
                names[str(square)] = names[f"{square:02}"] = square
        return names

    @cached_property
    def squares_by_bit(self) -> tuple[int, ...]:
        """In the order of their bits. The core knows one board of each size, and a mirrored one is its reflection."""
        places = ((file, rank) for rank in reversed(range(self.size)) for file in range(self.size))
        return tuple(filter(None, (self.core_square_at(*place) for place in places)))

    def coordinates(self, square: int) -> tuple[int, int]:
        """File and rank, counted from 0 at White's bottom left."""
        row, place = divmod(self.squares - square if self.turned_numbers else square - 1, self.squares // self.size)
        return (place if self.orthogonal else 2 * place + (row + 1 - self.mirrored) % 2), self.size - 1 - row

    def square_at(self, file: int, rank: int) -> int | None:
        """The square there, or None for a light square or a place off the board."""
        is_dark = self.orthogonal or (file + rank) % 2 == self.mirrored
        if not (0 <= file < self.size and 0 <= rank < self.size and is_dark):
            return None
        index = ((self.size - 1 - rank) * self.size + file) // (1 if self.orthogonal else 2)
        return self.squares - index if self.turned_numbers else index + 1

    def core_square_at(self, file: int, rank: int) -> int | None:
        """The same for a place on the core's board."""
        return self.square_at(self.size - 1 - file if self.mirrored else file, rank)

    def algebraic_name(self, square: int) -> str:
        file, rank = self.coordinates(square)
        return f"{'abcdefghij'[file]}{rank + 1}"

    def crowns_on(self, square: int, color: Color) -> bool:
        return self.coordinates(square)[1] == (self.size - 1 if color is Color.WHITE else 0)

    def start_squares(self, color: Color) -> range:
        empty_back_row = self.size if self.orthogonal else 0
        has_low_numbers = (color is Color.BLACK) != self.turned_numbers
        first = empty_back_row if has_low_numbers else self.squares - empty_back_row - self.men
        return range(first + 1, first + self.men + 1)

    def __str__(self) -> str:
        return self.name

    def __repr__(self) -> str:
        return f"<Variant {self.name}>"

    def __reduce__(self) -> tuple[object, tuple[str]]:
        return get_variant, (self.name,)


_LONE_KING_AGAINST_TWO = MaterialRule("lone king against one or two pieces", 5, 2, 3, lone_king=True)
_LONE_KING_ON_LONG_DIAGONAL = MaterialRule(
    "lone king on the long diagonal", 5, 4, 4, lone_king=True, on_long_diagonal=True
)
_LONE_KING_AGAINST_KINGS = MaterialRule("lone king against three or more kings", 15, 4, 32, lone_king=True, min_kings=3)
_UNCHANGED_MATERIAL = (
    MaterialRule("unchanged material with four or five pieces", 30, 4, 5, both_have_kings=True),
    MaterialRule("unchanged material with six or seven pieces", 60, 6, 7, both_have_kings=True),
)

AMERICAN = Variant(
    "american",
    "American checkers",
    game_type=21,
    size=8,
    men=12,
    no_progress_moves=50,
    aliases=("checkers", "english"),
    first_mover=Color.BLACK,
    flying_kings=False,
    men_capture_backwards=False,
    majority_capture=False,
    openings=("three-move", "eleven-man"),
    further_openings=("three-move-mail", "three-move-barred"),
    ballots=("three-move", "three-move-mail"),
    checkerboard=CheckerBoardGame(is_native=True, no_progress_moves=40),
    search_tuning={
        "aspiration_window": 8,
        "reverse_futility_margin": 20,
        "reverse_futility_per_ply": 17,
        "reverse_futility_growth": 56,
        "futility_margin": 9,
        "futility_per_ply": 13,
        "sacrifice_margin": 108,
        "sacrifice_per_ply": 75,
        "reduction_base": 550,
        "reduction_behind": 9,
        "singular_margin": 9,
        "double_margin": 22,
    },
)
TURKISH = Variant(
    "turkish",
    "Turkish dama",
    game_type=30,
    size=8,
    men=16,
    no_progress_moves=50,
    aliases=("dama",),
    algebraic=True,
    orthogonal=True,
    men_capture_backwards=False,
    removes_at_once=True,
    crowns_in_passing=True,
    variant_tag=True,
    search_tuning={"reduction_scale": 64, "shot_depth": 1, "double_margin": 60},
)
TURKISH_FEDERATION = replace(
    TURKISH,
    name="turkish-federation",
    title="Turkish dama, federation rules",
    aliases=(),
    shares_weights_with=TURKISH.name,
    crowns_in_passing=False,
    material_rules=(MaterialRule("one piece each", 0, 2, 2),),
)
INTERNATIONAL = Variant(
    "international",
    "International draughts",
    game_type=20,
    size=10,
    men=20,
    no_progress_moves=25,
    material_rules=(_LONE_KING_AGAINST_TWO, MaterialRule("lone king against three pieces", 16, 4, 4, lone_king=True)),
    search_tuning={"shot_depth": 1},
)
BRAZILIAN = Variant(
    "brazilian",
    "Brazilian draughts",
    game_type=26,
    size=8,
    men=12,
    no_progress_moves=15,
    algebraic=True,
    material_rules=(
        _LONE_KING_AGAINST_TWO,
        _LONE_KING_ON_LONG_DIAGONAL,
        _LONE_KING_AGAINST_KINGS,
        *_UNCHANGED_MATERIAL,
    ),
    checkerboard=CheckerBoardGame(),
)
RUSSIAN = replace(
    BRAZILIAN,
    name="russian",
    title="Russian draughts",
    game_type=25,
    majority_capture=False,
    crowns_in_passing=True,
    pdn_capture_mark=":",
)
ITALIAN = Variant(
    "italian",
    "Italian draughts",
    game_type=22,
    size=8,
    men=12,
    no_progress_moves=40,
    repetitions=4,
    mirrored=True,
    flying_kings=False,
    men_capture_backwards=False,
    men_spare_kings=True,
    king_takes_first=True,
    takes_most_kings=True,
    takes_kings_soonest=True,
    inference="rare",
    checkerboard=CheckerBoardGame(),
)
SPANISH = Variant(
    "spanish",
    "Spanish draughts",
    game_type=24,
    size=8,
    men=12,
    no_progress_moves=20,
    material_rules=(
        MaterialRule("three kings against one", 12, 4, 4, True, 3, on_long_diagonal=True, attacker_holds_it=True),
        MaterialRule("no capture and no crowning", 20, 2, 32),
    ),
    aliases=("portuguese",),
    further_game_types=(28,),
    mirrored=True,
    turned_numbers=True,
    men_capture_backwards=False,
    takes_most_kings=True,
    inference="rare",
    checkerboard=CheckerBoardGame(),
)
CZECH = Variant(
    "czech",
    "Czech draughts",
    game_type=29,
    size=8,
    men=12,
    no_progress_moves=15,
    algebraic=True,
    men_capture_backwards=False,
    majority_capture=False,
    king_takes_first=True,
    inference="rare",
    checkerboard=CheckerBoardGame(swaps_rows=True, list_offset=2),
)
POOL = replace(
    BRAZILIAN,
    name="pool",
    title="Pool checkers",
    game_type=23,
    first_mover=Color.BLACK,
    algebraic=False,
    majority_capture=False,
    material_rules=(
        _LONE_KING_AGAINST_TWO,
        _LONE_KING_ON_LONG_DIAGONAL,
        MaterialRule("three kings against one", 13, 4, 4, lone_king=True, min_kings=3),
        replace(_LONE_KING_AGAINST_KINGS, min_pieces=5),
        *_UNCHANGED_MATERIAL,
    ),
    inference="rare",
    checkerboard=None,
)
# Moves cannot tell these three from International, since it allows every game of theirs.
_UNCOUNTED = replace(
    INTERNATIONAL,
    no_progress_moves=NO_COUNT,
    material_rules=(),
    borrowed_game_types=(20,),
    inference="never",
)
KILLER = replace(_UNCOUNTED, name="killer", title="Killer draughts", stops_behind_king=True, variant_tag=True)
BREAKTHROUGH = replace(
    _UNCOUNTED, name="breakthrough", title="Breakthrough draughts", game_type=96, aliases=("bt",), crowning_wins=True
)
ANTIDRAUGHTS = replace(
    _UNCOUNTED, name="antidraughts", title="Antidraughts", game_type=98, aliases=("losing",), no_move_wins=True
)
FRISIAN = replace(
    _UNCOUNTED,
    search_tuning={},
    name="frisian",
    title="Frisian draughts",
    game_type=40,
    material_rules=(
        MaterialRule("one king each", 2, 2, 2, lone_king=True),
        MaterialRule("two kings against one", 7, 3, 3, lone_king=True, min_kings=2),
    ),
    captures_orthogonally=True,
    weighs_kings=True,
    king_takes_first=True,
    limits_king_steps=True,
    repetition_draws=False,
    inference="rare",
)
FRYSK = replace(
    FRISIAN, name="frysk", title="Frysk!", game_type=97, men=5, aliases=("frysk!",), borrowed_game_types=(20, 40)
)

VARIANTS = {
    variant.name: variant
    for variant in (
        *(AMERICAN, TURKISH, TURKISH_FEDERATION, INTERNATIONAL, RUSSIAN, BRAZILIAN),
        *(ITALIAN, SPANISH, CZECH, POOL, KILLER, BREAKTHROUGH, ANTIDRAUGHTS, FRISIAN, FRYSK),
    )
}
DEFAULT_VARIANT = AMERICAN  # where nobody names one
_BY_ANY_NAME = {name: variant for variant in VARIANTS.values() for name in (variant.name, *variant.aliases)}


def get_variant(variant: str | Variant) -> Variant:
    """The variant with that name or alias."""
    if isinstance(variant, Variant):
        if VARIANTS.get(variant.name) is not variant:
            raise ValueError("only the variants in engine.VARIANTS can be played, not changed copies of them")
        return variant
    found = _BY_ANY_NAME.get(str(variant).strip().lower())
    if found is None:
        raise ValueError(f"unknown variant {quoted(str(variant))}: choose from {', '.join(VARIANTS)}")
    return found
