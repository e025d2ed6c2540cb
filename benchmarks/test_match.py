"""The match runner's memory."""

import psutil

from engine import Limits
from engine.match import Match, MatchSettings


def test_memory_is_flat_over_20000_games(tmp_path):
    match = Match(MatchSettings(["option.Hash=1"] * 2, games=20_000, limits=Limits(depth=1)))
    process, megabytes = psutil.Process(), {}

    def measure(record):
        if record.number % 2000 == 0:
            megabytes[record.number] = process.memory_info().rss / 2**20

    match.play(tmp_path / "games.pdn", on_game=measure)
    print("\n" + ", ".join(f"{size:.1f} MB after {games}" for games, size in megabytes.items()))
    assert max(megabytes.values()) - megabytes[2000] < 2  # Python takes memory a megabyte at a time.
