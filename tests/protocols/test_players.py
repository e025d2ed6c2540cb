import pickle
import subprocess
import sys
import threading
import tracemalloc

import pytest
from protocols.harness import eventually, ours, scripted, starting

import engine
from engine import Board, Clock, Score
from engine.protocols import (
    EngineCrashError,
    EngineIllegalMoveError,
    EngineRefusedError,
    EngineStallError,
    Limits,
    open_player,
)
from engine.protocols.transport import wires

SHALLOW = Limits(depth=1)
QUICK = Limits(movetime=0.01)


@pytest.fixture(params=["native", "threaded"])
def each_wire(request, monkeypatch):
    """Windows' way of reading a pipe works everywhere, so it is tested everywhere."""
    if request.param == "threaded":
        monkeypatch.setattr(wires, "open_wire", wires.ThreadedWire)


def play_out(player, board):
    player.new_game()
    while not board.is_game_over():
        before = board.fen(), board.ply
        result = player.play(board, SHALLOW)
        assert (board.fen(), board.ply) == before
        assert result.seconds >= 0
        board.push(result.move)


@pytest.mark.parametrize("variant", engine.VARIANTS)
@pytest.mark.parametrize("spec", ["", ours("uci"), ours("hub")], ids=["local", "uci", "hub"])
def test_plays_a_whole_game(spec, variant):
    with open_player(spec + " level=beginner option.seed=1", variant) as player:
        assert player.identity.startswith("Crownhead")
        play_out(player, Board(variant))


def test_a_program_finds_what_the_same_engine_finds_in_process():
    board = Board("american", "W:W14,15,23,K32:B9,10,K1")
    with open_player("") as local, open_player(ours("uci")) as uci:
        with open_player(ours("hub", "option.variant=english")) as hub:
            found = [player.play(board, Limits(depth=5))._replace(seconds=0) for player in (local, uci, hub)]
        assert found[0] == found[1] == found[2]
        assert "> set-param name=variant value=english" in hub.dialogue


def test_follows_a_board_that_goes_back_or_changes():
    board = Board()
    with open_player(ours("uci")) as player:
        for moves in (["11-15", "22-18"], ["11-15"], ["9-13", "22-18"]):
            board = board.root()
            for move in moves:
                board.push(move)
            player.play(board, SHALLOW)
            assert starting("> position", player.dialogue)[-1] == "> position startpos moves " + " ".join(moves)
        player.play(Board("american", "W:WK1:BK32", no_progress_moves=40), SHALLOW)
        assert "> setoption name NoProgressMoves value 40" in player.dialogue
        assert "> position fen W:WK1:BK32" in player.dialogue


def test_uci_clocks_and_reports():
    with open_player(scripted("good", extra="'option.skill level=3'")) as player:
        result = player.play(Board(), clock=Clock(10, 1, 5), opponent_clock=Clock(20, 2))
        assert (str(result.move), result.score.win_in, result.depth, result.nodes) == ("11-15", 3, 7, 99)
        assert "> setoption name Skill Level value 3" in player.dialogue
        assert "> go wtime 20000 btime 10000 winc 2000 binc 1000 movestogo 5" in player.dialogue


def test_hub_takes_the_increment_off_and_never_sends_a_negative_time():
    with open_player(scripted("good", "hub"), "international") as player:
        result = player.play(Board("international"), clock=Clock(10, 1))
        assert (str(result.move), result.score.win_in, result.depth, result.nodes) == ("32-28", -4, 7, 99)
        player.play(Board("international"), clock=Clock(0.5, 1))
        assert starting("> level", player.dialogue) == [
            "> level time=9.0000 inc=1.0000",
            "> level time=0.2500 inc=0.2500",
        ]


def test_hub_1_is_told_by_its_greeting():
    with open_player(scripted("old", "hub", extra="option.tt-size=20"), "international") as player:
        result = player.play(Board("international"), QUICK)
        assert (str(result.move), result.score, result.depth, result.nodes) == ("32-28", Score(-25), 12, 197710)
        assert starting(">", player.dialogue)[1:] == [
            "> set tt-size 20",
            "> init",
            f"> pos w{'b' * 20}{'e' * 10}{'w' * 20}",
            "> time 10",
            "> go",
        ]
        with pytest.raises(EngineRefusedError, match="no node limit"):
            player.check_limits(Limits(nodes=5))


@pytest.mark.parametrize(
    ("spec", "variant", "cause"),
    [
        ("cmd=./no-such-engine", "american", "cannot start './no-such-engine'"),
        ("cmd=x dir=no-such-folder", "american", "no folder"),
        ("option.Variant=russian", "american", "names another"),
        (scripted("good"), "russian", "does not play russian"),
        (scripted("good", "hub"), "american", "does not play american"),
        (scripted("good", extra="option.Hash=1"), "american", "no option 'Hash'; it has Skill Level"),
        (scripted("good", extra="'option.Skill Level=10'"), "american", "from 1 to 9"),
        (scripted("old", "hub", extra="option.hash=1"), "international", "no option 'hash'"),
        (ours("uci", "option.Variant=russian"), "american", "but the game is american"),
        (ours("hub", "level=godlike"), "american", "has no level 'godlike'"),
        (ours("dxp"), "american", "DXP is for international only"),
        (ours("dxp", "level=easy"), "international", "DXP has none"),
        (scripted("good", "dxp", "{port}", extra="depth=3"), "international", "cannot express a depth"),
        (scripted("good", "dxp", "{port}", extra="tc=60+1"), "international", "cannot express an increment"),
    ],
    ids=lambda value: value[-30:],
)
def test_is_refused_at_the_start(spec, variant, cause):
    with pytest.raises(EngineRefusedError, match=cause):
        open_player(spec, variant)


