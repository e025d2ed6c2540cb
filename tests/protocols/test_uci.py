import re
import subprocess
from itertools import pairwise

import pytest
from protocols.harness import PATIENCE, Session, run_script, starting
from support import CROWNHEAD, crownhead

import engine
from engine import Board, Score
from engine.protocols.uci.format import format_score, parse_score
from engine.protocols.uci.server import UciServer

ERROR = "info string error: "


def uci(*lines):
    return run_script(UciServer, "setoption name Hash value 1", *lines)


def best_moves(lines):
    return [line.split()[1] for line in starting("bestmove", lines)]


@pytest.fixture
def session():
    session = Session(UciServer)
    session.send("setoption name Hash value 1")
    yield session
    session.close()


def test_takes_back_every_option_that_it_declares():
    lines = run_script(UciServer, "uci")
    assert lines[0].startswith("id name Crownhead ") and lines[-1] == "uciok"
    declared = dict(re.findall(r"option name (.+) type \w+ default (\S+)", "\n".join(lines)))
    assert declared.keys() >= {option.name for option in engine.OPTIONS} | {"NoProgressMoves", "Ponder"}
    commands = [f"setoption name {name.lower()} value {value}" for name, value in declared.items()]
    assert uci(*commands, "setoption name Clear Hash", "isready") == ["readyok"]


@pytest.mark.parametrize("variant", engine.VARIANTS)
def test_reports_a_legal_line(variant):
    lines = uci(f"setoption name Variant value {variant}", "ucinewgame", "position startpos", "go depth 4")
    pattern = r"info depth 4 seldepth \d+ score cp -?\d+ nodes \d+ nps \d+ hashfull \d+ time \d+ pv (.+)"
    pv, board = re.fullmatch(pattern, lines[-2])[1].split(), Board(variant)
    assert [str(board.push(move)) for move in pv] == pv
    assert lines[-1] == f"bestmove {pv[0]} ponder {pv[1]}"


@pytest.mark.parametrize(
    "limit",
    ["movetime 0", "wtime 0 btime 0", "btime -50 binc 0 movestogo 0", "nodes 0", "depth 0", "depth 999 nodes 9"],
)
def test_gives_a_legal_move_under_any_limit(limit):
    (move,) = best_moves(uci(f"go {limit}"))
    assert Board().parse_move(move)


def test_uses_the_clock_of_the_side_to_move():
    assert best_moves(uci("go wtime 100000000 btime 1", "position startpos moves 11-15", "go wtime 1 btime 100000000"))


def test_takes_short_moves_and_gives_full_paths():
    position = "position fen B:W18,27,32:B9,10"
    assert best_moves(uci(position + " moves 10-14 32-28", "go depth 1")) == ["14x23x32"]
    assert "Fen: W:W28:B9,K32" in uci(position + " moves 10-14 32-28 14x32", "d")


def test_has_no_move_only_when_none_is_legal():
    assert uci("position fen W:W:B1", "go depth 3") == ["info depth 0 score mate 0", "bestmove (none)"]
    drawn = "position fen W:WK32:BK1 moves" + " 32-28 1-5 28-32 5-1" * 2
    assert "Outcome: draw (repetition)" in uci(drawn, "d")
    assert best_moves(uci(drawn, "go depth 3")) in (["32-27"], ["32-28"])


@pytest.mark.parametrize(("plies", "text"), [(1, "mate 1"), (3, "mate 2"), (-2, "mate -1"), (-4, "mate -2")])
def test_mate_counts_moves(plies, text):
    assert format_score(Score.from_win_in(plies)) == text
    assert parse_score("mate", int(text.split()[1])).win_in == plies


def test_multipv_and_searchmoves():
    lines = uci("setoption name MultiPV value 3", "go depth 2 searchmoves 9-13 12-16")
    ranked = [re.search(r"multipv (\d) .* pv (\S+)", line).groups() for line in starting("info depth 2", lines)]
    assert [rank for rank, _ in ranked] == ["1", "2"]
    assert {move for _, move in ranked} == {"9-13", "12-16"}


def test_a_weak_level_reports_the_move_that_it_plays():
    lines = uci("setoption name Level value beginner", "setoption name Seed value 1", *["go depth 9"] * 12)
    assert len(set(best_moves(lines))) > 1
    for report, answer in pairwise(lines):
        assert not answer.startswith("bestmove") or report.split(" pv ")[1].split()[0] == answer.split()[1]


def test_no_progress_setting_applies_to_the_board():
    position, setting = "position fen W:WK32:BK1 moves 32-28 1-5", "setoption name NoProgressMoves value 1"
    assert not starting("Outcome", uci(position, "d"))
    assert "Outcome: draw (no progress)" in uci(position, setting, "d")
    assert "Outcome: draw (no progress)" in uci(position, setting, position, "d")


def test_perft_divides():
    lines = uci("go perft 5", "go perft 0")
    assert starting("Nodes", lines) == ["Nodes searched: 7361", "Nodes searched: 1"]
    assert sum(int(line.split(": ")[1]) for line in lines[:7]) == 7361


