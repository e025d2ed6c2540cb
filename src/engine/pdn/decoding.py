"""Turns a text file's bytes into text, whichever program and code page saved it."""

import codecs
import io
import os
import re
from collections.abc import Iterator
from typing import IO

_CHUNK = 1 << 16
_ARCHIVES = (b"PK\x03\x04", b"\x1f\x8b", b"7z\xbc\xaf", b"Rar!\x1a", b"\xfd7zXZ", b"%PDF-")
_NOT_UTF8 = re.compile("[\udc80-\udcff]")
# In Windows-1251 whole words are made of high bytes. In Latin-1 a high byte stands among ASCII letters.
_CYRILLIC_SIGN = re.compile(rb"[\xc0-\xff](?=[\xc0-\xff])")
_LATIN_SIGN = re.compile(rb"[A-Za-z][\xc0-\xff]|[\xc0-\xd6\xd8-\xff][A-Za-z]")


def decode(data: bytes) -> str:
    """Text with plain line ends, from UTF-8, UTF-16, UTF-32, Latin-1 (as Windows-1252) or Windows-1251."""
    return "".join(text_chunks(io.BytesIO(data)))


def read_text_file(path: str | os.PathLike[str]) -> str:
    """A whole file, decoded like `decode`."""
    with open(path, "rb") as stream:
        return "".join(text_chunks(stream, os.fspath(path)))


def text_chunks(stream: IO[bytes] | IO[str], name: str = "the file") -> Iterator[str]:
    """The stream's text, a piece at a time."""
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    decoder: _Decoder | None = None
    while chunk := stream.read(_CHUNK):
        if isinstance(chunk, bytes):
            if decoder is None and chunk.startswith(_ARCHIVES):
                raise ValueError(f"{name} is not text: unpack or export it first")
            decoder = decoder or _Decoder(chunk)
            chunk = decoder.decode(chunk)
        yield newlines.decode(chunk)
    yield newlines.decode(decoder.decode(b"") if decoder else "", final=True)


def _unicode_form(start: bytes) -> str:
    if start.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    even, odd = start[0:400:2].count(0), start[1:400:2].count(0)
    if abs(even - odd) > len(start[:400]) // 8:
        return "utf-16-be" if even > odd else "utf-16-le"
    return "utf-8-sig"


class _Decoder:
    """Collections are joined from many files, so each line that is not UTF-8 falls back on a code page."""

    def __init__(self, start: bytes) -> None:
        form = _unicode_form(start)
        self._unicode = codecs.getincrementaldecoder(form)("surrogateescape" if form == "utf-8-sig" else "replace")
        self._unfinished_line = ""
        self._cyrillic_lead = 0

    def decode(self, chunk: bytes) -> str:
        """An empty chunk ends the text."""
        text = self._unfinished_line + self._unicode.decode(chunk, final=not chunk)
        end = (text.rfind("\n") + 1 if chunk else 0) or len(text)
        text, self._unfinished_line = text[:end], text[end:]
        if text.isascii() or not _NOT_UTF8.search(text):
            return text
        return "\n".join(self._from_code_page(line) if _NOT_UTF8.search(line) else line for line in text.split("\n"))

    def _from_code_page(self, line: str) -> str:
        data = line.encode("utf-8", "surrogateescape")
        lead = len(_CYRILLIC_SIGN.findall(data)) - len(_LATIN_SIGN.findall(data))
        self._cyrillic_lead += lead
        # A line with little evidence of its own follows the lines before it.
        cyrillic = (lead if abs(lead) > 1 else self._cyrillic_lead) > 0
        return data.decode("cp1251" if cyrillic else "cp1252", "replace")
