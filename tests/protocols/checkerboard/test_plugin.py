"""The plug-in, called as CheckerBoard calls it. `make test-windows` runs these."""

import ctypes
import json
import re
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import pairwise

import psutil
import pytest
from support import crownhead, random_game, random_position

from engine import Board, Color, Piece, get_variant
from engine.protocols.checkerboard.binaries import HOST, find_binary

pytestmark = pytest.mark.skipif(sys.platform != "win32", reason="loads a Windows DLL")
FOREIGN = ["russian", "brazilian", "italian", "spanish", "czech"]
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


def between(start, end, variant):
    (file, rank), (end_file, end_rank) = variant.coordinates(start), variant.coordinates(end)
    length = abs(end_file - file)
    across, up = (end_file - file) // length, (end_rank - rank) // length
    return [variant.square_at(file + step * across, rank + step * up) for step in range(1, length)]


def entry(board, move):
    """A move as a list must give it. CheckerBoard reads each Czech square there two too low."""
    variant, pieces = board.variant.name, board.pieces()

    def number(square):
        return gui_number(square, variant) + 2 * (variant == "czech")

    def code(square):
        return 1 + pieces[square].color + (8 if pieces[square].king else 4)

    numbers = [len(move.captured), code(move.origin), code(move.origin) + 4 * move.crowns]
    numbers += [number(move.origin), number(move.target)]
    for start, landing in pairwise(move.path) if move.captured else ():
        victim = next(square for square in between(start, landing, board.variant) if square in move.captured)
        numbers += [number(landing), number(victim), code(victim)]
    return tuple(numbers)


class Plugin:
    def __init__(self, path):
        self.dll, self.status, self.play_now = (
            ctypes.WinDLL(str(path)),
            ctypes.create_string_buffer(1024),
            ctypes.c_int(),
        )

    def command(self, text):
        reply = ctypes.create_string_buffer(4096)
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

    def movelist(self, board):
        """The entries, and whether CheckerBoard holds the engine to them."""
        reply = self.command(f"get movelist {gui_fen(board)}")
        count, entries, surplus = re.fullmatch(r"movelist (\d+)(?:,((?:[\d,]+;)+)(;?))?", reply).groups("")
        entries = [tuple(map(int, entry.split(","))) for entry in entries.split(";")[:-1]]
        assert (len(entries), len(entries) <= 28, len(reply) < 1024) == (int(count), True, True)
        return entries, not surplus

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


@pytest.mark.parametrize("variant", FOREIGN)
def test_the_move_list_has_every_legal_move(load, variant):
    plugin = load(variant)
    assert (plugin.command("get movelist B:W1:B"), engines()) == ("movelist 0", [])
    for seed in range(150):
        board = random_position(variant, seed)
        legal = sorted(entry(board, move) for move in board.legal_moves)
        if len(legal) <= 28:
            entries, is_binding = plugin.movelist(board)
            assert (sorted(entries), is_binding) == (legal, True), board.fen()


@pytest.mark.parametrize(
    ("variant", "fen", "entries"),
    [
        ("russian", "W:W20:B11,16,24", ["1,5,5,20,27,27,24,6"]),  # W:Wh4:Bf6,g5,g3, which has only a backward capture
        ("italian", "W:W32:BK28", []),  # a man cannot take the king that blocks it
        ("italian", "B:W31:B3", ["0,6,6,3,6", "0,6,6,3,7"]),
        ("italian", "B:W11,13,19,21:B6,9", ["2,6,6,6,22,15,11,5,22,19,5", "2,6,6,9,25,18,13,5,25,21,5"]),
        ("czech", "W:W3:B6,7,14,15", ["2,5,5,5,21,12,8,6,21,16,6", "2,5,5,5,21,14,9,6,21,17,6"]),  # with the same ends
    ],
)
def test_known_move_lists(load, variant, fen, entries):
    count, _, listed = load(variant).command(f"get movelist {fen}").partition(",")
    assert (count, sorted(listed.split(";")[:-1])) == (f"movelist {len(entries)}", entries)


