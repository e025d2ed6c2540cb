import asyncio
import math
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import PRESS_CTRL_C

import engine
from engine import Board, Clock, Engine, Limits, Score
from engine.search.budget import allocate
from engine.search.weights import load_weights


@pytest.fixture
def player():
    with Engine(hash_mb=1) as made:
        yield made


@pytest.mark.parametrize(
    "limit", [{"movetime": 0}, {"movetime": -1}, {"nodes": 1}, {"clock": Clock(0)}, {"clock": Clock(-0.5, 1, 3)}]
)
def test_no_time_still_gives_a_legal_move(player, limit):
    assert player.search(Board(), **limit).move in Board().legal_moves


def test_each_depth_is_reported(player):
    reports = []
    result = player.search(Board(), depth=5, on_info=reports.append)
    assert [report.depth for report in reports] == [1, 2, 3, 4, 5]
    assert reports[-1] == result


def test_searchmoves(player):
    lines = player.search(Board(), depth=4, searchmoves=["9-13", "12-16", "9-13"], multipv=5).lines
    assert sorted(str(line.move) for line in lines) == ["12-16", "9-13"]
    assert str(player.search(Board(), depth=4, searchmoves="9-13").move) == "9-13"


def test_an_error_in_the_listener_reaches_the_caller(player):
    with pytest.raises(ZeroDivisionError):
        player.search(Board(), depth=5, on_info=lambda _: 1 / 0)
    assert player.search(Board(), depth=2).move


def test_an_infinite_search_keeps_the_engine_busy_until_stopped(player):
    reported = threading.Event()
    search = player.start(Board(), depth=1, infinite=True, on_info=lambda _: reported.set())
    assert reported.wait(60)
    assert not search.done
    for refused in (lambda: player.search(Board(), depth=1), player.new_game, lambda: player.set_option("Hash", 2)):
        with pytest.raises(RuntimeError, match="is searching"):
            refused()
    search.stop()
    assert search.wait().move in Board().legal_moves


def test_pondering_ignores_the_clock_until_the_hit(player):
    deep = threading.Event()
    search = player.start(Board(), movetime=0, ponder=True, on_info=lambda info: info.depth > 11 and deep.set())
    assert deep.wait(60)
    search.ponderhit()
    assert search.wait().depth > 11


def test_a_ponder_hit_after_a_long_think_is_answered_at_once(player):
    reports, long_enough = [], threading.Event()

    def on_info(info):
        reports.append(info)
        if info.seconds > allocate(Limits(clock=Clock(2)), 0).target and not long_enough.is_set():
            long_enough.set()
            search.ponderhit()
            reports.clear()

    search = player.start(Board(), clock=Clock(2), ponder=True, on_info=on_info)
    assert search.wait().move
    assert (long_enough.is_set(), len(reports) <= 1) == (True, True)


def test_a_dropped_engine_is_freed_at_once():
    player = Engine(hash_mb=1)
    player.search(Board(), depth=2)
    dropped = weakref.ref(player)
    del player
    assert dropped() is None


def test_closing_stops_the_search():
    player = Engine(hash_mb=1)
    search = player.start(Board(), infinite=True)
    player.close()
    assert search.wait().move
    with pytest.raises(RuntimeError, match="closed"):
        player.search(Board())


def test_a_closed_engine_has_no_search_running():
    def search_until_closed(player):
        with pytest.raises(RuntimeError, match="closed"):
            while True:
                player.search(Board(), depth=100)

    for _ in range(30):
        player = Engine(hash_mb=1)
        search = player.start(Board(), infinite=True, on_info=lambda _: time.sleep(0.001))
        time.sleep(0.002)
        player.close()
        assert search.done
        player = Engine(hash_mb=1)
        with ThreadPoolExecutor(1) as pool:
            searching = pool.submit(search_until_closed, player)
            player.close()
            searching.result(60)


