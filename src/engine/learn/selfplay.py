"""Plays games against itself and stores their quiet positions."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from engine._alphabeta.table import TranspositionTable
from engine._alphabeta.worker import Control, Worker
from engine._support.checks import check_range
from engine._support.locks import exclusively
from engine.batch.records import DTYPE, Manifest, chunk_path, played_games, write_chunk
from engine.board import Board
from engine.jobs import run_jobs
from engine.learn._selfplay import MAX_RECORDS_PER_GAME, play
from engine.search.weights import Weights
from engine.variants import Variant

MAX_GAMES = 10**9 - 1
MAX_NODES = 10**6
_NODES_PER_CHUNK = 400_000  # games times the node budget: several seconds of play
_MAX_CHUNK_GAMES = 1000


@dataclass(frozen=True)
class Player:
    """Plays numbered games. Each depends only on these fields and its number."""

    variant: Variant
    weights: Weights
    seed: int
    nodes: int
    endings: int = 0  # the percentage of games that start from a random ending

    def __call__(self, games: range) -> tuple[range, NDArray[np.void]]:
        worker, table, evaluator = Worker(), TranspositionTable(1), self.weights.evaluator()
        worker.prepare(Board(self.variant), table, evaluator, None, Control(), None, 0, True)
        records = np.empty(len(games) * MAX_RECORDS_PER_GAME, DTYPE)
        total = play(worker, self.seed, games.start, len(games), self.nodes, self.endings, records)
        return games, records[:total].copy()


def _missing(played: list[range], games: int, chunk_size: int) -> Iterator[range]:
    start = 0
    for chunk in [*played, range(games, games)]:
        stop = min(chunk.start, games)
        yield from (range(first, min(first + chunk_size, stop)) for first in range(start, stop, chunk_size))
        start = max(start, chunk.stop)


def self_play(
    player: Player, folder: Path, games: int, *, workers: int = 1, cluster: str | None = None
) -> Iterator[tuple[int, int]]:
    """Brings the folder up to `games` games, yielding the games and positions of each chunk as it is stored."""
    check_range("games", games, 1, MAX_GAMES)
    check_range("nodes", player.nodes, 1, MAX_NODES)
    check_range("seed", player.seed, 0, 2**64 - 1)
    check_range("the percentage of endings", player.endings, 0, 100)
    checksum = zlib.crc32(player.weights.payload)
    Manifest(player.variant.name, player.seed, player.nodes, checksum, player.endings).claim(folder)
    chunk_size = max(1, min(_NODES_PER_CHUNK // player.nodes, _MAX_CHUNK_GAMES, -(-games // workers)))
    with (
        exclusively(folder / "selfplay.lock", f"another self-play is writing to {folder}"),
        run_jobs(player, _missing(played_games(folder), games, chunk_size), workers=workers, cluster=cluster) as done,
    ):
        for numbers, records in done:
            write_chunk(chunk_path(folder, numbers), records)
            yield len(numbers), len(records)
