import socket
import subprocess
import sys
import time

import pytest
from protocols.harness import PATIENCE, DxpPeer, dxp_server, ours, spec_for
from support import CROWNHEAD, PRESS_CTRL_C, crownhead

from engine import Board, Color
from engine.protocols import EngineRefusedError, Limits, open_player
from engine.protocols.dxp import format as dxp

ACCEPTED = f"A{dxp.OUR_NAME:32}0"


def request(follower="W", minutes="001", moves="000", position="A", name="Crownhead test"):
    return f"R01{name:32}{follower}{minutes}{moves}{position}"


def position(turn, **squares):
    return "B" + turn + "".join(next((key for key in squares if at in squares[key]), "e") for at in range(1, 51))


@pytest.fixture(scope="module")
def port():
    with dxp_server("--depth", "2", "--pause", "0.05") as port:
        yield port


@pytest.fixture
def peer(port):
    peer = DxpPeer.to(port)
    with peer.socket:
        yield peer


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (request("Z", "060", "065", name="T"), dxp.GameRequest("T", Color.BLACK, 60, 65, Board("international"))),
        (
            request("W", "1.5", position=position("Z", w=[28], Z=[1]), name=""),
            dxp.GameRequest("", Color.WHITE, 1.5, 0, Board("international", "B:W28:BK1")),
        ),
        ("M0012052503122223", dxp.MoveMessage(12, 5, 25, (12, 22, 23))),
        ("E21", dxp.GameEnd(2, True)),
        ("B005Z", dxp.BackRequest(5, Color.BLACK)),
        ("K1", dxp.BackAnswer(1)),
        ("CHello there", dxp.Chat("Hello there")),
    ],
)
def test_messages(text, message):
    assert (dxp.parse_message(text), str(message)) == (message, text)


@pytest.mark.parametrize(("minutes", "text"), [(5, "005"), (0.1, ".10"), (1 / 6, ".16"), (12.9, "012"), (1e6, "999")])
def test_minutes_are_never_rounded_up(minutes, text):
    assert dxp.format_minutes(minutes) == text


def test_captures_and_then_resigns_with_no_move(peer):
    peer.send(request("Z", "000", position=position("Z", w=[28, 45, 50], z=[23])))
    assert [peer.receive(), peer.receive()[5:]] == [ACCEPTED, "23320128"]
    peer.send("E00", request("W", position=position("W", z=[1])))
    assert [peer.receive() for _ in range(3)] == ["E00", ACCEPTED, "E10"]


def test_ends_the_game_at_the_move_limit(peer):
    peer.send(request("W", moves="001"))
    assert peer.receive() == ACCEPTED and peer.receive().startswith("M")
    peer.send("M0000162100")
    assert peer.receive() == "E00"


def test_pauses_between_two_messages_for_other_programs(peer):
    sent = time.perf_counter()
    peer.send(request(name="Someone else"))
    assert peer.receive() == ACCEPTED and peer.receive().startswith("M")
    assert time.perf_counter() - sent >= 0.04


def test_takes_moves_back(peer):
    peer.send(request("Z"), "CGood luck", "M0000322800")
    assert peer.receive() == ACCEPTED and peer.receive().startswith("M")
    peer.send("B009W")
    assert [peer.receive()[:7], peer.receive()] == ["Cerror:", "K2"]
    peer.send("B001Z")
    assert peer.receive() == "K0" and peer.receive().startswith("M")
    peer.send("B001W", "M0000322800")
    assert peer.receive() == "K0" and peer.receive().startswith("M")


@pytest.mark.parametrize(("message", "answer"), [("E00", "E00"), ("B001W", "K0")])
def test_listens_during_a_search(peer, message, answer):
    peer.send("Cconsole depth 99", "Cconsole time 1000000", request("Z", "999"), "M0000322800", message)
    assert [peer.receive(), peer.receive()] == [ACCEPTED, answer]


