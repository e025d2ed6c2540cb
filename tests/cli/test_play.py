import os
import re
import subprocess

import pytest
from support import CROWNHEAD, crownhead

import engine

QUICK = ("play", "--movetime", "0.02")


def play(folder, *options, lines):
    result = crownhead(*QUICK, *options, input="\n".join(lines) + "\n", cwd=folder)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


@pytest.fixture
def terminal(tmp_path):
    """Types a line at `crownhead play` on a pseudo-terminal, and gives what is shown up to the next prompt."""
    ours, theirs = pytest.importorskip("pty").openpty()
    environment = {name: value for name, value in os.environ.items() if name != "NO_COLOR"}
    environment |= {"TERM": "xterm-256color", "PYTHONUTF8": "1"}
    process = subprocess.Popen(
        [*CROWNHEAD, *QUICK], stdin=theirs, stdout=theirs, stderr=theirs, cwd=tmp_path, env=environment
    )
    os.close(theirs)

    def type_line(line=None):
        shown = b""
        if line is not None:
            os.write(ours, line.encode() + b"\n")
        while not re.search(rb"\n[^\n]*> $", shown):
            shown += os.read(ours, 1 << 16)
        return shown.decode()

    yield type_line
    os.write(ours, b"quit\n")
    try:
        assert process.wait(60) == 0
    finally:
        process.kill()
        os.close(ours)


def test_two_games_on_a_terminal(terminal, tmp_path):
    start = terminal()
    assert "You play Black, and Black moves first" in start
    assert (start.count("●"), "\x1b[" in start, "Crownhead plays" in start) == (24, True, False)
    assert "the piece on 11 can only play 11-15, 11-16" in terminal("11-18")
    assert "neither a move nor a command" in terminal("hlep")
    assert "9-13" in terminal("moves")
    hinted = re.search(r"Hint: (\d+-\d+) ", terminal("hint"))[1]
    assert "Crownhead plays" in terminal(hinted)
    assert f"Took back {hinted}" in terminal("undo")
    assert "no move to take back" in terminal("undo")
    assert "Crownhead plays" in terminal(" 11 \u2013 15! ")
    assert "White wins: Black resigned." in terminal("resign")
    assert "the game is over" in terminal("9-13")
    second = terminal("new")
    assert "You play White" in second
    assert "Crownhead plays" in second
    assert "Saved 2 games" in terminal("save my games.pdn")
    games = list(engine.pdn.read(tmp_path / "my games.pdn"))
    assert [(game.tags["Black"], game.tags["Result"], len(game.moves)) for game in games] == [
        ("You", "0-1", 2),
        ("Crownhead (easy)", "*", 1),
    ]
    assert str(games[0].moves[0]) == "11-15"


def test_a_capture_is_demanded_and_an_ambiguous_one_is_listed(tmp_path):
    shown = play(tmp_path, "--fen", "W:W30,32:B26,25,18,17", lines=["32-28", "30x14", "30:21:14", "undo"])
    assert "You must capture" in shown
    assert "capture is compulsory" in shown
    assert "30x14 is ambiguous" in shown
    assert "Took back 30x21x14" in shown


def test_the_coach_warns_and_undo_reopens_a_lost_game(tmp_path):
    shown = play(tmp_path, "--fen", "W:W13,18,27:B1,4,5", lines=["13-9", "undo", "board"])
    assert "Black wins: White has no pieces left." in shown
    assert "Coach: 13-9 loses by force: it allows 5x32, which takes White's last pieces." in shown
    assert shown.endswith("W:W13,18,27:B1,4,5\nWhite> \n")


@pytest.mark.parametrize(("variant", "typed", "move"), [("american", "9 14", "9-14"), ("dama", "E3  e4", "e3-e4")])
def test_a_move_with_a_space(tmp_path, variant, typed, move):
    assert f"Took back {move}" in play(tmp_path, "--variant", variant, lines=[typed, "undo"])


@pytest.mark.parametrize(
    ("fen", "answer"),
    [
        ("B:W21-32:B1-12", "declines: there is still too much play left"),
        ("B:W21-32:B1-9", "declines: it thinks that it stands better"),
        ("B:W21-29:B1-12", "accepts"),
        ("B:WK32,K28,29:BK1,K5,4", "accepts"),
    ],
)
def test_an_offer_of_a_draw(tmp_path, fen, answer):
    shown = play(tmp_path, "--fen", fen, lines=["draw", "save game.pdn", "undo"])
    (game,) = engine.pdn.read(tmp_path / "game.pdn")
    assert f"Crownhead {answer}" in shown
    assert (game.tags["Result"] == "1/2-1/2") == ("The game goes on" in shown) == (answer == "accepts")


@pytest.mark.parametrize(
    ("lines", "questions", "files"),
    [
        (["quit"], 0, []),
        (["11-15", "save", "quit"], 0, ["crownhead-1.pdn"]),
        (["11-15", "quit", "no", "quit", "yes"], 2, []),
        (["11-15", "resign", "new", "quit", "save no/such.pdn", "quit", "save"], 2, ["crownhead-1.pdn"]),
        (["11-15", "quit"], 1, ["interrupted.pdn"]),
    ],
)
def test_quit_asks_before_it_drops_a_game(tmp_path, monkeypatch, lines, questions, files):
    monkeypatch.setenv("CROWNHEAD_HOME", str(tmp_path))
    shown = play(tmp_path, lines=lines + ["rules"] * (files != ["interrupted.pdn"]))
    assert (shown.count("Quit without saving?"), [path.name for path in tmp_path.glob("*.pdn")]) == (questions, files)
    assert "Captures" not in shown


def test_dama_says_which_rules_apply(tmp_path):
    usual, federation = (play(tmp_path, "--variant", name, lines=[]) for name in ("dama", "turkish-federation"))
    assert "goes on as a king" in usual and "--variant turkish-federation" in usual
    assert "one piece each is a draw" in federation and "--variant turkish." in federation
    assert "--variant" not in play(tmp_path, lines=[])


def test_save_replaces_no_file_of_others(tmp_path):
    (tmp_path / "crownhead-1.pdn").write_text("mine", encoding="utf-8")
    shown = play(tmp_path, lines=["save crownhead-1.pdn", "save no/such.pdn", "save", "11-15", "save"])
    assert "exists: choose another name" in shown
    assert "Not saved" in shown
    assert (tmp_path / "crownhead-1.pdn").read_text(encoding="utf-8") == "mine"
    assert [len(game.moves) for game in engine.pdn.read(tmp_path / "crownhead-2.pdn")] == [2]


@pytest.mark.parametrize("variant", engine.VARIANTS.values(), ids=str)
def test_without_colour_every_square_is_named_and_lettered(tmp_path, variant):
    board = engine.Board(variant)
    shown = play(tmp_path, "--variant", variant.name, lines=["rules", "level MAX", "level x", "\x1b[2J"])
    assert dict(re.findall(r"(\w+):([wb.])(?=\s)", shown)) == {
        name: piece.symbol if (piece := board.piece_at(name)) else "." for name in variant.square_names[1:]
    }
    assert ("must take the most" in shown) == variant.majority_capture
    assert "Level max" in shown
    assert "Level must be one of" in shown
    assert "\x1b" not in shown
