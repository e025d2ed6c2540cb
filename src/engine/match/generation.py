"""Makes sets of openings: random moves from the start, filtered by the search."""

import random
from collections.abc import Callable, Iterator
from itertools import islice

from engine.board import Board
from engine.match.openings import Opening
from engine.search import Engine
from engine.variants import Variant

_CANDIDATES_PER_OPENING = 2
_SCREEN_SHARE = 32  # Most random lines just drop a piece, which a far smaller search sees.
_MAX_FAILURES = 20_000  # in a row, before the supply of positions counts as spent


def generate_openings(
    variant: Variant,
    count: int,
    *,
    plies: int,
    nodes: int,
    max_score: int,
    seed: int,
    on_progress: Callable[[float], object] = lambda share: None,
) -> list[Opening]:
    """Distinct quiet positions after `plies` or one more random plies, whose scores lie within `max_score`.

    Twice as many are found, and the less level half is kept, because strong engines draw from level positions.
    """
    wanted, scored = _CANDIDATES_PER_OPENING * count, []
    with Engine(variant, hash_mb=1, book=False) as engine:
        for candidate in islice(_playable(engine, random.Random(seed), plies, nodes, max_score), wanted):
            scored.append(candidate)
            on_progress(len(scored) / wanted)
    if len(scored) < count:
        raise ValueError(f"only {len(scored)} playable positions were found: raise --plies or --max-score")
    scored.sort(key=lambda candidate: candidate[0], reverse=True)
    return sorted((opening for _, opening in scored[:count]), key=lambda opening: opening.moves)


def _playable(
    engine: Engine, rng: random.Random, plies: int, nodes: int, max_score: int
) -> Iterator[tuple[int, Opening]]:
    seen: set[int] = set()
    failures = 0
    while failures < _MAX_FAILURES:
        failures += 1
        board = _random_line(engine.variant, rng, plies + rng.randrange(2))
        if board.key in seen or board.is_game_over() or board.legal_moves[0].is_capture:
            continue
        seen.add(board.key)
        if abs(engine.search(board, nodes=1 + nodes // _SCREEN_SHARE).score.value) > max_score:
            continue
        imbalance = abs(engine.search(board, nodes=nodes).score.value)
        if imbalance <= max_score:
            failures = 0
            yield imbalance, Opening(None, tuple(map(str, board.move_stack)))


def _random_line(variant: Variant, rng: random.Random, plies: int) -> Board:
    board = Board(variant)
    while board.ply < plies and (moves := board.legal_moves):
        board.push(rng.choice(moves))
    return board
