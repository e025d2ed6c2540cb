"""Hints, theory, `solve`, `diagram`, and `analyse` on positions."""

import re
from collections import Counter
from xml.etree import ElementTree

import pytest
from support import play, refused, report

import engine
from engine import coach, pdn
from engine.cli import run
from engine.coach.judge import is_a_gift
from engine.results import Line, Score

SHOT = "W:W27,31:B17,19"
KING_GIFT = "W:WKe8,d4,f4,h4,a3,b3,c3,e3,g3,a2,c2,d2,f2,g2,h2:Ba7,b7,c7,g7,a6,b6,d6,g6"


def judged(variant, fen, moves, **limits):
    *before, move = moves.split()
    with engine.Engine(variant, hash_mb=4) as player:
        return coach.judge_move(player, play(engine.Board(variant, fen), " ".join(before)), move, **limits)


@pytest.mark.parametrize("limit", [{"depth": 4}, {"depth": 8}, {"nodes": 5000}, {"nodes": 20_000}], ids=str)
def test_a_king_given_away_in_a_won_game_gets_a_word(limit):
    judgement = judged("turkish", KING_GIFT, "e8-e6", **limit)
    assert "?" in judgement.mark and "king" in judgement.reason


@pytest.mark.parametrize(
    ("variant", "fen", "played", "best", "is_gift"),
    [
        ("turkish", KING_GIFT, "e8-e6 d6xf6 g3-h3 f6-f5 f4xf6xh6 g7-g6 h6xf6", "f4-f5 d6-c6", True),
        ("american", "W:W27,29,30,31,32:B4,17,19", "27-23 19x26 31x22x13 4-8", "29-25 4-8", False),
    ],
)
def test_material_is_given_away_unless_it_comes_back_by_force(variant, fen, played, best, is_gift):
    def line(moves, score):
        return Line(tuple(play(engine.Board(variant, fen), moves).move_stack), Score(score))

    assert is_a_gift(engine.Board(variant, fen), line(played, 500), line(best, 700)) == is_gift


@pytest.mark.parametrize("moves", ["9-13", "10-14 23-18", "9-13 23-19 10-15"])
def test_a_ballot_is_not_blamed(moves):
    assert judged("american", None, moves, nodes=200_000).mark == ""


def test_the_opening_is_named():
    analysis = coach.analyse_game(next(pdn.read_text("1. 10-14 23-18 2. 14x23 27x18", "american")), depth=2)
    assert re.fullmatch(r"Denny, ballot \d+", analysis.opening)


@pytest.mark.parametrize(
    ("variant", "fen", "reason"),
    [
        ("american", SHOT, "wins two men for one"),
        ("international", "W:W11:B4,5,15,20,25", "a king"),
    ],
)
def test_a_hint_says_what_is_true(variant, fen, reason):
    with engine.Engine(variant, hash_mb=4) as player:
        assert reason in coach.hint(player, engine.Board(variant, fen), depth=8).reason


@pytest.mark.parametrize("variant", ["american", "international", "turkish"])
def test_hints_vary_and_name_real_pieces(variant):
    board, kinds = engine.Board(variant), Counter()
    with engine.Engine(variant, hash_mb=4) as player:
        while board.ply < 50 and not board.is_game_over():
            hint = coach.hint(player, board, nodes=3000)
            kinds[" ".join(hint.reason.split()[:2])] += len(board.legal_moves) > 1
            for kind, name in re.findall(r"the (man|king) on (\w*\d)", hint.reason):
                assert board.piece_at(board.variant.squares_by_name[name]).king == (kind == "king")
            board.push(hint.move)
    assert max(kinds.values()) <= kinds.total() / 3


def test_analyse_takes_moves_and_files_of_positions(capsys, tmp_path):
    assert report(capsys, "analyse", "--moves", "32-28 18-23 37-32", "--depth", 8)["move"] == "23-29"
    (tmp_path / "p.txt").write_text(f"{SHOT}\n", encoding="utf-8")
    found = report(capsys, "analyse", tmp_path / "p.txt", "--variant", "american", "--depth", 8)
    assert found["analyses"][0]["lines"][0]["pv"][0] == "27-23"


