"""Which games meet a query, and what was played in them."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine._board import Move
from engine.board import Board, after
from engine.errors import quoted
from engine.library.collection import Collection, Entry
from engine.library.contents import NO_RESULT, next_code
from engine.library.terms import parse_date, parse_material
from engine.pdn.tags import first_movers_lead
from engine.pieces import Color
from engine.variants import VARIANTS

_WHITES_LEADS = {"white": 1, "black": -1, "draw": 0, "*": NO_RESULT}
_PLAYERS_LEADS = {"win": 1, "loss": -1}
_FIRST_MOVERS = np.array([1 if variant.first_mover is Color.WHITE else -1 for variant in VARIANTS.values()])


class Query(NamedTuple):
    """A game must meet all that is given."""

    board: Board | None = None  # that its main line reaches
    player: str | None = None
    white: str | None = None
    black: str | None = None
    result: str | None = None
    event: str | None = None
    since: object = None
    until: object = None
    material: str | None = None
    pattern: Board | None = None  # pieces that stand so, in the same position as the material


class MoveTally(NamedTuple):
    move: Move
    games: int
    white_wins: int
    draws: int
    black_wins: int

    def results_of(self, color: Color) -> tuple[int, int, int]:
        """Wins, draws and losses."""
        wins, losses = (self.white_wins, self.black_wins)[:: 1 if color is Color.WHITE else -1]
        return wins, self.draws, losses


class Side(NamedTuple):
    """A player's games with one colour. If the other colour is to move, the `moves` are the opponents'."""

    color: Color
    games: int
    wins: int
    draws: int
    losses: int
    moves: list[MoveTally]


class Findings(NamedTuple):
    games: int
    moves: list[MoveTally]  # the most played first; with a player, only that player's own
    entries: list[Entry]  # the first few
    sides: tuple[Side, ...] = ()  # with a player: White and Black
    undated: int = 0  # games that were left out only because they have no date


def _results(leads: NDArray[Any]) -> list[int]:
    """Games, White's wins, draws and Black's wins."""
    black_wins, draws, white_wins, _ = np.bincount(leads + 1, minlength=NO_RESULT + 2).tolist()
    return [len(leads), white_wins, draws, black_wins]


class _Matches:
    """Of one collection. The arrays have an item for each of its games."""

    def __init__(self, collection: Collection, query: Query) -> None:
        if not isinstance(collection, Collection):
            raise TypeError('collections must be a list of Collection objects, such as [Collection("games.pdn")]')
        self.collection, self._facts = collection, collection.facts
        self.chosen = ~self._facts["is_copy"]
        self.plies: NDArray[Any] | None = None  # at which it first has the pattern, the material or else the position
        self.plays = [collection.named(side, query.player) for side in ("white", "black")] if query.player else []
        if self.plays:
            self.chosen &= self.plays[0] | self.plays[1]
        for field in ("white", "black", "event"):
            if name := getattr(query, field):
                self.chosen &= collection.named(field, name)
        if query.result:
            self._keep_result(query.result.strip().lower())
        if query.pattern or query.material:
            material = parse_material(query.material) if query.material else None
            self._keep_reaching(collection.first_plies(query.pattern, material))
        if query.pattern:
            family = [variant.family == query.pattern.variant.family for variant in VARIANTS.values()]
            self.chosen &= np.array(family)[self._facts["variant"]]
        self._visits = query.board and collection.visits(query.board)
        if self._visits:
            plies = np.full(len(collection), -1, np.int32)
            plies[self._visits.places] = self._visits.plies
            self._keep_reaching(plies)
        self.undated = self._keep_dates(query) if query.since or query.until else 0

    def _keep_reaching(self, plies: NDArray[Any]) -> None:
        self.chosen &= plies >= 0
        self.plies = plies if self.plies is None else self.plies

    def _keep_result(self, result: str) -> None:
        leads = self._facts["lead"]
        if result in _WHITES_LEADS:
            self.chosen &= leads == _WHITES_LEADS[result]
        elif result in _PLAYERS_LEADS and self.plays:
            lead = _PLAYERS_LEADS[result]
            self.chosen &= self.plays[0] & (leads == lead) | self.plays[1] & (leads == -lead)
        elif (written := first_movers_lead(result)) is not None:
            self.chosen &= leads == written * _FIRST_MOVERS[self._facts["variant"]]
        else:
            kinds = "1-0, 0-1, 1/2-1/2, 2-0, 1-1, 0-2, *, white, black or draw, or with a player win or loss"
            raise ValueError(f"{quoted(result)} is not a result: give {kinds}")

    def _keep_dates(self, query: Query) -> int:
        """Two dates are compared as far as both are known."""
        if query.since and query.until and parse_date(query.since) > _latest(parse_date(query.until)):
            raise ValueError(f"no day is both since {query.since} and until {query.until}")
        dates = self._facts["date"]
        undated = int((self.chosen & (dates == 0)).sum())
        self.chosen &= dates != 0
        if query.since:
            self.chosen &= _latest(dates) >= parse_date(query.since)
        if query.until:
            self.chosen &= dates <= _latest(parse_date(query.until))
        return undated

    def entries(self, limit: int) -> Iterator[Entry]:
        for place in np.flatnonzero(self.chosen)[:limit].tolist():
            entry = self.collection.entry(place + 1)
            if self.plies is not None:
                number, is_reply = divmod(int(self._facts["start"][place] + self.plies[place]), 2)
                entry = entry._replace(move=f"{number}{'...' * is_reply}")
            yield entry

    def sequels(self, board: Board, color: Color | None) -> tuple[NDArray[Any], NDArray[Any]]:
        """Each game's lead and `next_code` at the board, which is the query's if that has one."""
        visits = self._visits or self.collection.visits(board)
        kept = self.of(color)[visits.places]
        return self._facts["lead"][visits.places[kept]], visits.following[kept]

    def of(self, color: Color | None) -> NDArray[np.bool_]:
        """Those in which the player has that colour."""
        return self.chosen & self.plays[color] if self.plays and color is not None else self.chosen


def _latest(date: Any) -> Any:
    """The end of a year or a month that has no day."""
    return date + 99 * (date % 100 == 0) + 9900 * (date % 10_000 == 0)


class Selection:
    """The games of some collections that meet a query."""

    def __init__(self, collections: Sequence[Collection], query: Query) -> None:
        self._query, self._parts = query, [_Matches(collection, query) for collection in collections]

    def count_once(self) -> "Selection":
        """Leaves out each game that an earlier collection has too."""
        seen = np.zeros(0, np.uint64)
        for part in self._parts:
            digests = part.collection.facts["digest"][part.chosen]
            part.chosen[part.chosen] = ~np.isin(digests, seen)
            seen = np.concatenate([seen, digests])
        return self

    def texts(self) -> Iterator[str]:
        for part in self._parts:
            yield from (part.collection.text(place + 1) for place in np.flatnonzero(part.chosen).tolist())

    def findings(self, board: Board | None, limit: int) -> Findings:
        """With the moves that were played from the board."""
        entries = [entry for part in self._parts for entry in part.entries(limit)][:limit]
        games, undated = (
            sum(int(np.count_nonzero(part.chosen)) for part in self._parts),
            sum(part.undated for part in self._parts),
        )
        sides = tuple(self._side(board, color) for color in Color if self._query.player)
        moves = sides[board.turn].moves if sides and board else self._moves(board, None)
        return Findings(games, moves, entries, sides, undated)

    def _side(self, board: Board | None, color: Color) -> Side:
        leads = [part.collection.facts["lead"][part.of(color)] for part in self._parts]
        games, *results = _results(np.concatenate([*leads, np.zeros(0, np.int8)]))
        wins, draws, losses = results[:: 1 if color is Color.WHITE else -1]
        return Side(color, games, wins, draws, losses, self._moves(board, color))

    def _moves(self, board: Board | None, color: Color | None) -> list[MoveTally]:
        if board is None or not self._parts:
            return []
        leads, following = map(np.concatenate, zip(*(part.sequels(board, color) for part in self._parts), strict=True))
        moves = (
            MoveTally(move, *_results(leads[following == next_code(after(board, move))])) for move in board.legal_moves
        )
        return sorted((each for each in moves if each.games), key=lambda each: -each.games)


def search(
    collections: Sequence[Collection],
    board: Board | None = None,
    player: str | None = None,
    limit: int = 20,
    **filters: Any,
) -> Findings:
    """The games whose main line reaches the board, in any order of moves.

    The filters are `white`, `black`, `event`, `result`, `since`, `until`, `material` and `pattern`.
    """
    return Selection(collections, Query(board, player, **filters)).findings(board, limit)
