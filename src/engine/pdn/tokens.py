"""The words of PDN, as liberally as people spell them. Any text at all splits into these tokens, in linear time."""

import re

from engine.fen import FEN_TEXT

# Evaluation signs, and their numeric annotation glyphs.
SIGNS = {
    sign.replace("-", dash): number
    for number, signs in {
        7: "\u25a1",
        10: "=",
        13: "\u221e ~ ~~",
        14: "+= +/= \u2a72",
        15: "=+ =/+ \u2a71",
        16: "+/- \u00b1",
        17: "-/+ \u2213",
        18: "+-",
        19: "-+",
        20: "+-- ++--",
        21: "--+ --++",
        22: "\u2a00",
        36: "\u2191",
        40: "\u2192",
        44: "=/\u221e =\u221e",
        132: "\u21c6",
    }.items()
    for sign in signs.split()
    for dash in "-\u2013\u2212"
}
# Dots and commas only punctuate. Byte-order marks and end-of-file characters stay behind in joined files.
_BLANKS = r"\s.,;\u2026\ufeff\u200b\x00\x1a"
_DASHES = r"\-\u2010-\u2015\u2212"
_DASH = rf"[ \t]?[{_DASHES}][ \t]?"
_FILE = r"[a-jA-J\u0430\u0441\u0435\u0410\u0421\u0415]"  # with the Cyrillic letters that look like a, c and e
_SEPARATOR = rf"[^\S\n]{{0,3}}[{_DASHES}xX:\u00d7\u0445\u0425]\s{{0,3}}"
_SQUARE = rf"(?:[0-9]{{1,3}}|{_FILE}[0-9]{{1,2}})"
_LETTER = r"[^\W\d_]"
_ORIGIN = rf"(?:{_SQUARE}|{_FILE}(?=[{_DASHES}xX:\u00d7]?{_FILE}[1-8]))"  # Russian players write cd4 for c3-d4.
_MOVE = rf"{_ORIGIN}(?:{_SEPARATOR}{_SQUARE}|{_FILE}[1-8]){{1,50}}(?:(?!\w)|(?={_LETTER}{{3}}))"
_HALF = r"(?:1/2|\u00bd|0\.5)"
_RESULT = rf"(?:[012]{_DASH}0|[01]{_DASH}1|0{_DASH}2|{_HALF}{_DASH}{_HALF})(?![\w:\u00d7])"
_QUOTES = r"\"\u201c\u201d\u201e"
_FURTHER_WORDS = r"(?: [\w.'\u2019()/-]{1,40}){1,8}"
_TAG_NAME = rf"\[[^\S\n]*[^\W\d][\w.-]{{0,80}}(?:{_FURTHER_WORDS})?"
_TAG_AHEAD = rf"(?=\s{{0,80}}{_TAG_NAME}[^\S\n]*[{_QUOTES}])"
_SPACE = rf"[{_BLANKS}]*(?:\\[rn](?:[{_BLANKS}]|\\[rn])*|)"  # Some exports write their line ends out.
_TAG_LINE = rf"\n[ \t]{{0,80}}{_TAG_NAME}[^\S\n]+[{_QUOTES}]"
_TAG_VALUES = (
    r'"(?P<escaped>[^"\\\n]*(?:\\.[^"\\\n]*)*)"',
    rf"[{_QUOTES}](?P<quoted>[^\n\]]*)[{_QUOTES}]",
    r'"(?P<loose>(?:(?!"\s*\]|\]\s*\[\w+ ")[^\n]){0,1000})"',  # with bare quotes and brackets inside
    rf"(?<=\s)(?P<bare>[^\s\[\]{_QUOTES}][^\n\[\]{_QUOTES}]{{0,200}})",
)
_KINDS = {
    # The commonest spellings come first, for speed.
    "move": r"(?:[0-9][0-9]|[3-9])[-x][0-9][0-9]?(?=\s[0-9])|[a-h][1-8](?:[-x:][a-h][1-8]){1,9}(?=\s[0-9a-h])"
    rf"|(?!\[|{_RESULT}){_MOVE}",
    "result": _RESULT,
    "position": FEN_TEXT,
    "tag": rf"\[\s*(?P<name>[^\W\d][\w.-]{{0,80}}(?:{_FURTHER_WORDS}(?= *[{_QUOTES}]))?)\s*"
    rf"(?:{'|'.join(_TAG_VALUES)})\s*\]",
    "stray": rf"(?:[\[\](}}]{{1,9}}|\{{(?![^{{}}]{{0,9999}}\}})){_TAG_AHEAD}|(?<=\])\]",
    "broken_tag": rf"{_TAG_NAME}[^\S\n]*[{_QUOTES}][^\n]*",
    # A comment that was never closed ends where the next game's tags begin.
    "comment": rf"\{{[^{{}}]*\}}|\{{(?:[^}}\n]+|(?!{_TAG_LINE})\n)*\}}?|\[%[^\[\]{{}}\n]*\]",
    "mark": r"[!?]+|\([!?]+\)",
    "open": r"\(",
    "close": r"\)",
    "star": r"\*",
    "glyph": r"\$[0-9]{1,3}(?![0-9])|" + "|".join(map(re.escape, sorted([*SIGNS, "+"], key=len, reverse=True))),
    "dashes": rf"[{_DASHES}]+(?![^{_BLANKS}\\*])",
    "setup": r'/\s*(?i:FEN)\s*"(?P<fen>[^"/\n]*)"\s*/',
    "remark": r"%[^\n]*",
    "end": r"\Z",
    "words": rf"{_LETTER}{{2,}}(?![\w:{_DASHES}])(?:[ ,.']+{_LETTER}+(?![\w:{_DASHES}])){{0,100}}",
    "junk": rf"[^{_BLANKS}{{}}()\[\\]+|.",
}
# A token takes in the blanks and the move number before it, so that a plain move costs one match.
TOKEN = re.compile(
    rf"{_SPACE}(?:(?![0-9][0-9]?[-x]|0\.5)(?P<number>[0-9]{{1,6}})"
    rf"(?: ?[.\u2026]|(?=[ \t]+{_MOVE})){_SPACE}){{0,3}}"
    f"(?:{'|'.join(f'(?P<{kind}>{pattern})' for kind, pattern in _KINDS.items())})"
)
NUMBERED_MOVE = re.compile(rf"(?<![0-9])[0-9]{{1,6}}\.[ \t.]{{0,8}}{_MOVE}")
WORDS_ABOVE_TAGS = re.compile(rf"(?=[^\n{{%\[]*?{_LETTER}{{3}})[^\n{{]*\n(?=\s*{_TAG_NAME})")
NEXT_GAME = re.compile(rf"[^\]\s]\s+(?={_TAG_NAME}[^\S\n]+[{_QUOTES}])")

Token = re.Match[str]
