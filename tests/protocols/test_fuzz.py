"""Random and mutated input for each parser and server: an error is fine, a crash or a hang is not."""

import socket
import threading
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from protocols.harness import PATIENCE, DxpPeer, run_script

from engine import Engine
from engine.protocols import EngineSpec, Limits
from engine.protocols.dxp.server import DxpSession, Settings
from engine.protocols.hub.server import HubServer
from engine.protocols.transport.framing import Splitter
from engine.protocols.uci.server import UciServer

pytestmark = pytest.mark.filterwarnings("error::pytest.PytestUnhandledThreadExceptionWarning")

UCI = [
    "uci",
    "setoption name Variant value international",
    "setoption name MultiPV value 3",
    "setoption name NoProgressMoves value 3",
    "position startpos moves 11-15 22-18 15x22",
    "position fen W:WK22:B18,19,25,26,27 moves 22x29",
    "go wtime 10 btime 10 winc 1 binc 1 movestogo 3",
    "go ponder depth 2 nodes 100 movetime 5 searchmoves 11-15",
    "go perft 2",
    "ponderhit",
    "d",
]
HUB = [
    "hub",
    "set-param name=variant value=english",
    'set-param name=level value="easy"',
    f'pos pos=W{"b" * 20}{"e" * 10}{"w" * 20} moves="32-28 19-23 28x19x23"',
    "pos pos=BBeeeeeeeebeeeeeeebbeeewweeeeeeeW moves=14x5x9",
    "level moves=9 time=0.1 inc=0.01",
    "level depth=2 nodes=100 move-time=0.01",
    "go think",
    "go ponder",
    "ponder-hit",
]
DXP = [
    f"R01{'x':32}Z001075A",
    f"R01{'x':32}W000000BWZ{'e' * 48}W",
    "M0000322800",
    "M000028190123",
    "B001W",
    "E00",
    "K0",
]
SPECS = ["name=a cmd='./scan hub' proto=hub dir=x option.a=1", "tc=40/1:30+0.5 depth=3 movetime=.5 level=easy"]
SPLICES = [
    b"",
    b" ",
    b'"',
    b"=",
    b"-",
    b"x",
    b"0",
    b"9" * 30,
    b"9" * 5000,
    b"nan",
    b"1e400",
    b"\t",
    "\u00b2\u0663".encode(),
]


def lines_like(samples):
    @st.composite
    def mutated(draw):
        line = draw(st.sampled_from(samples)).encode()
        for _ in range(draw(st.integers(0, 2))):
            start = draw(st.integers(0, len(line)))
            splice = draw(st.sampled_from(SPLICES) | st.binary(max_size=3))
            line = line[:start] + splice + line[start + draw(st.integers(0, 4)) :]
        return line

    return st.lists(mutated() | mutated() | st.binary(max_size=40), max_size=12)


@given(lines_like(UCI))
def test_uci(lines):
    answers = run_script(UciServer, "setoption name Hash value 1", *lines, "isready", "stop")
    assert "readyok" in answers


@given(lines_like(HUB))
def test_hub(lines):
    answers = run_script(HubServer, "set-param name=tt-size value=16", *lines, "ping", "stop")
    assert "pong" in answers
    assert {line.split()[0] for line in answers} <= {"id", "param", "wait", "info", "done", "error", "pong"}


@given(lines_like(DXP))
def test_dxp(messages):
    ours, theirs = socket.socketpair()
    with ours, theirs, Engine("international", hash_mb=1) as engine:
        session = DxpSession(ours, engine, Settings(Limits(depth=1), pause=0), lambda line: None)
        thread = threading.Thread(target=session.run, daemon=True)
        thread.start()
        peer = DxpPeer(theirs)
        peer.send(*messages, "E00", "?done", DXP[0])
        while "?done" not in peer.receive():
            pass
        assert peer.receive().endswith(" 0")
        theirs.shutdown(socket.SHUT_RDWR)
        thread.join(PATIENCE)
        assert not thread.is_alive()


@given(lines_like(SPECS))
def test_spec(lines):
    for line in lines:
        with suppress(ValueError):
            assert EngineSpec.parse(line.decode("utf-8", "replace")).name


@given(st.lists(st.text("ab\n", max_size=12).map(str.encode)))
def test_lines_do_not_depend_on_how_they_arrive(chunks):
    splitter = Splitter(limit=5)
    lines = [line for chunk in [*chunks, b"\n"] for line in splitter.feed(chunk)]
    assert lines == [line[:6] for line in b"".join(chunks).split(b"\n")]
