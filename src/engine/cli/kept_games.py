"""The games of `play` that an interruption would have lost. They are plain PDN in the data folder."""

from pathlib import Path

from engine import pdn
from engine.paths import data_home, naming, replacing

YOU = "You"


def kept_path() -> Path:
    return data_home() / "interrupted.pdn"


def _read() -> list[pdn.Game]:
    return list(pdn.read(kept_path())) if kept_path().is_file() else []


def keep(games: list[pdn.Game]) -> None:
    kept_path().parent.mkdir(parents=True, exist_ok=True)
    with naming(kept_path()), kept_path().open("ab") as file:
        file.write("".join(map(pdn.write_game, games)).encode("utf-8"))


def unfinished() -> list[pdn.Game]:
    """The latest first."""
    return [game for game in reversed(_read()) if game.nodes and not game.errors and game.tags.get("Result") == "*"]


def forget(game: pdn.Game) -> None:
    others = [each for each in _read() if each != game]
    with replacing(kept_path()) as file:
        file.write("".join(map(pdn.write_game, others)).encode("utf-8"))
