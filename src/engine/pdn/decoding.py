"""Turns a text file's bytes into text."""

import codecs
import io
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import IO, cast

from engine.errors import quoted

UNREADABLE = "\ufffd"
_CHUNK, _SAMPLE = 1 << 18, 1 << 20
# Where draughts is played. A few names are too little text to choose among all that chardet knows.
_ENCODINGS = [
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp1254", "cp1257", "cp866", "iso8859-9", "koi8-r"),
]
# Moves and the marks around them are in no language, and would drown the names.
_MOVES = re.compile(rb"(?:[\x1a-\x40\[\]{}\s]|\b[a-jx]\d|\0{4,}|(?<![\x80-\xff])[\xa0\xd7](?=[ -~]))+")
_LONG_PLAIN_RUN = re.compile(rb"([ -~]{200})[ -~]+")  # as would the tags of many games without an accent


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
    """The stream's text, a piece at a time. A damaged byte becomes UNREADABLE, but a wrong encoding is refused."""
    newlines, decoder = io.IncrementalNewlineDecoder(None, translate=True), None
    with ExitStack() as stack:
        while chunk := stream.read(_CHUNK):
            if isinstance(chunk, bytes):
                if not decoder and (encoding or not _is_plain(chunk)):
                    if not encoding:
                        stream = stack.enter_context(rereadable(cast(IO[bytes], stream)))
                        encoding = _detect(chunk, stream, name)
                    decoder = codecs.getincrementaldecoder(check_encoding(encoding))("replace")
                chunk = _decoded(chunk, decoder, name, encoding) if decoder else chunk.decode("ascii")
            yield newlines.decode(chunk)
        yield newlines.decode(decoder.decode(b"", True) if decoder else "", final=True)


@contextmanager
def rereadable(stream: IO[bytes]) -> Iterator[IO[bytes]]:
    """The stream itself, or a copy of what is left of a pipe."""
    if stream.seekable():
        yield stream
        return
    with tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(stream, copy)
        copy.seek(0)
        yield copy


def _is_plain(chunk: bytes) -> bool:
    return chunk.isascii() and b"\0" not in chunk


def _decoded(chunk: bytes, decoder: codecs.IncrementalDecoder, name: str, encoding: str | None) -> str:
    with suppress(UnicodeError):  # UTF-16 raises it whatever is asked.
        text = decoder.decode(chunk)
        if text.count(UNREADABLE) <= max(1, (len(text) - len(text.encode("ascii", "ignore"))) // 2):
            return text
    raise ValueError(f"{name} is not in the encoding {encoding}: name its own with --encoding")


def _words(chunk: bytes) -> bytes:
    return _LONG_PLAIN_RUN.sub(rb"\1", _MOVES.sub(b" ", chunk))


def _detect(first: bytes, rest: IO[bytes], name: str) -> str:
    """From the words of the whole file, or of as much as chardet can use. `rest` is left where it was."""
    import chardet

    place, words = rest.tell(), _words(first)
    while len(words) < _SAMPLE and (chunk := rest.read(_CHUNK)):
        words += b"" if _is_plain(chunk) else _words(chunk)
    rest.seek(place)
    found = chardet.detect(words, max_bytes=len(words) + 1, prefer_superset=True, include_encodings=_ENCODINGS)
    if found["encoding"] is None:
        raise ValueError(f"{name} is not text: unpack or export it first")
    return found["encoding"]