@pytest.mark.parametrize("protocol", [["uci"], ["hub"], ["dxp", "{port}"]], ids=lambda words: words[0])
@pytest.mark.parametrize(
    ("behaviour", "error", "cause"),
    [
        ("crash", EngineCrashError, "exited with status"),
        ("stall", EngineStallError, "did not answer"),
        ("illegal", EngineIllegalMoveError, "illegal move"),
        ("no-move", EngineIllegalMoveError, "though .* is legal"),
    ],
)
def test_each_misbehaviour_has_its_own_error(each_wire, protocol, behaviour, error, cause):
    board = Board("american" if protocol == ["uci"] else "international")
    with open_player(scripted(behaviour, *protocol, extra="name=bad"), board.variant) as player:
        with pytest.raises(error, match=f"^bad .*{cause}") as caught:
            player.play(board, QUICK, timeout=0.1 if behaviour == "stall" else 60)
        copy = pickle.loads(pickle.dumps(caught.value))
        assert (type(copy), str(copy), copy.dialogue) == (error, str(caught.value), player.dialogue)
        assert starting(">", copy.dialogue)
        player.restart()
        player.new_game()


def test_standard_error_is_kept_and_made_harmless():
    with open_player(scripted("crash")) as player, pytest.raises(EngineCrashError) as caught:
        player.play(Board())
    assert caught.value.dialogue[-1] == r"! out of cheese \x1b[31m"


def test_silence_at_the_start_is_a_stall():
    with pytest.raises(EngineStallError, match="no 'uciok' came after 'uci'"):
        open_player(scripted("mute"), start_timeout=0.1)


@pytest.mark.parametrize("behaviour", ["flood", "endless-line"])
def test_a_flood_ends_at_the_deadline_and_is_not_kept(each_wire, behaviour):
    with open_player(scripted(behaviour)) as player:
        tracemalloc.start()
        try:
            with pytest.raises(EngineStallError) as caught:
                player.play(Board(), QUICK, timeout=0.2)
            assert tracemalloc.get_traced_memory()[1] < 16 << 20
        finally:
            tracemalloc.stop()
    assert "> go movetime 10" in caught.value.dialogue
    assert sum(map(len, caught.value.dialogue)) < 20_000


@pytest.mark.parametrize(("behaviour", "protocol"), [("noisy", "uci"), ("garbled", "uci"), ("garbled", "hub")])
def test_noise_does_not_spoil_a_move(behaviour, protocol):
    board = Board("american" if protocol == "uci" else "international")
    with open_player(scripted(behaviour, protocol), board.variant) as player:
        assert player.play(board, SHALLOW).move in board.legal_moves


def test_an_engine_that_stops_reading_cannot_block_us(each_wire):
    board = Board("american", "W:WK32:BK1")
    for move in ["32-28", "1-5", "28-32", "5-1"] * 8000:
        board.push(move)
    with open_player(scripted("deaf")) as player, pytest.raises(EngineStallError):
        player.play(board, timeout=0.1)


def test_a_game_longer_than_a_pipe_arrives_whole(each_wire):
    board = Board("american", "W:WK32:BK1")
    for move in ["32-28", "1-5", "28-32", "5-1"] * 4000 + ["32-27"]:
        board.push(move)
    with open_player(ours("uci")) as player:
        assert str(player.play(board, SHALLOW, timeout=60).move) in ("1-5", "1-6")


def test_a_dxp_engine_that_claims_a_draw_is_asked_again():
    with open_player(scripted("claims-once", "dxp", "{port}"), "international") as player:
        assert str(player.play(Board("international"), clock=Clock(30)).move) == "32-28"
        assert starting("> R", player.dialogue)[-1].endswith("W.50000A")
        player.kill()


@pytest.mark.parametrize("spec", ["", scripted("stall")], ids=["local", "program"])
def test_another_thread_can_break_off_a_move(each_wire, spec):
    with open_player(spec) as player, pytest.raises(EngineCrashError):
        threading.Timer(0.05, player.kill).start()
        player.play(Board(), Limits(movetime=200))


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, encoding="utf-8").stdout.strip()
    return bool(state) and not state.startswith("Z")


@pytest.mark.skipif(sys.platform == "win32", reason="asks ps")
@pytest.mark.parametrize("ending", ["closed", "killed"])
def test_neither_an_engine_nor_its_children_outlive_us(ending):
    script = (
        "import sys, engine; player = engine.protocols.open_player(sys.argv[1]); print(player.identity, flush=True);"
        "input(); player.close(); input()"
    )
    command = [sys.executable, "-c", script, scripted("parent")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as user:
        try:
            pids = user.stdout.readline().split()
            assert list(map(is_running, pids)) == [True, True]
            if ending == "killed":
                user.kill()
            else:
                print(file=user.stdin, flush=True)
            eventually(lambda: not any(map(is_running, pids)))
        finally:
            user.kill()