@pytest.mark.parametrize(
    ("variant", "fen", "binds"),
    [
        ("russian", "W:WKc5,Ke5,Kf4,Kd2:BKa3,Kh4", False),
        ("czech", "W:WKc5,Ke5,Kf4,Kd2:BKa3,Kh4", False),
        ("italian", "W:WK9,K10,K11,K12,K21,K22,K23,K24,K32:BK1", True),  # too many even for CheckerBoard's generator
        ("russian", "W:WKa1:Bc7,e7,g7,c5,e5,b4,b2,d2,f2", False),  # 21 moves, but too long a text
    ],
)
def test_a_list_that_does_not_fit_comes_in_pages(load, variant, fen, binds):
    plugin, board, seen = load(variant), Board(variant, fen), set()
    legal = {entry(board, move) for move in board.legal_moves}
    for _ in range(1 + len(legal) // 12):
        first_click, second_click = plugin.movelist(board), plugin.movelist(board)
        entries, is_binding = first_click
        assert (second_click, is_binding, set(entries) < legal) == (first_click, binds, True)
        for origin, moves in Counter(each[3] for each in entries).items():
            assert moves > 1 or sum(each[3] == origin for each in legal) == 1  # or the first click would play it
        assert entry(board, plugin.getmove(board)) in (entries if binds else legal)
        seen.update(entries)
    assert seen == legal


def test_move_lists_can_be_declined(load):
    assert load().command("get movelist B:W1:B") is None
    plugin = load("russian")
    assert [plugin.command(f"get movelist {fen}") for fen in ("", "X:W1:B5", "W:W33:B5", "W:W9:B5 x")] == [None] * 4
    try:
        assert (plugin.command("set listmoves 0"), plugin.command("get movelist B:W1:B")) == ("0", None)
    finally:
        plugin.command("set listmoves 1")


def test_settings(load):
    plugin = load()
    assert [plugin.command(text) for text in ("set hashsize 8", "set hashsize 0", "get hashsize")] == ["8", None, "8"]
    assert plugin.command("set book 3") and plugin.getmove(Board(), 30)
    assert plugin.status.value.startswith(b"book move")
    assert plugin.command("set book 0") and plugin.getmove(Board())
    assert b"depth" in plugin.status.value


def test_the_settings_of_the_databases_reach_the_engine(load):
    plugin, board = load(), Board(fen="W:WK19,K23:B12,K28")
    defaults = {"enable_wld": "1", "max_dbpieces": "24", "dbmbytes": "256"}
    assert {name: plugin.command(f"get {name}") for name in defaults} == defaults
    for name, value, is_won in (("dbmbytes", "8", True), ("enable_wld", "0", False), ("max_dbpieces", "3", False)):
        try:
            assert plugin.command(f"set {name} {value}") == value and plugin.getmove(board, 30 if is_won else 0.01)
            assert (plugin.result == WIN) == is_won
        finally:
            plugin.command(f"set {name} {defaults[name]}")


def test_results_and_history(load):
    plugin = load()
    assert (plugin.getmove(Board(fen="W:WK18,K9:BK10"), 30) is None, plugin.result) == (False, WIN)
    assert (plugin.getmove(Board(fen="W:W:B1")), plugin.result) == (None, LOSS)
    lost = Board(fen="W:WK29:BK4,K3,K2")
    plugin.command("set gamehist W:WK29:BK2,K3,K4 29-25 4-8 25-29 8-4 29-25 4-8 25-29 8-4")
    assert (str(plugin.getmove(lost, 0.2)), plugin.result, plugin.status.value[:8]) == ("29-25", UNKNOWN, b"value=0,")
    plugin.command("set gamehist W:WK1:BK32 1-5 32-27")
    assert plugin.getmove(lost, 0.2, info=1) and not plugin.status.value.startswith(b"value=0,")


@pytest.mark.parametrize("variant", FOREIGN)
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


@pytest.mark.parametrize(("variant", "nowhere"), [("russian", 33), ("czech", 2)])
def test_a_missing_engine_neither_loses_nor_moves(load, folder, variant, nowhere):
    open(f"{folder}/crownhead.ini", "w").close()
    plugin = load(variant)
    assert plugin.command("get movelist B:W1:B") == "movelist 0"
    assert (plugin.movelist(Board(variant)), plugin.getmove(Board(variant))) == (
        ([(0, 6, 6, nowhere, nowhere)], True),
        None,
    )


def test_a_move_list_restarts_an_engine_that_died(load):
    plugin, board = load("russian"), Board("russian")
    listed = plugin.movelist(board)
    engine = engines()[0]
    engine.kill()
    engine.wait()
    assert (plugin.movelist(board), len(listed[0])) == (listed, 7)


def test_a_move_that_will_be_recorded_is_legal_even_if_the_engine_dies(load):
    plugin, board = load("russian"), Board("russian", "W:WKc5,Ke5,Kf4,Kd2:BKa3,Kh4")
    assert not plugin.movelist(board)[1]
    with ThreadPoolExecutor(1) as pool:
        thinking = pool.submit(plugin.getmove, board, 8e6)
        until(lambda: b"depth" in plugin.status.value)
        engines()[0].kill()
        plugin.movelist(Board("russian"))  # must not leave the search waiting for a new engine
        move = thinking.result(60)
    assert (list(plugin.move.target), plugin.status.value[:14]) == (place(move.target, "russian"), b"Crownhead died")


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
