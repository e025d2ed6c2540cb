"""The plug-in, called as CheckerBoard calls it. `make test-windows` runs these."""

import ctypes
import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

import psutil
import pytest
from support import crownhead, random_game

from engine import Board, Color, Piece, get_variant
from engine.checkerboard.binaries import HOST, find_binary

pytestmark = pytest.mark.skipif(sys.platform != "win32", reason="loads a Windows DLL")
WIN, LOSS, UNKNOWN = 1, 2, 3
Squares = ctypes.c_int * 8 * 8
Place = ctypes.c_int * 2


class Move(ctypes.Structure):
    _fields_ = (
        *((name, ctypes.c_int) for name in ("jumps", "new_piece", "old_piece")),
        *(("origin", Place), ("target", Place), ("path", Place * 12), ("victims", Place * 12)),
        ("victim_pieces", ctypes.c_int * 12),
    )


def place(square, variant="american"):
    """The GUI's array has Black at the top, and a dark square in its first corner."""
    variant = get_variant(variant)
    file, rank = variant.coordinates(square)
    return [file if variant.mirrored else 7 - file, 7 - rank]


def gui_number(square, variant):
    x, y = place(square, variant)
    return 32 - 4 * y - x // 2 if variant == "czech" else square


def gui_fen(board):
    names = ([], [])
    for square, piece in board.pieces().items():
        names[piece.color].append("K" * piece.king + str(gui_number(square, board.variant.name)))
    return f"{'WB'[board.turn]}:W{','.join(names[0])}:B{','.join(names[1])}"


def squares(board):
    array = Squares()
    for square, piece in board.pieces().items():
        x, y = place(square, board.variant)
        array[x][y] = 1 + piece.color + (8 if piece.king else 4)
    return array


class Plugin:
    def __init__(self, path):
        self.dll, self.status, self.play_now = (
            ctypes.WinDLL(str(path)),
            ctypes.create_string_buffer(1024),
            ctypes.c_int(),
        )

    def command(self, text):
        reply = ctypes.create_string_buffer(256)
        return reply.value.decode() if self.dll.enginecommand(text.encode(), reply) else None

    def getmove(self, board, seconds=0.01, info=0, clock=0):
        """The move that the returned board shows, or None."""
        array, self.move = squares(board), Move()
        rest = (self.status, ctypes.byref(self.play_now), info, clock, ctypes.byref(self.move))
        self.result = self.dll.getmove(array, 1 + board.turn, ctypes.c_double(seconds), *rest)
        for move in board.legal_moves:
            after = board.copy()
            after.push(move)
            if bytes(squares(after)) == bytes(array):
                return move
        assert bytes(array) == bytes(squares(board))
        return None

    def islegal(self, board, origin, target):
        move = Move()
        return move if self.dll.islegal(squares(board), 1 + board.turn, origin, target, ctypes.byref(move)) else None

    def unload(self):
        ctypes.WinDLL("kernel32").FreeLibrary(ctypes.c_void_p(self.dll._handle))


def engines():
    """One that is ending no longer shows its command."""
    found = []
    for child in psutil.Process().children():
        with suppress(psutil.Error):
            found += [child] * ("uci" in child.cmdline())
    return found


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "Dämlich Ş/engines").mkdir(parents=True)
    return json.loads(crownhead("checkerboard", "install", tmp_path / "Dämlich Ş", "--json").stdout)["folder"]


@pytest.fixture
def load(folder):
    loaded = []

    def load(variant="american"):
        name = "crownhead64.dll" if variant == "american" else f"crownhead-{variant}64.dll"
        loaded.append(Plugin(f"{folder}/{name}"))
        return loaded[-1]

    yield load
    for plugin in loaded:
        plugin.unload()
    until(lambda: not engines())


@pytest.mark.parametrize(
    ("variant", "game_type"),
    [("american", 21), ("russian", 25), ("brazilian", 26), ("italian", 22), ("spanish", 24), ("czech", 29)],
)
def test_moves_are_described_in_full(load, variant, game_type):
    plugin = load(variant)
    assert (plugin.command("get gametype"), plugin.command("name").split()[0]) == (str(game_type), "Crownhead")
    boards = [random_game(variant, seed, 5 + 2 * seed) for seed in range(25)]
    boards += [Board(variant, "W:W11:B6,7,14"), Board(variant, "B:W26,27:B22")]
    for board in filter(lambda board: board.legal_moves, boards):
        move, array = plugin.getmove(board), squares(board)
        at = partial(place, variant=variant)
        ends = (gui_number(square, variant) for square in (move.origin, move.target))
        for described in (plugin.move, plugin.islegal(board, *ends)):
            assert [list(described.origin), list(described.target)] == [at(move.origin), at(move.target)]
        described, victims = plugin.move, [list(each) for each in plugin.move.victims[: len(move.captured)]]
        assert (described.jumps, sorted(victims)) == (len(move.captured), sorted(map(at, move.captured)))
        assert described.victim_pieces[: described.jumps] == [array[x][y] for x, y in victims]
        assert [list(each) for each in described.path[1 : len(move.path)]] == list(map(at, move.path[1:]))
        assert described.new_piece == described.old_piece + 4 * move.crowns
        assert plugin.islegal(board, move.origin, 99) is None


