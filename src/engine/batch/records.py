"""A folder of self-play: `selfplay.json`, and `.npy` chunks that `numpy.load(..., mmap_mode="r")` maps."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine._support.paths import replacing
from engine.variants import Variant, get_variant

FORMAT_VERSION = 1
DTYPE = np.dtype(
    [
        ("own", "<u8"),
        ("foe", "<u8"),
        ("kings", "<u8"),
        ("score", "<i2"),
        ("ply", "<u2"),
        ("side", "u1"),
        ("result", "i1"),
        ("sequel", "u1"),
        ("reserved", "u1"),
    ]
)
_MANIFEST = "selfplay.json"
_FORMAT = "crownhead-selfplay"
_MAX_MANIFEST_BYTES = 1 << 16


class Manifest(NamedTuple):
    """Everything that decides a game, apart from its number."""

    variant: str
    seed: int
    nodes: int
    weights_checksum: int
    endings: int = 0

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        path = folder / _MANIFEST
        if not path.is_file():
            raise ValueError(f"{folder} is not a self-play folder: it has no {_MANIFEST}")
        try:
            with path.open("rb") as file:
                fields = json.loads(file.read(_MAX_MANIFEST_BYTES))
            version = fields["version"] if fields["format"] == _FORMAT else None
            if version == FORMAT_VERSION:
                return cls(**{name: fields[name] for name in cls._fields if name in fields})
        except (ValueError, KeyError, TypeError, RecursionError):
            raise ValueError(f"{path} is damaged") from None
        raise ValueError(f"{path} has self-play format {version}, and this release reads {FORMAT_VERSION}")

    def claim(self, folder: Path) -> None:
        """Makes the folder this run's, unless it holds something else."""
        folder.mkdir(parents=True, exist_ok=True)
        if all(path.suffix == ".partial" for path in folder.iterdir()):
            with replacing(folder / _MANIFEST) as file:
                file.write(json.dumps({"format": _FORMAT, "version": FORMAT_VERSION, **self._asdict()}).encode())
        for name, ours, theirs in zip(self._fields, self, self.read(folder), strict=True):
            if ours != theirs:
                setting = name.replace("_", " ")
                raise ValueError(f"{folder} was played with {setting} {theirs}, not {ours}: use another folder")


def chunk_path(folder: Path, games: range) -> Path:
    return folder / f"{games.start:09}-{games.stop:09}.npy"


def played_games(folder: Path) -> list[range]:
    """The game numbers of each chunk, in order."""
    names = (re.fullmatch(r"([0-9]{9})-([0-9]{9})\.npy", path.name) for path in sorted(folder.iterdir()))
    return [range(int(name[1]), int(name[2])) for name in names if name]


def write_chunk(path: Path, records: NDArray[np.void]) -> None:
    with replacing(path) as file:
        np.save(file, records)


def map_chunk(path: Path) -> NDArray[np.void]:
    try:
        records = np.lib.format.open_memmap(path, mode="r")
    except (FileNotFoundError, PermissionError):
        raise
    except Exception:  # NumPy's header parser lets several kinds through, and Windows cannot map a short file.
        raise ValueError(f"{path} is damaged: delete it, and run selfplay again to replace it") from None
    if records.dtype != DTYPE or records.ndim != 1:
        raise ValueError(f"{path} does not hold self-play records")
    return records


def load_records(folders: Iterable[Path], variant: Variant | None = None) -> tuple[Variant, NDArray[np.void]]:
    """Every record in the folders, in memory. Without `variant`, the first folder decides it."""
    paths: list[Path] = []
    # A folder read twice would put its held-out games among those that are trained on.
    for folder in {folder.resolve(): folder for folder in folders}.values():
        played = get_variant(Manifest.read(folder).variant)
        variant = variant or played
        if played.family != variant.family:
            raise ValueError(f"{folder} holds games of {played}, not of {variant}")
        paths += [chunk_path(folder, games) for games in played_games(folder)]
    if variant is None or not paths:
        raise ValueError("there are no self-play records to read")
    # One chunk is mapped at a time, since each map holds a file open.
    ends = np.cumsum([len(map_chunk(path)) for path in paths])
    records = np.empty(ends[-1], DTYPE)
    for path, part in zip(paths, np.split(records, ends[:-1]), strict=True):
        part.view(np.uint8)[:] = map_chunk(path).view(np.uint8)
    return variant, records
