"""Work for any version of Crownhead. Each line of input names a piece, and gets its cost: mostly seconds a unit."""

import os
import random
import shlex
import subprocess
import sys
import tempfile
import time
from functools import cache
from itertools import count
from pathlib import Path

import numpy as np

from engine import Board, Engine, pdn
from engine.batch import Positions
from engine.coach import analyse_game
from engine.endgame import Database
from engine.library import Collection
from engine.library import search as search_games
from engine.match import Match, MatchSettings
from engine.protocols import Limits, open_player

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT / "tests"))
from endgame_support import random_ending  # noqa: E402
from support import CROWNHEAD, random_game  # noqa: E402

PERFT_DEPTHS = {32: 11, 50: 9, 64: 8}  # by the number of squares
# The largest take minutes to build, and each version is measured on the tables that it writes.
KEPT_TABLES = ROOT / "build" / "endgames" / Path(sys.modules["engine"].__file__).parents[2].name
TAGS = {"Event": "Open", "Site": "Town", "Date": "2024.03.01", "Round": "1", "White": "A", "Black": "B", "Result": "*"}
WORDS = {
    "uci": {"start": "uci\nisready", "ready": "readyok", "go": "go infinite", "answer": "bestmove"},
    "hub": {"start": "hub\ninit", "ready": "ready", "go": "level infinite\ngo analyze", "answer": "done"},
}
WORKLOADS = {}


def workload(function):
    WORKLOADS[function.__name__] = function
    return function


def seconds_a_unit(work, clock=time.perf_counter):
    """`work` returns how many units it did."""
    started = clock()
    units = work()
    return (clock() - started) / units


def scratch():
    os.makedirs(os.environ["CROWNHEAD_HOME"], exist_ok=True)
    return Path(tempfile.mkdtemp(dir=os.environ["CROWNHEAD_HOME"]))


@workload
def perft(variant, part):
    board = Board(variant)
    return seconds_a_unit(lambda: board.perft(PERFT_DEPTHS[board.variant.squares]))


@cache
def player_of(variant):
    return Engine(variant, 16, endgame_pieces=0)


@workload
def search(variant, part):
    rows = map(str.split, (ROOT / "src/engine/data/bench.txt").read_text(encoding="ascii").splitlines())
    board = Board(variant, [row[2] for row in rows if variant in row[0].split(",")][part])
    player_of(variant).new_game()
    return seconds_a_unit(lambda: player_of(variant).search(board, nodes=300_000).nodes)


