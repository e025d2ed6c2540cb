"""Reads a list of openings: a FEN or some moves on each line, bare or among the cells of a spreadsheet's row."""

import re
from collections.abc import Iterator

from engine.errors import quoted
from engine.fen import FEN_TEXT
from engine.notation import plain_text

Entry = tuple[str | None, tuple[str, ...], str]  # a FEN, moves and a name

_FEN = re.compile(rf"(?<![\w:]){FEN_TEXT}(?![\w:]|, ?\d)")
_FEN_SIGN = re.compile(r'[\s",;]*[wb?]\s*:', re.IGNORECASE)
_CELL_BREAK = re.compile(r'"([^"]*)"|[,;\t|]')
_MOVE_SIGN = re.compile(r"(?:\d+\.+\s*)?(?:[a-j]?\d+\s*[-x:]|[a-h]\d?[-x:]?[a-h]\d)")
_NO_MOVE = re.compile(r"\b\d+\.+|[,;]|\\[rn]")
_DATE = re.compile(r"\d+[-. ]+[a-z]{3}|[a-z]{3}[-. ]+\d+")
_MONTH = re.compile("jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec")
_PADDING = ',;" \t\ufeff\x1a'  # Spreadsheets quote their cells, and save the empty ones too.


def read_list(text: str, path: str) -> Iterator[tuple[str, Entry]]:
    """Each entry after its place. Lines before the first that hold neither FEN nor move are a title or a header."""
    has_begun = False
    for number, line in enumerate(text.split("\n"), 1):
        row, remark = (line, "") if re.match(r'[^#]*"[^"#]*#[^"]*"', line) else line.partition("#")[::2]
        try:
            fen, moves, words = _read_row(row.strip(_PADDING) and row)
            if has_begun and words and not (fen or moves):
                raise ValueError(f"{quoted(row.strip())} is not a move or a FEN")
        except ValueError as error:
            raise ValueError(f"{path}, line {number}: {error}") from None
        if fen or moves:
            has_begun = True
            yield f"line {number}", (fen, moves, " ".join([*words, remark.strip()]).strip())


def _read_row(row: str) -> tuple[str | None, tuple[str, ...], list[str]]:
    found = _FEN.search(row)
    if not found and _FEN_SIGN.match(row):  # However it is spelled, the FEN's own reader knows best.
        return row.strip(_PADDING), (), []
    fen, rest = (found[0].strip('"'), f"{row[: found.start()]},{row[found.end() :]}") if found else (None, row)
    moves, words = list[str](), []
    for cell in filter(None, (part and part.strip(_PADDING) for part in _CELL_BREAK.split(rest))):
        plain = plain_text(cell)
        if _DATE.fullmatch(plain) and _MONTH.search(plain):
            raise ValueError(f"a spreadsheet has made the date {quoted(cell)} of a move: format its cells as text")
        if _MOVE_SIGN.match(plain):
            moves += _NO_MOVE.sub(" ", cell).split()
        elif _NO_MOVE.sub("", cell).strip():
            words.append(cell)
    return fen, tuple(moves), words