def test_settings(load):
    plugin = load()
    assert [plugin.command(text) for text in ("set hashsize 8", "set hashsize 0", "get hashsize")] == ["8", None, "8"]
    assert plugin.command("get movelist B:W1:B") is None
    assert plugin.command("set book 3") and plugin.getmove(Board(), 30)
    assert plugin.status.value.startswith(b"book move")
    assert plugin.command("set book 0") and plugin.getmove(Board())
    assert b"depth" in plugin.status.value


def test_results_and_history(load):
    plugin = load()
    assert (plugin.getmove(Board(fen="W:WK18,K9:BK10"), 30) is None, plugin.result) == (False, WIN)
    assert (plugin.getmove(Board(fen="W:W:B1")), plugin.result) == (None, LOSS)
    lost = Board(fen="W:WK29:BK4,K3,K2")
    plugin.command("set gamehist W:WK29:BK2,K3,K4 29-25 4-8 25-29 8-4 29-25 4-8 25-29 8-4")
    assert (str(plugin.getmove(lost, 0.2)), plugin.result, plugin.status.value[:8]) == ("29-25", UNKNOWN, b"value=0,")
    plugin.command("set gamehist W:WK1:BK32 1-5 32-27")
    assert plugin.getmove(lost, 0.2, info=1) and not plugin.status.value.startswith(b"value=0,")


@pytest.mark.parametrize("variant", ["russian", "brazilian", "italian", "spanish", "czech"])
def test_the_history_is_read_in_checkerboards_numbers(load, variant):
    plugin, order = load(variant), get_variant(variant).squares_by_bit
    white, black = Piece(Color.WHITE, True), Piece(Color.BLACK, True)
    pieces = {order[31]: white} | {order[index]: black for index in (1, 2, 3, 7, 11)}
    lost = Board.from_pieces(variant, Color.WHITE, pieces)
    cycle = [(order[31], order[27]), (order[2], order[6]), (order[27], order[31]), (order[6], order[2])]
    steps = [f"{gui_number(origin, variant)}-{gui_number(target, variant)}" for origin, target in cycle]
    assert plugin.getmove(lost, 0.2) and not plugin.status.value.startswith(b"value=0,")
    plugin.command(" ".join(["set gamehist", gui_fen(lost), *steps * (lost.variant.repetitions - 1)]))
    assert (plugin.getmove(lost, 0.2).target, plugin.status.value[:8]) == (order[27], b"value=0,")


def test_a_clock_overrules_the_seconds(load):
    plugin = load()
    plugin.command("set book 0")
    assert plugin.getmove(Board(), 8e6, info=2 << 2, clock=100 << 16 | 1)


def test_it_answers_while_it_thinks_and_plays_when_told(load):
    plugin = load()
    plugin.command("set book 0")
    with ThreadPoolExecutor(1) as pool:
        thinking = pool.submit(plugin.getmove, Board(), 8e6)
        until(lambda: b"depth" in plugin.status.value)
        assert plugin.command("set hashsize 16") == "16"
        assert plugin.islegal(Board(fen="W:W21-32:B1-12"), 22, 18) and not thinking.done()
        plugin.play_now.value = 1
        assert thinking.result(60) in Board().legal_moves


def test_an_engine_that_dies_is_named_and_restarted(load):
    plugin = load()
    plugin.command("set book 0")
    with ThreadPoolExecutor(1) as pool:
        thinking = pool.submit(plugin.getmove, Board(), 8e6)
        until(lambda: b"depth" in plugin.status.value)
        engines()[0].kill()
        assert thinking.result(60) is None
    assert plugin.status.value.startswith(b"Crownhead died")
    assert plugin.getmove(Board())


def test_an_engine_that_is_missing_is_named(load, folder):
    open(f"{folder}/crownhead.ini", "w").close()
    plugin = load()
    assert (plugin.getmove(Board()), plugin.islegal(Board(), 11, 15)) == (None, None)
    assert plugin.status.value.startswith(b"Crownhead is missing") and b"crownhead.exe" in plugin.status.value


def test_an_impossible_position_is_named(load):
    plugin, array = load(), squares(Board(fen="W:W21:B12"))
    array[6][0] = 1 + Color.WHITE + 4
    assert plugin.dll.getmove(array, 1, ctypes.c_double(1), plugin.status, None, 0, 0, None) == UNKNOWN
    assert b"crowning row" in plugin.status.value


def runs_32_bits():
    with suppress(OSError):
        return b"refused" in subprocess.run([find_binary(HOST, 32)], capture_output=True).stdout
    return False


@pytest.mark.parametrize("name", ["crownhead-russian64.dll", "crownhead-russian.dll"])
def test_the_match_runner_plays_it(folder, name):
    if "64" not in name and not runs_32_bits():
        pytest.skip("this wine runs no 32-bit programs")
    engines = ("--engine", f"cmd={name} dir='{folder}' tc=2+0.02 option.hashsize=4", "--engine", "depth=1")
    done = crownhead(
        "match", "--variant", "russian", *engines, "--games", 2, "--concurrency", 1, "--margin", 9, "--json"
    )
    report = json.loads(done.stdout)
    assert (report["games"], report["losses"]) == (2, 0)