@pytest.mark.parametrize(
    ("message", "cause", "code"),
    [
        ("X", "not a DXP message", None),
        (b"\xff\xfe", "not a DXP message", None),
        ("M0000322800", "no game", None),
        ("M00003228011", "not a well-formed move", None),
        ("R01short", "not a well-formed game request", "2"),
        ("R02" + request()[3:], "version 01", "1"),
        (request(position=position("W", w=[1])), "crowning row", "2"),
        pytest.param("M" + "0" * (2 << 20), "not a well-formed move", None, id="long"),
    ],
)
def test_a_bad_message_is_named_and_the_engine_plays_on(peer, message, cause, code):
    peer.send(message, request())
    complaint = peer.receive()
    assert complaint.startswith("Cerror: ") and cause in complaint
    assert code is None or peer.receive() == ACCEPTED[:-1] + code
    assert peer.receive() == ACCEPTED and peer.receive().startswith("M")


def test_an_illegal_move_changes_nothing(peer):
    peer.send(request("Z"), "M0000322200", request(), "M0000322800")
    assert peer.receive() == ACCEPTED
    assert peer.receive().startswith("Cerror: illegal move 32-22")
    assert [peer.receive(), peer.receive()] == ["Cerror: a game is in progress", ACCEPTED[:-1] + "2"]
    assert peer.receive().startswith("M")


def test_peers_that_vanish_or_fall_silent_keep_nobody_out(port, peer):
    for _ in range(3):
        gone = DxpPeer.to(port)
        gone.send("Cconsole depth 99", request(minutes="999"), "M00")
        gone.socket.close()
    with open_player(f"proto=dxp port={port}", "international") as player:
        assert player.identity == dxp.OUR_NAME


def test_our_client_keeps_one_game_going():
    board = Board("international")
    with open_player(ours("dxp"), "international") as player:
        while not board.is_game_over():
            board.push(player.play(board, Limits(depth=1)).move if board.ply % 2 else board.legal_moves[0])
        assert all(line[2] == "M" for line in player.dialogue if line[0] != "!" and line != "< E10")


def test_our_client_will_not_start_an_engine_on_a_taken_port(port):
    with pytest.raises(EngineRefusedError, match=r"cannot listen .* to get a free port"):
        open_player(spec_for(*CROWNHEAD, "dxp", extra=f"port={port}"), "international")


def test_connects_and_requests_games(port):
    done = crownhead("dxp", "--connect", "--port", port, "--games", 2, "--level", "beginner", timeout=PATIENCE)
    lines = done.stdout.splitlines()
    assert (done.returncode, done.stderr) == (0, "")
    assert lines[::2] == [f"Game 1: White against {dxp.OUR_NAME}", f"Game 2: Black against {dxp.OUR_NAME}"]
    assert all(" wins after " in line or " draw after " in line for line in lines[1::2])


def test_connects_and_follows_until_the_last_game():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(PATIENCE)
        command = [*CROWNHEAD, "dxp", "--connect", "--port", str(listener.getsockname()[1])]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
            peer = DxpPeer(listener.accept()[0])
            with peer.socket:
                peer.send(request("Z"), "E01")
                assert [peer.receive(), peer.receive()] == [ACCEPTED, "E01"]
                assert process.wait(PATIENCE) == 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "cannot listen on 127.0.0.1"),
        (["--variant", "russian"], "international only"),
        (["--option", "x"], "NAME="),
    ],
)
def test_mistakes_get_one_line(port, arguments, cause):
    done = crownhead("dxp", "--port", port, *arguments, timeout=PATIENCE)
    assert done.returncode and cause in done.stderr and done.stderr.count("\n") == 1


@pytest.mark.parametrize("connects", [False, True])
def test_ctrl_c_ends_it(connects):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        arguments = ["dxp", *(["--connect", "--port", str(silent.getsockname()[1])] if connects else ["--port", "0"])]
        script = (
            "import os, signal, sys, threading, engine.cli.dxp\n"
            "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
            f"threading.Timer(1, {PRESS_CTRL_C}).start()\nsys.exit(engine.cli.run({arguments}))"
        )
        assert subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=60).returncode == 130
