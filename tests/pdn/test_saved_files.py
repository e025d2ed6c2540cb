"""One file, saved in the ways that people and their editors save it."""

import gzip
import io
import re

import pytest

from engine import pdn

SAMPLE = """[Event "Club night"]
[White "{white}"]
[Black "{black}"]

1. 32-28 19-23 {{A quiet
line}} 2. 28x19 14x23 (2... 13x24 3. 37-32!) 3. 37-32 1-1

[Event "Second board"]
[FEN "W:Wc3:Bd4,f6,a7"]

1. c3xe5xg7 a7-b6 1-0
"""
LATIN = SAMPLE.format(white="José Müller", black="João Conceição")
CYRILLIC = SAMPLE.format(white="Чижов Д.", black="Ли Ян")


def games(data):
    found = list(pdn.read(io.BytesIO(data)))
    assert len(found) == 2 and not any(game.errors for game in found)
    return found


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "code page"])
@pytest.mark.parametrize(("text", "code_page"), [(LATIN, "latin-1"), (CYRILLIC, "cp1251")], ids=["latin", "cyrillic"])
def test_encodings(text, code_page, encoding):
    assert games(text.encode(code_page if encoding == "code page" else encoding)) == list(pdn.read_text(text))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    ("pattern", "replacement"),
    [
        ("\n", "\r\n"),
        ("\n", "\r"),
        ("\n", "\n\n"),
        ("\n", "  \n  "),
        (" ", "\t"),
        (" ", "\u00a0"),
        ("-", "\u2013"),
        ("-", " \u2014 "),
        ("x", "\u00d7"),
        ("x", "X"),
        ("x", ":"),
        (r"\.\.\.", "\u2026"),
        ('"(.*)"', "\u201c\\1\u201d"),
        (r"\Z", "\x1a"),
        *((r"(?=\[Event)", title + "\n") for title in ("My games (2024)", "2024 finals", "1. Round one", "=====")),
        *((r"(?=\[Event)", title + "\n\n") for title in ("12-25-24 Christmas cup", "Games 1-10", "(draft copy)")),
    ],
)
def test_typing(pattern, replacement, encoding):
    assert games(re.sub(pattern, replacement, LATIN).encode(encoding)) == games(LATIN.encode())


@pytest.mark.parametrize(
    ("code_page", "names"),
    [
        ("cp1254", ["Şahin", "Ali Öztürk", "Doğan", "Murat Kaya"]),
        ("cp1252", ["Tsjêbbe", "Jelle Wiersma", "Sjoerd Couperus", "Marten Walinga"]),
        ("cp1252", ["François", "Hélène", "Arnaud", "Rémi"]),
        *((code_page, ["Чижов", "Шварцман", "Иванов", "Ли"]) for code_page in ("cp866", "koi8-r", "cp1251")),
    ],
)
@pytest.mark.parametrize("plain_games", [0, 20_000])
def test_a_few_names_show_the_code_page(code_page, names, plain_games):
    pairs = zip(names, names[1:] + names[:1], strict=True)
    text = "1. 32-28 19-23 *\n" * plain_games
    text += "".join(
        f'[White "{white}"]\n[Black "{black}"]\n1. 32-28 19-23 2. 28x19 14x23 *\n\n' for white, black in pairs
    )
    assert pdn.decode(text.encode(code_page)) == text


def test_the_whole_file_decides_its_encoding():
    text = "{A \u2014 B}\n" + '[White "Ann"] [Black "Ben"] 1. 32-28 *\n' * 20_000 + CYRILLIC * 20
    assert pdn.decode(text.encode("cp1251")) == text


@pytest.mark.parametrize(("encoding", "tail"), [(None, b"\xd0"), ("utf-8", b"\xd0"), ("utf-8", b"\x92} *")])
def test_a_damaged_character_costs_only_a_warning(encoding, tail):
    *good, last = pdn.read(io.BytesIO(CYRILLIC.encode() * 3 + b"1. 32-28 {" + tail), encoding=encoding)
    assert good == list(pdn.read_text(CYRILLIC * 3)) and "damaged" in last.warnings[0].message


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1251"])
def test_characters_and_line_ends_that_straddle_chunks(encoding):
    text = "Жуков\n" * 40_000
    assert pdn.decode(text.replace("\n", "\r\n").encode(encoding)) == text


def test_an_archive_is_refused():
    with pytest.raises(ValueError, match="not text"):
        list(pdn.read(io.BytesIO(gzip.compress(LATIN.encode(), mtime=0))))