def test_perft_can_be_stopped(session):
    session.send("go perft 30", "isready", "stop")
    assert session.until("info string") == ["readyok", "info string perft stopped"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("xyzzy", "unknown command"),
        ("position", "write it like"),
        ("position startpos 11-15", "write it like"),
        ("position fen W:W99:B1", "square 99"),
        (
            "position startpos moves 11-15 22-18 9-13",
            "ply 3 of the moves: illegal move 9-13: in American checkers capture is",
        ),
        ("setoption name Hash value many", "whole number"),
        ("setoption name Variant value thai", "unknown variant"),
        ("setoption name Nothing value 1", "unknown option"),
        ("setoption name Nothing value 1", "NoProgressMoves, Ponder"),
        ("setoption Hash 1", "write it like"),
        ("go depth", "depth must be a whole number"),
        ("go depth -1", "depth must be between"),
        ("go movetime nan", "finite"),
        ("go mate soon", "mate must be a whole number"),
        ("go btime 100", "needs wtime"),
        ("go searchmoves 1-5", "illegal move"),
        ("go perft 999", "perft depth"),
        (b"position \xff", "not UTF-8"),
        pytest.param("position startpos " + "x" * (1 << 20), "at most 1 MB", id="long"),
    ],
)
def test_a_bad_line_is_named_and_changes_nothing(line, cause):
    position = "position startpos moves 11-15"
    error, *rest = uci(position, line, "go perft 0", "ucinewgame", "d")
    assert error.startswith(ERROR) and cause in error
    assert rest[2:] == uci(position, "d")


@pytest.mark.parametrize("go", ["go infinite", "go", "go infinite depth 1", "go ponder depth 1"])
def test_holds_its_answer_until_stop(session, go):
    session.send(go)
    session.until("info depth 1 ")
    session.send("isready")
    assert not best_moves(session.until("readyok"))
    session.send("stop")
    assert Board().parse_move(*best_moves(session.until("bestmove")))


def test_ponderhit_starts_the_clock_even_of_a_search_that_is_waiting(session):
    session.send("go ponder btime 50", "ponderhit", "go depth 8", "go ponder btime 50", "ponderhit")
    for _ in range(3):
        assert Board().parse_move(*best_moves(session.until("bestmove")))


def test_commands_keep_their_order_during_a_search():
    lines = uci("go depth 8", "setoption name Variant value russian", "position fen W:Wa1:Bh8", "go depth 2")
    assert not starting(ERROR, lines)
    assert best_moves(lines)[1:] == ["a1-b2"]


def test_stop_ends_the_searches_that_wait_too(session):
    session.send("go depth 99", "go depth 99", "go infinite", "stop")
    for _ in range(3):
        assert Board().parse_move(*best_moves(session.until("bestmove")))


def test_end_of_input_finishes_a_limited_search_and_stops_an_endless_one():
    done = crownhead(
        "uci", input="\ufeffposition startpos\u00a0moves\t9-13\r\n\r\ngo depth 8\rgo infinite", timeout=PATIENCE
    )
    lines = done.stdout.splitlines()
    assert (done.returncode, done.stderr, len(best_moves(lines))) == (0, "", 2)
    assert not starting(ERROR, lines)
    assert lines[lines.index(starting("bestmove", lines)[0]) - 1].startswith("info depth 8 ")


def test_passes_on_the_engines_notices(monkeypatch):
    monkeypatch.setattr(engine.Engine, "take_notices", lambda self: ["a file is\ndamaged"])
    assert uci("isready") == [r"info string a file is\ndamaged", "readyok"]


def test_quit_ends_a_search():
    assert len(best_moves(uci("go depth 99", "quit", "go depth 1"))) == 1


def test_exits_when_nobody_reads():
    pipe = subprocess.PIPE
    with subprocess.Popen([*CROWNHEAD, "uci"], stdin=pipe, stdout=pipe, stderr=pipe) as process:
        process.stdout.close()
        process.stdin.write(b"go depth 99\n")
        process.stdin.close()
        assert process.wait(PATIENCE) == 0
        assert process.stderr.read() == b""


@pytest.mark.parametrize(
    ("arguments", "first_line", "expected"),
    [
        ([], "uci", "option name Variant type combo default american"),
        ([], "\nhub", "param name=variant value=normal"),
        (["--variant", "russian"], "hub", "param name=variant value=russian"),
        (["--variant", "dama"], "d", "Variant: turkish"),
    ],
)
def test_the_first_line_chooses_the_protocol(arguments, first_line, expected):
    done = crownhead(*arguments, input=first_line + "\n", timeout=PATIENCE)
    assert expected in done.stdout
    assert (done.returncode, done.stderr) == (0, "")


def test_go_mate_ends_with_the_win_or_without_one():
    *_, info, answer = uci("position fen W:WK18,K9:BK10", "go mate 40")
    assert (" score mate " in info, int(info.split()[2]) < 20, answer.split()[0]) == (True, True, "bestmove")
    assert uci("go mate 1")[-1].startswith("bestmove")


@pytest.mark.parametrize("go", ["go fast depth 2", "go depth 2 elo 1500", "go searchmoves 9-13 11-15 quickly depth 2"])
def test_an_unknown_word_in_go_is_skipped(go):
    notice, *_, info, answer = uci(go)
    assert notice.startswith("info string go skips ")
    assert (info.split()[2], answer.split()[0]) == ("2", "bestmove")
