import re
from functools import partial

import pytest
from protocols.harness import Session, run_script, starting
from support import random_game

from engine import Board, Clock, Engine, Limits, Score
from engine.protocols.hub.format import DIALECTS, format_score, parse_line, parse_score
from engine.protocols.hub.server import HubServer

START = "W" + "b" * 20 + "e" * 10 + "w" * 20
SMALL_TABLE = "set-param name=tt-size value=16"
EXAMPLES = [
    ("english", "B:W32:B1,K5", "WbeeeeeeeeeeeeeeeeeeeeeeeeeeWeeew", "1-6", "1-6"),
    ("english", "W:W14,15,23,K32:B9,10,K1", "BBeeeeeeeebeeeeeeebbeeewweeeeeeeW", "14x5", "14x5x9"),
    ("american", "B:W21-32:B1-12", "Bbbbbbbbbbbbbeeeeeeeewwwwwwwwwwww", "11-15", "11-15"),
    ("russian", "W:Wa1,Kg1:Bb2,d4,Kh8", "WeeeBeeeeeeeeeeeeebeeeeeebeeeweeW", "a1xe5", "1x19x5x14"),
    ("turkish", "W:Wa2,Kh1:Ba3,b4,g7", f"W{'e' * 14}b{'e' * 18}beeeeeebeeeeeeew{'e' * 14}W", "a2xc4", "9x27x17x26"),
    ("normal", "W:W28:B23", f"W{'e' * 22}beeeew{'e' * 22}", "28x19", "28x19x23"),
]


def hub(*lines):
    session = Session(HubServer)
    try:
        session.send(SMALL_TABLE)
        answers = []
        for line in lines:
            session.send(line)
            answers += session.until("done") if line[:2] == "go" else []
        session.send("ping")
        return answers + session.until("pong")[:-1]
    finally:
        session.close()


def move_of(lines):
    return parse_line(lines[-1])[1]["move"]


@pytest.mark.parametrize(("name", "fen", "position", "move", "text"), EXAMPLES)
def test_encodings_as_clients_send_them(name, fen, position, move, text):
    dialect = DIALECTS[name]
    board = Board(dialect.variant, fen)
    assert (dialect.format_position(board), dialect.parse_position(position)) == (position, board)
    assert dialect.format_move(board.parse_move(move)) == text
    assert dialect.parse_move(board, text) == board.parse_move(move)
    answer = hub(f"set-param name=variant value={name}", f"pos pos={position}", "level depth=2", "go think")
    assert move_of(answer) in map(dialect.format_move, board.legal_moves)


@pytest.mark.parametrize("dialect", DIALECTS.values(), ids=DIALECTS)
def test_positions_and_moves_come_back_as_they_went(dialect):
    board = random_game(dialect.variant, seed=1)
    while board.ply:
        board.pop()
        read = dialect.parse_position(dialect.format_position(board))
        assert (read.variant, read.turn, read.bitboards) == (board.variant, board.turn, board.bitboards)
        assert [dialect.parse_move(board, dialect.format_move(move)) for move in board.legal_moves] == board.legal_moves


@pytest.mark.parametrize("text", ["33x11x28x17", "33x11x17x28", "33x11", "33x22x11"])
def test_victims_come_in_any_order_or_not_at_all(text):
    assert str(DIALECTS["normal"].parse_move(Board("international", "W:W33:B17,28"), text)) == "33x22x11"


def test_lines():
    line = 'pos  a=1 b = "two words" flag c="" d=\te="x=y"'
    assert parse_line(line) == ("pos", {"a": "1", "b": "two words", "flag": "", "c": "", "d": "", "e": "x=y"})


@pytest.mark.parametrize(
    ("score", "text"), [(Score(-25), "-0.25"), (Score.from_win_in(3), "99.97"), (Score.from_win_in(-4), "-99.96")]
)
def test_scores(score, text):
    assert (format_score(score), parse_score(100 * float(text))) == (text, score)


def test_takes_back_every_parameter_that_it_declares():
    lines = run_script(HubServer, "hub")
    assert lines[0].startswith("id name=Crownhead ") and lines[-1] == "wait"
    declared = {each["name"]: each["value"] for _, each in map(parse_line, starting("param", lines))}
    assert declared.keys() >= {"variant", "tt-size", "bb-size", "book", "book-ply", "threads", "level"}
    assert declared["variant"] == "normal"
    assert hub(*(f'set-param name={name} value="{value}"' for name, value in declared.items()), "init") == ["ready"]


def test_parameters_reach_the_engine():
    wanted = {"tt-size": 18, "bb-size": 0, "book-ply": 7, "threads": 2, "level": "easy", "variant": "russian"}
    lines = run_script(HubServer, "init", *(f"set-param name={key} value={wanted[key]}" for key in wanted), "hub")
    assert all(starting(f"param name={key} value={value} ", lines) for key, value in wanted.items())


def test_info_is_numeric_and_done_is_bare():
    *reports, done = hub(
        f'pos pos={START} moves="32-28 19-23" colour=red', "no-such-thing", "level depth=3", "go think"
    )
    assert re.fullmatch(r"done move=28x19x23 ponder=1[34]x2[34]x19", done)
    for report in reports:
        assert re.fullmatch(r'info depth=\d score=-?\d+\.\d\d nodes=\d+ time=[\d.]+ nps=[\d.]+ pv="[-x\d ]+"', report)