def test_the_listener_may_close_the_engine_but_not_wait_for_its_search(player):
    started = queue.SimpleQueue()
    search = player.start(Board(), infinite=True, on_info=lambda _: started.get().wait())
    started.put(search)
    with pytest.raises(RuntimeError, match="cannot wait for its own search"):
        search.wait()
    assert player.search(Board(), depth=100, on_info=lambda _: player.close()).move


def test_engines_of_different_variants_run_at_once():
    def search(variant):
        return Engine(variant, hash_mb=1).search(Board(variant), nodes=50_000)._replace(seconds=0)

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(search, engine.VARIANTS)) == list(map(search, engine.VARIANTS))


def test_threads_agree_on_a_proven_win():
    player = Engine("international", hash_mb=1, threads=4, endgame_pieces=0)
    result = player.search(Board("international", "W:WK42:B22"), depth=20)
    assert result.score.win_in == 7


@pytest.mark.parametrize(
    "options", [{"hash_mb": 0}, {"hash_mb": 10**6}, {"threads": 10**4}, {"level": "wizard"}, {"colour": "red"}]
)
def test_absurd_settings_are_refused_and_change_nothing(player, options):
    before = dict(player.options)
    with pytest.raises(ValueError):
        player.configure({"MultiPV": 3} | options)
    assert player.options == before


@pytest.mark.parametrize(
    "limit", [{"depth": 0}, {"depth": 10**9}, {"nodes": -1}, {"movetime": float("nan")}, {"multipv": 0}]
)
def test_absurd_limits_are_refused(player, limit):
    with pytest.raises(ValueError):
        player.search(Board(), **limit)


def test_a_board_of_another_variant_is_refused(player):
    with pytest.raises(ValueError, match="the board is russian, but this engine plays american"):
        player.search(Board("russian"))


@pytest.mark.parametrize("clock", [Clock(60), Clock(1, 0.01), Clock(0.05, 10), Clock(10, 0, 1), Clock(10, 0, 40)])
def test_a_budget_stays_inside_the_clock(clock):
    budget = allocate(Limits(clock=clock), overhead=0.01)
    assert 0 < budget.target < budget.limit < clock.remaining - 0.01


@pytest.mark.parametrize(("seconds", "increment", "lag"), [(60, 0, 0.1), (60, 0, 0.3), (60, 0.1, 0.4), (5, 0, 0.01)])
def test_a_long_game_over_a_slow_link_is_not_lost_on_time(seconds, increment, lag):
    for _ in range(130):
        budget = allocate(Limits(clock=Clock(seconds, increment)), overhead=lag)
        seconds -= min(2 * budget.target, budget.limit) + lag
        assert seconds > 0
        seconds += increment


def test_fewer_moves_to_go_get_more_time_each():
    assert allocate(Limits(clock=Clock(10, 0, 2)), 0).target > allocate(Limits(clock=Clock(10, 0, 20)), 0).target
    assert allocate(Limits(clock=Clock(10, 1)), 0).target > allocate(Limits(clock=Clock(10)), 0).target


def test_scores():
    assert [str(score) for score in (Score(35), Score.from_win_in(7), -Score.from_win_in(7))] == [
        "+0.35",
        "win in 7",
        "loss in 7",
    ]
    assert Score(0).expected == 0.5 < Score(100).expected < Score(300).expected < Score.from_win_in(9).expected == 1


@pytest.mark.parametrize("variant", engine.VARIANTS)
def test_the_expected_result_follows_the_scale_of_the_weights(variant, tmp_path):
    load_weights(engine.get_variant(variant))._replace(man_logit=3.0).write(tmp_path / "steep.weights")
    board, reports = Board(variant), []
    with Engine(variant, 1, weights=str(tmp_path / "steep.weights")) as player:
        player.set_option("Hash", 2)
        result = player.search(board, depth=3, multipv=2, on_info=reports.append)
        scores = [player.evaluate(board), result.score, result.lines[1].score, reports[0].lines[0].score]
    for score in (*scores, -result.score, pickle.loads(pickle.dumps(result.score))):
        logit = math.log(score.expected / (1 - score.expected))
        assert score.man_logit == 3 and score == Score(score.value)
        assert 100 * math.sinh(logit / 2) / math.sinh(3 / 2) == pytest.approx(score.value, abs=1e-6)
    assert Score(100).on_scale(math.log(9)).expected == pytest.approx(0.9)