def test_the_report_draws_every_mistake_and_keeps_the_games_variations():
    moves = "1. 32-28 19-23 (1... 17-21 {the old way}) 2. 28x19 14x23 3. 33-28 23x32 4. 37x28 18-23 5. 28x19 13x24"
    game = next(pdn.read_text(moves))
    board = game.end_board()
    with engine.Engine("international", hash_mb=4) as player:
        while board.ply < 60 and board.legal_moves:  # Each side in turn lets the other off.
            lines = player.search(board, depth=4, multipv=len(board.legal_moves)).lines
            move = min(lines, key=lambda line: abs(line.score.expected - 0.15)).move
            game.nodes.append(pdn.Node(board.push(move)))
    analysis = coach.analyse_game(game, depth=4)
    page = coach.html_report([analysis])
    assert page.count("<figure") >= sum("?" in move.judgement.mark for move in analysis.moves) > 6
    assert "the old way" in page
    # White's light area rises from the foot of the graph.
    assert re.findall(r'y="(\d+)"[^>]*>(\w+)\'s chances', page) == [("14", "Black"), ("154", "White")]


@pytest.mark.parametrize(
    ("fen", "value", "proven", "keys"),
    [
        (SHOT, "win", True, {"27-23"}),
        ("W:WK14,K15:B5", "win", True, None),
        ("B:W21-32:B1-12", "unknown", False, set()),
        ("B:W21:B", "loss", True, set()),
    ],
)
def test_solve(capsys, fen, value, proven, keys):
    found = report(capsys, "solve", "--variant", "american", "--fen", fen, "--depth", 14)
    assert (found["value"], found["proven"]) == (value, proven)
    assert len(found["keys"]) > 1 if keys is None else set(found["keys"]) == keys


RECORD = "1. 11-15 22-18 *\n1. 32-28 18-23 2. 37-32 23-29 3. 34x23 *"


@pytest.mark.parametrize(
    ("place", "moves"),
    [
        (["2"], "32-28 18-23"),
        (["2..."], "32-28 18-23 37-32"),
        (["2\u2026"], "32-28 18-23 37-32"),
        (["1", "--moves", "33-28"], "33-28"),
        (["END"], "32-28 18-23 37-32 23-29 34x23"),
    ],
)
def test_a_position_is_named_by_its_game_and_move(capsys, tmp_path, place, moves):
    (tmp_path / "a.pdn").write_text(RECORD)
    named, board = [tmp_path / "a.pdn", "--game", 2, "--move", *place], play(engine.Board("international"), moves)
    assert [report(capsys, name, *named, "--depth", 2)["fen"] for name in ("analyse", "solve")] == [board.fen()] * 2
    assert run(list(map(str, ["diagram", *named, "-o", tmp_path / "a.svg"]))) == 0
    assert (tmp_path / "a.svg").read_text(encoding="utf-8") == board.svg()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--game 2 --move 9", "from 1. to 3..."),
        ("--move 1", "several games"),
        ("--game 3 --move 1", "holds 2 games"),
        ("--game 1 --move x", "23..."),
    ],
)
def test_a_place_that_is_not_there(capsys, tmp_path, arguments, cause):
    (tmp_path / "a.pdn").write_text(RECORD)
    for command in (["analyse"], ["solve"], ["diagram", "-o", tmp_path / "a.svg"]):
        assert cause in refused(capsys, *command, tmp_path / "a.pdn", *arguments.split())


@pytest.mark.parametrize("command", ["analyse", "solve"])
def test_lines_carry_on_the_move_numbers(capsys, command):
    assert run([command, "--moves", "32-28 18-23 37-32", "--depth", "8"]) == 0
    assert "2... 23-29 3. 34x23" in capsys.readouterr().out


def test_the_book_after_some_moves(capsys):
    found = report(capsys, "book", "--show", "--moves", "32-28 18-23")
    assert (found["variant"], found["fen"]) == (
        "international",
        play(engine.Board("international"), "32-28 18-23").fen(),
    )
    assert "33-29" in [each["move"] for each in found["moves"]]


DIAGRAM = ["diagram", "--moves", "32-28", "--arrow", "19-23=red", "--size", "123", "-o"]


def test_a_diagram_as_svg(capsys, tmp_path):
    assert run([*DIAGRAM, str(tmp_path / "a.svg")]) == 0 and "international" in capsys.readouterr().err
    picture = ElementTree.parse(tmp_path / "a.svg").getroot()
    assert "50" in picture.itertext() and any("red" in each.attrib.values() for each in picture.iter())
    assert ".svg or .png" in refused(capsys, *DIAGRAM, tmp_path / "a.jpg")


def test_a_diagram_as_png(tmp_path):
    pytest.importorskip("resvg_py", exc_type=ImportError, reason="wine 8 lacks a system library that resvg needs")
    assert run([*DIAGRAM, str(tmp_path / "a.png")]) == 0
    assert (tmp_path / "a.png").read_bytes()[16:24] == 2 * (123).to_bytes(4, "big")