def test_levels_add_up_and_the_increment_comes_first(monkeypatch):
    asked, start = [], Engine.start
    monkeypatch.setattr(Engine, "start", lambda *given, **how: asked.append(given[2]) or start(*given, **how))
    hub("level depth=2", "level moves=30 time=9 inc=1", "go think", "go think", "level nodes=50", "go think")
    assert asked == [Limits(depth=2, clock=Clock(10, 1, 30))] * 2 + [Limits(nodes=50)]


@pytest.mark.parametrize("level", ["time=0", "time=-0.5 inc=0.1", "move-time=0", "move-time=0,01"])
def test_gives_a_move_in_a_drawn_position_with_no_time(level):
    drawn = f'pos pos=WB{"e" * 48}W moves="{"50-45 1-6 45-50 6-1 " * 3}"'
    assert move_of(hub(drawn, f"level {level}", "go think")).startswith("50-")


def test_done_is_bare_only_without_a_legal_move():
    assert hub(f"pos pos=Wb{'e' * 49}", "go think") == ["done"]


def test_the_length_of_a_position_tells_the_board():
    turkish, normal = EXAMPLES[4][2], EXAMPLES[5][2]
    lines = hub("level depth=1", f"pos pos={turkish}", "go think", f"pos pos={normal}", "go think")
    assert [move_of([line]) for line in starting("done", lines)] == ["9x27x17x26", "28x19x23"]


@pytest.mark.parametrize(("go", "ending"), [("analyze", "stop"), ("ponder", "stop"), ("ponder", "ponder-hit")])
def test_answers_ping_and_keeps_searching(go, ending):
    session = Session(HubServer)
    session.send(SMALL_TABLE, "level depth=1", "go think")
    session.until("done")
    session.send(*["level time=0.1"] * (go == "ponder"), f"go {go}")
    session.until("info depth=3 ")
    session.send("ping")
    assert not starting("done", session.until("pong"))
    session.send(ending)
    assert Board("international").parse_move(move_of(session.until("done")))
    session.close()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("pos", "write it like"),
        ("pos pos=W", "has 51 characters, not 1"),
        (f"pos pos=W{'x' * 50}", "one of w, b, W, B and e"),
        (f"pos pos=Ww{'e' * 49}", "crowning row"),
        (f"pos pos=W{'e' * 32}", "choose one with set-param"),
        (f'pos pos={START} moves="32-28 28-22"', "ply 2 of the moves: illegal move 28-22"),
        (f'pos pos={START} moves="32-99"', "is not a move"),
        (f"pos pos={START} moves=32-28 19-23", "double quotes"),
        (f'pos pos={START} moves="32-28', "double quotes"),
        ("level depth=deep", "whole number"),
        ("level time=inf", "finite"),
        ("set-param name=variant value=thai", "unknown variant"),
        ("set-param name=bb-size value=99", "bb-size must be between"),
        ("set-param name=nothing value=1", "unknown parameter"),
        ("set-param name=threads", "write it like"),
        (b"pos pos=\xff", "not UTF-8"),
        pytest.param("pos pos=" + "e" * (1 << 20), "at most 1 MB", id="long"),
    ],
)
def test_a_bad_line_is_named_and_no_move_is_given_for_an_earlier_position(line, cause):
    good = f"pos pos={EXAMPLES[5][2]}"
    lines = hub(good, "level depth=1", line, "go think", "set-param name=variant value=normal", good, "go think")
    is_refusal = line[:3] in ("pos", b"pos") or "variant" in line
    assert starting("done", lines)[0] == ("done" if is_refusal else "done move=28x19x23")
    assert re.fullmatch(r'error message="[^"]+"', lines[0]) and cause in lines[0]
    assert lines[-1] == "done move=28x19x23"


def test_a_refused_variant_stands_until_another_is_set():
    assert hub("set-param name=variant value=chess", f"pos pos={START}", "level depth=1", "go think")[-2:] == [
        'error message="there is no move, since the variant was refused"',
        "done",
    ]


@pytest.mark.parametrize("variant", ["russian", "brazilian"])
def test_lidraughts_bot_numbers_moves_from_b8(variant):
    settings = [f"set-param name=variant value={variant}", "set-param name=initial-time value=15.0"]
    search = [f'pos pos=W{"b" * 12}{"e" * 8}{"w" * 12} moves="22-18 11-15"', "level depth=1", "go think"]
    for ordered in (settings, settings[::-1]):
        assert hub(*ordered, *search)[-1].startswith("done move=18x11x15")
    assert "illegal move 22-18" in hub(settings[0], *search)[0]


def test_the_no_progress_count_is_a_parameter():
    search = ["set-param name=variant value=american", f"pos pos=WBBB{'e' * 25}Weee", "level depth=8", "go think"]
    assert " score=0.00 " not in hub(*search)[-2]
    assert " score=0.00 " in hub("set-param name=no-progress-moves value=2", *search)[-2]


def test_end_of_input_ends_even_a_limited_search():
    assert run_script(HubServer, SMALL_TABLE, "level move-time=1000", "go think")[-1].startswith("done move=")


def test_a_notice_is_neither_an_error_nor_an_info(monkeypatch):
    monkeypatch.setattr(Engine, "take_notices", lambda self: ["a file is damaged"])
    assert hub("init") == ['notice message="a file is damaged"', "ready"]


def test_takes_what_bots_send_unasked():
    settings = {"variant": "standard", "initial-time": 60, "ponder": "true", "book-margin": 4}
    assert hub(*(f"set-param name={name} value={value}" for name, value in settings.items()), "init") == ["ready"]


def test_nudges_only_when_asked():
    assert "" not in run_script(HubServer, "hub", "init")
    session = Session(partial(HubServer, nudge=True))
    session.send("init")
    assert session.until("ready") + session.until("") == ["ready", ""]
    session.close()