ON_A_SMALL_STACK = """
import sys, threading
import engine, engine.batch, engine.endgame, engine.learn.selfplay, engine.search.weights
# Python 3.14 keeps half of such a stack in reserve, which leaves too little to import anything.
import concurrent.futures.thread, engine.endgame.advice, engine.endgame.building.builder
from engine import Board, Engine

def work():
    for variant in engine.VARIANTS.values():
        board = Board(variant)
        board.perft(6), board.push(str(board.legal_moves[0])), engine.batch.Positions.start(variant, 2).search(4)
        Engine(variant, hash_mb=1, threads=2).search(board, depth=9)
        engine.learn.selfplay.Player(variant, engine.search.weights.load_weights(variant), 1, 50)(range(1))
    ending = Board(fen="W:WK29:BK4", no_progress_moves=1000)
    Engine(hash_mb=1, endgame_pieces=0).search(ending, depth=100, nodes=2_000_000)
    database = engine.endgame.Database("american", sys.argv[1])
    database.build(4)
    database.build(kings := Board(fen="W:WK1,K2,K3:BK31,K32")), database.best_line(kings)
    print(database.is_in_time(Board(fen="W:W13,25:B3,4", no_progress_moves=30)))

threading.stack_size(64 << 10)
thread = threading.Thread(target=work)
thread.start()
thread.join()
"""


def test_the_core_runs_on_a_small_stack(tmp_path):
    try:
        threading.stack_size(threading.stack_size(64 << 10))
    except ValueError:
        pytest.skip("this system has no stacks so small")
    done = subprocess.run([sys.executable, "-c", ON_A_SMALL_STACK, tmp_path], capture_output=True, text=True)
    assert (done.returncode, done.stderr, bool(done.stdout)) == (0, "", True)


@pytest.mark.parametrize(
    "call",
    [
        "engine.Board('turkish').perft(30)",
        "engine.Engine(hash_mb=1).search(engine.Board(), depth=100)",
        "engine.Engine(hash_mb=1, threads=2).search(engine.Board(), depth=100)",
        "from engine.learn.selfplay import Player; from engine.search.weights import load_weights;"
        "v = engine.Board().variant; Player(v, load_weights(v), 1, 10**6)(range(100))",
        "engine.batch.Positions.start('american', 5000).search(100)",
    ],
)
def test_ctrl_c_interrupts(call):
    script = (
        "import engine.batch, os, signal, threading\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        f"threading.Timer(0.3, {PRESS_CTRL_C}).start()\n{call}"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=60)
    status = 0xC000013A if sys.platform == "win32" else -signal.SIGINT
    assert (done.returncode, done.stderr.splitlines()[-1]) == (status, "KeyboardInterrupt")


def test_an_awaited_search_equals_a_plain_one_and_stops_when_cancelled():
    async def use(player, board):
        thinking = asyncio.Event()
        loop = asyncio.get_running_loop()
        endless = asyncio.create_task(
            player.search_async(board, movetime=3600, on_info=lambda _: loop.call_soon_threadsafe(thinking.set))
        )
        await thinking.wait()
        endless.cancel()
        with pytest.raises(asyncio.CancelledError):
            await endless
        player.new_game()
        return await player.search_async(board, depth=8)

    with engine.Engine(hash_mb=1) as player, engine.Engine(hash_mb=1) as plain:
        awaited, expected = asyncio.run(use(player, engine.Board())), plain.search(engine.Board(), depth=8)
    assert (awaited.lines, awaited.nodes) == (expected.lines, expected.nodes)