@workload
def memory(variant, part):
    """Megabytes beyond the hash table, with two threads."""
    script = (
        f"import engine; player = engine.Engine({variant!r}, hash_mb=128, threads=2); player.new_game()\n"
        f"player.search(engine.Board({variant!r}), movetime=1)\n"
        "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    return int(subprocess.check_output([sys.executable, "-c", script])) / 1024 - 128


@workload
def games(variant, part):
    def play(total=500):
        rng = random.Random(part)
        for _ in range(total):
            board = Board(variant)
            while not board.is_game_over():
                board.push(rng.choice(board.legal_moves))
        return total

    return seconds_a_unit(play)


@cache
def random_positions(variant, total, seed):
    played = Positions.start(variant, total // 50, threads=1).random_games(seed=seed).positions
    return played[played.move_counts() > 0][:total]


@workload
def batch_search(variant, part):
    positions = random_positions(variant, 1000, part)
    return seconds_a_unit(lambda: len(positions.search(6)))


@workload
def batch_step(variant, part):
    positions = random_positions(variant, 1_000_000, part)
    choices = np.random.default_rng(1).integers(positions.move_counts())
    return seconds_a_unit(lambda: len(positions.step(choices)))


@cache
def game_text(variant, total):
    return "".join(pdn.write_game(pdn.Game.from_board(random_game(variant, seed, 100), TAGS)) for seed in range(total))


def game_file(variant, total):
    path = scratch() / "games.pdn"
    path.write_text(game_text(variant, total), encoding="utf-8")
    return path


@workload
def read(variant, part):
    path = game_file(variant, 1000)
    return seconds_a_unit(lambda: sum(len(game.nodes) for game in pdn.read(path)))


@workload
def index(variant, part):
    path = game_file(variant, 5000)
    return seconds_a_unit(lambda: len(Collection(path)))


@cache
def collection_of(variant):
    return Collection(game_file(variant, 20_000))


@workload
def look_up(variant, part):
    board, collection = random_game(variant, 0, part), collection_of(variant)
    return seconds_a_unit(lambda: bool(search_games([collection], board).games))


@cache
def careless_game(variant, plies=80):
    """Marked moves cost most, and a random game is full of them."""
    for seed in count(1):
        board = random_game(variant, seed, plies)
        if board.ply == plies:
            return pdn.Game.from_board(board)


@workload
def coach(variant, part):
    game = careless_game(variant)
    return seconds_a_unit(lambda: bool(analyse_game(game, nodes=20_000).moves))


@workload
def build(subject, part):
    variant, pieces = subject.split("-")
    database = Database(variant, scratch())
    return seconds_a_unit(lambda: database.build(int(pieces), threads=2) or 1, time.process_time)


@cache
def endings(variant, pieces):
    database, rng = Database(variant, KEPT_TABLES / variant), random.Random(1)
    database.build(pieces)
    boards = (random_ending(database.variant, pieces, rng) for _ in range(200_000))
    return database, np.array([(board.turn, *board.bitboards) for board in boards], np.uint64)


@workload
def probe(subject, part):
    """Random positions, captures included, on one thread. All runs but the first find their pages in memory."""
    variant, pieces = subject.split("-")
    database, rows = endings(variant, int(pieces))
    return seconds_a_unit(lambda: np.count_nonzero(database.probe_many(rows) >= -1))


def launch(protocol):
    return subprocess.Popen([*CROWNHEAD, protocol], stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")


def ask(process, command, answer):
    print(command, file=process.stdin, flush=True)
    return bool(next(line for line in process.stdout if line.startswith(answer)))


@workload
def start(protocol, part):
    started = time.perf_counter()
    with launch(protocol) as process:
        ask(process, WORDS[protocol]["start"], WORDS[protocol]["ready"])
        return time.perf_counter() - started


@workload
def stop(protocol, part):
    """The median of several, since it matters where in its poll the search is caught."""
    words, times = WORDS[protocol], []
    with launch(protocol) as process:
        ask(process, words["start"], words["ready"])
        for _ in range(15):
            ask(process, words["go"], "info")
            time.sleep(0.03)
            times.append(seconds_a_unit(lambda: ask(process, "stop", words["answer"])))
    return np.median(times)


def spec_of(protocol):
    return f"cmd={shlex.quote(shlex.join([*CROWNHEAD, protocol]))}"


@workload
def round_trip(protocol, part):
    """Both ends' work for a search of one ply, 60 plies into a game."""
    board = random_game("international", 1, 60)
    with open_player(spec_of(protocol), "international") as player:
        return seconds_a_unit(lambda: len([player.play(board, Limits(depth=1)) for _ in range(1000)]))


@workload
def referee(protocol, part):
    """Processor time of a match's own process: pipes, referee, clocks, PDN and statistics."""
    path, marks = scratch() / "games.pdn", []
    match = Match(MatchSettings([spec_of(protocol)] * 2, "international", games=41, limits=Limits(depth=1)))
    match.play(path, on_game=lambda record: marks.append(time.process_time()))
    _, *timed = pdn.read(path)  # The first game's time includes starting the engines.
    return (marks[-1] - marks[0]) / sum(bool(node.comment) for game in timed for node in game.nodes)


if __name__ == "__main__":
    for name, subject, part in map(str.split, sys.stdin):
        print(WORKLOADS[name](subject, int(part)), flush=True)
