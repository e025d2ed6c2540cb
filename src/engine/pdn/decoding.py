"""Turns a text file's bytes into text."""

import codecs
import io
import os
import re
from collections.abc import Iterator
from typing import IO

from engine.errors import quoted

_CHUNK = 1 << 18
# Where draughts is played. A few names are too little text to choose among all that chardet knows.
_ENCODINGS = "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1250 cp1251 cp1252 cp1254 cp1257 cp866 koi8-r"
# Moves and the marks around them are in no language, and would drown the names.
_MOVES = re.compile(rb"(?:[\x1a-\x40\[\]{}\s]|\b[a-jx]\d|\0{4,}|(?<![\x80-\xff])[\xa0\xd7](?=[ -~]))+")


def decode(data: bytes, encoding: str | None = None) -> str:
    """Text with plain line ends. Without an `encoding`, it is detected."""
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
    """The stream's text, a piece at a time. The first piece that is not plain ASCII decides the encoding."""
    newlines, decoder = io.IncrementalNewlineDecoder(None, translate=True), None
    try:
        while chunk := stream.read(_CHUNK) + stream.readline(_CHUNK):  # type: ignore[operator]
            if isinstance(chunk, bytes):
                if not decoder and (encoding or not chunk.isascii() or b"\0" in chunk):
                    encoding = check_encoding(encoding or _detect(chunk, name))
                    decoder = codecs.getincrementaldecoder(encoding)()
                chunk = decoder.decode(chunk) if decoder else chunk.decode("ascii")
            yield newlines.decode(chunk)
        yield newlines.decode(decoder.decode(b"", True) if decoder else "", final=True)
    except UnicodeError as error:
        raise ValueError(
            f"{name} is not in the encoding {encoding}, so name its own with --encoding: {error}"
        ) from None


def _detect(data: bytes, name: str) -> str:
    import chardet

    words, candidates = _MOVES.sub(b" ", data), _ENCODINGS.split()
    encoding = chardet.detect(words, max_bytes=len(data), prefer_superset=True, include_encodings=candidates)[
        "encoding"
    ]
    if encoding is None:
        raise ValueError(f"{name} is not text: unpack or export it first")
    return encoding
