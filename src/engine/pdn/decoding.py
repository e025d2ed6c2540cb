"""Turns a text file's bytes into text, whichever program and code page saved it."""

import codecs
import io
import json
import os
import re
from collections.abc import Iterator
from itertools import chain
from typing import IO

from engine.errors import quoted

_CHUNK = 1 << 16
_NOT_TEXT = (
    b"PK\x03\x04",
    b"\x1f\x8b",
    b"7z\xbc\xaf",
    b"Rar!\x1a",
    b"\xfd7zXZ",
    b"%PDF-",
    b"\x89PNG",
    b"\xff\xd8\xff",
    b"GIF8",
)
# Where draughts is played. A few names are too little text to choose among all that chardet knows.
_CANDIDATES = ("utf-8", "utf-8-sig", "cp1250", "cp1251", "cp1252", "cp1254")
_GAME_START = re.compile(rb'(?<=[^\]\s])\s+(?=(?:\xef\xbb\xbf)?\[[^"\]\n]{1,80}")')
_CUT = re.compile(rb"(?s).*\n\r?\n|.*[\r\n]|.*[\x00-\x7f]|.*(?=[\xc0-\xff])")  # the last place that splits the least


def decode(data: bytes, encoding: str | None = None) -> str:
    """Text with plain line ends. Without an `encoding`, each game's is detected."""
    return "".join(text_chunks(io.BytesIO(data), encoding=encoding))


def read_text_file(path: str | os.PathLike[str], encoding: str | None = None) -> str:
    """A whole file, decoded like `decode`."""
    with open(path, "rb") as stream:
        return "".join(text_chunks(stream, os.fspath(path), encoding))


def check_encoding(name: str) -> str:
    try:
        io.TextIOWrapper(io.BytesIO(), name)
    except (LookupError, ValueError):
        raise ValueError(f"unknown encoding {quoted(name)}: try utf-8, cp1250, cp1251, cp1252 or cp1254") from None
    return name


def text_chunks(stream: IO[bytes] | IO[str], name: str = "the file", encoding: str | None = None) -> Iterator[str]:
    """The stream's text, a piece at a time."""
    first, newlines = stream.read(_CHUNK), io.IncrementalNewlineDecoder(None, translate=True)
    chunks = chain([first], iter(lambda: stream.read(_CHUNK), first[:0]))
    try:
        for text in chunks if isinstance(first, str) else _decoded(first, chunks, name, encoding):  # type: ignore[arg-type]
            yield newlines.decode(text)
    except UnicodeError as error:
        raise ValueError(f"{name} is not in the encoding {encoding}: {error}") from None
    yield newlines.decode("", final=True)


def _decoded(first: bytes, chunks: Iterator[bytes], name: str, encoding: str | None) -> Iterator[str]:
    if first.startswith(_NOT_TEXT):
        raise ValueError(f"{name} is not text: unpack or export it first")
    if encoding:
        return codecs.iterdecode(chunks, check_encoding(encoding))
    form = json.detect_encoding(first)  # UTF-16 and UTF-32 hold for a whole file, and hide where its games begin.
    if not form.startswith("utf-8"):
        return codecs.iterdecode(chunks, form, "replace")
    return map(_decode_games, _whole_lines(chunks))


def _whole_lines(chunks: Iterator[bytes]) -> Iterator[bytes]:
    rest = b""
    for chunk in chunks:
        cut = _CUT.match(chunk) if len(chunk) == _CHUNK else None
        end = cut.end() if cut else len(chunk)
        yield rest + chunk[:end]
        rest = chunk[end:]
    yield rest


def _decode_games(data: bytes) -> str:
    """Collections are joined from many files, so each game may have a code page of its own."""
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        starts = [0, *(match.end() for match in _GAME_START.finditer(data))]
        return "".join(_decode_game(data[start:end]) for start, end in zip(starts, [*starts[1:], None], strict=True))


def _decode_game(data: bytes) -> str:
    import chardet

    telling = b" ".join(line for line in data.splitlines() if not line.isascii())  # Moves are in no language.
    return data.decode(chardet.detect(telling, include_encodings=_CANDIDATES)["encoding"] or "utf-8", "replace")
