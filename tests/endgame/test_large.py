"""Tables of format 2: their solver, their files, and builds within limits."""

import errno
import os
import random
import shutil
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import permutations

import pytest
from endgame_support import contents, flip, random_boards
from support import variants_with_quick

from engine import VARIANTS, Board, Engine, Piece
from engine.endgame import Database, DatabaseError, Material, files
from engine.endgame._lookahead import AS_FAST, TOO_LATE, Lookahead
from engine.endgame.building import builder, checker, large, stints
from engine.endgame.building.store import Store
from engine.endgame.files import Counting
from engine.endgame.groups import Group, PartKey
from engine.endgame.shelf import Shelf

slow = pytest.mark.slow
ENDING = Board(fen="W:WK4,5,K15:BK1,K16")  # 59 plies before a man can move
TABLE = "1m2k-0m2k.egdb"
MATERIAL = Material(1, 2, 0, 2)


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    database = Database("american", tmp_path_factory.mktemp("reference"))
    database.build(ENDING, threads=2)
    return database


@pytest.fixture
def folder(reference, tmp_path, monkeypatch):
    """The user's copy of those tables."""
    monkeypatch.setenv("CROWNHEAD_HOME", str(tmp_path))
    return shutil.copytree(reference.folder, tmp_path / "endgames/american")


@pytest.fixture
def short_stints(monkeypatch):
    monkeypatch.setattr(stints, "_STINT_WORK", 1)
    stints.divide.cache_clear()
    yield
    stints.divide.cache_clear()


def count_by(monkeypatch, counting):
    for module in (large, stints):
        monkeypatch.setattr(module, "counting_for", lambda variant: counting)


def check_counts(database, pieces):
    worker, tallies = large.Worker(database.variant, database.folder, 1 << 30), database.tallies()
    worker.open()
    for material in (each for each in tallies if each.pieces == pieces and each == each.stronger_first()):
        division = stints.divide(database.variant, material)
        found = {key: tally for stint in division.stints for key, _, tally in worker.solve_stint(stint, Counting(8, 0))}
        expected = [tallies[side][:3] for side in (material, material.swapped())[: material.sides]]
        assert [tally[:3] for tally in stints.total_tallies(material, found)] == expected, material
    worker.close()


@pytest.mark.parametrize("variant", VARIANTS)
def test_both_solvers_count_three_pieces_alike(built, variant):
    check_counts(built(variant, 3), 3)


@pytest.mark.parametrize("variant", variants_with_quick("russian", "italian", "frisian"))
def test_both_solvers_count_four_pieces_alike(built, variant):
    check_counts(built(variant, 4), 4)


@slow
@pytest.mark.parametrize("variant", VARIANTS)
def test_five_pieces_follow_from_the_move_generator(tmp_path, variant):
    database = Database(variant, tmp_path)
    men = 0 if database.variant.limits_king_steps else 1
    database.build(next(random_boards(database.variant, Material(men, 3 - men, men, 2 - men), random.Random(1))))
    assert database.verify() > 10_000_000


@pytest.mark.parametrize("variant", ["american", "russian", "international", "frisian"])
def test_no_capture_lands_a_man_in_a_full_row(variant):
    variant, asked = Board(variant).variant, set()
    full_row = (1,) * (variant.squares // variant.size)
    key = PartKey(Group((*full_row, 3), 0), Group((variant.size - 3,), 1))
    with closing(Store(variant, 1 << 28, lambda key, part: not asked.add(key))) as store:
        store.settle_captures(key, store.blank(key))
    assert asked and all(each.words(variant) for each in asked)


def test_a_build_for_one_ending_holds_only_what_it_leads_to(reference):
    assert set(contents(reference.folder)) == {f"{each}.egdb" for each in MATERIAL.needed_tables()}
    assert (reference.pieces, reference.probe(ENDING)) == (0, ("win", 59, False))
    assert reference.probe(Board(fen="W:WK4,5,15:BK1,K16")) is None
    assert reference.verify() == sum(sum(tally[:3]) for tally in reference.tallies().values())


def test_distances_fall_by_one_through_every_stage(reference):
    board, distances = ENDING.copy(), []
    for move in reference.best_line(ENDING)[:59]:
        distances.append(reference.probe(board).plies)
        board.push(move)
    assert (distances, board.reversible_plies) == (list(range(59, 0, -1)), 0)


def test_a_table_may_have_many_stages(reference, folder, monkeypatch):
    count_by(monkeypatch, Counting(2, 100))
    (folder / TABLE).unlink()
    Database().build(ENDING)
    boards = [ENDING, *random_boards(ENDING.variant, MATERIAL, random.Random(1), 300)]
    assert contents(folder)[TABLE] != contents(reference.folder)[TABLE]
    assert list(map(Database().probe, boards)) == list(map(reference.probe, boards))


def before_a_capture(board):
    """The positions from which one king's jump over another leads to this one."""
    pieces, mover = board.pieces(), board.turn.opponent
    for target in (square for square, piece in pieces.items() if piece.color is mover):
        for origin, victim in permutations(set(range(max(target - 9, 1), min(target + 10, 33))) - pieces.keys(), 2):
            others = {square: piece for square, piece in pieces.items() if square != target}
            before = Board.from_pieces(
                board.variant, mover, others | {origin: pieces[target], victim: Piece(board.turn, True)}
            )
            if [(move.target, len(move.captured)) for move in before.legal_moves] == [(target, 1)]:
                yield before


def test_the_tables_vouch_only_for_what_keeps_within_the_count(tmp_path, monkeypatch):
    """Three kings take up to 49 plies against two, and every ending after that is in time."""
    variant, idle_plies = ENDING.variant, 40
    count_by(monkeypatch, Counting(8, idle_plies))
    database = Database(variant, tmp_path)
    database.build(Board(fen="W:WK1,K2,K3:BK30,K31,K32"))
    shelf, verdicts = Shelf(variant, tmp_path, 16), Counter()

    def is_vouched(board, moves=idle_plies // 2):
        board = Board(variant, board.fen(), no_progress_moves=moves)
        return Lookahead(shelf.horizons(board.rule_set)).timing(board) == AS_FAST  # with no probes to look ahead

    board = Board(variant, database.tallies()[Material(0, 3, 0, 2)].longest_fen)
    for move in database.best_line(board)[:20]:
        board.push(move)
        is_in_time = database.probe(board).plies <= idle_plies
        assert (is_vouched(board), is_vouched(board, 15)) == (is_in_time, False)
        for before in (each for each in before_a_capture(board) if each.material == (0, 3, 0, 3)):
            assert is_vouched(before) == is_in_time
            verdicts[is_in_time] += 1
    assert min(verdicts[True], verdicts[False]) >= 2
    assert database.verify(5) > 2_000_000


def test_the_doubts_agree_with_a_search_through_tables_that_have_none(tmp_path, monkeypatch):
    variant, moves, lookaheads, verdicts = ENDING.variant, 17, [], Counter()
    for idle_plies in (2 * moves, 0):
        count_by(monkeypatch, Counting(8, idle_plies))
        database = Database(variant, tmp_path / str(idle_plies))
        database.build(Board(fen="W:WK1,K2,K3:BK31,K32"))
        shelf = Shelf(variant, database.folder, 16)
        lookaheads.append(Lookahead(shelf.horizons(Board(variant, no_progress_moves=moves).rule_set)))
    vouching, searching = lookaheads
    for start in random_boards(variant, Material(0, 3, 0, 2), random.Random(4), 100):
        board = Board(variant, start.fen(), no_progress_moves=moves)
        for move in database.best_line(start)[:3]:
            searching.probes_left = 10**6
            verdicts[vouching.timing(board) == AS_FAST, searching.timing(board), board.reversible_plies > 0] += 1
            board.push(move)
    assert verdicts[True, TOO_LATE, False] == verdicts[True, TOO_LATE, True] == verdicts[False, AS_FAST, False] == 0
    assert min(verdicts[False, TOO_LATE, False], verdicts[True, AS_FAST, False], verdicts[True, AS_FAST, True]) >= 4


def test_the_least_memory_gives_the_same_files_and_less_is_refused(reference, folder, short_stints):
    (folder / TABLE).unlink()
    least = -(-Database().plan(ENDING).estimate().memory_bytes >> 20)
    with pytest.raises(ValueError, match=f"need {least} MB of memory, and the limit is {least - 1} MB"):
        Database().build(ENDING, memory_mb=least - 1)
    Database().build(ENDING, threads=3, memory_mb=least)
    assert contents(folder) == contents(reference.folder)


def test_small_tables_must_fit_this_machine_though_a_cluster_builds_the_rest(tmp_path, monkeypatch):
    monkeypatch.setattr(builder, "physical_memory", lambda: 1 << 20)
    with pytest.raises(ValueError, match="of memory, and there are 1 MB"):
        Database("american", tmp_path).build(ENDING, cluster="127.0.0.1:1")
    assert not contents(tmp_path)


def test_parts_that_are_not_kept_are_unpacked_again(reference, folder):
    (folder / TABLE).unlink()
    worker = large.Worker(ENDING.variant, folder, 1)
    for stint in [*range(len(stints.divide(ENDING.variant, MATERIAL).stints)), None]:
        worker(large.Job(MATERIAL, stint))
    worker.close()
    assert contents(folder) == contents(reference.folder)


def test_a_full_disk_costs_only_the_stint_in_hand(reference, folder, short_stints, monkeypatch):
    (folder / TABLE).unlink()
    whole, room, solved = Database().plan(ENDING).estimate(), iter(range(4)), []

    def fsync(descriptor):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(os, "fsync", fsync)
        Database().build(ENDING)
    assert 0 < Database().plan(ENDING).estimate().seconds < whole.seconds / 2
    spoilt = folder / "1m2k-0m2k.work/1.stint"
    spoilt.write_bytes(flip(spoilt.read_bytes(), spoilt.stat().st_size - 9))
    keep = stints.Unfinished.keep
    monkeypatch.setattr(stints.Unfinished, "keep", lambda *arguments: [solved.append(arguments[1]), keep(*arguments)])
    Database().build(ENDING)
    assert (sorted(solved), contents(folder)) == ([1, 4, 5, 6], contents(reference.folder))
    assert len(list(folder.iterdir())) == len(contents(folder))


def test_no_changed_byte_gives_a_wrong_answer(reference, folder):
    rng, sound = random.Random(3), contents(folder)[TABLE]
    rows = [(board.turn, *board.bitboards) for board in random_boards(ENDING.variant, MATERIAL, rng, 500)]
    answers, refusals = reference.probe_many(rows), 0
    for at in [*rng.sample(range(1500), 12), *rng.sample(range(len(sound)), 12)]:
        (folder / TABLE).write_bytes(flip(sound, at))
        found = Database().probe_many(rows)
        assert ((found == answers) | (found == -128)).all()
        refusals += -128 in found
    assert refusals > 15
    with pytest.raises(DatabaseError, match=f"{TABLE} is damaged"):
        Database().verify()
    Database().build(ENDING)
    assert contents(folder)[TABLE] == sound


def test_verify_finds_wrong_values_behind_good_checksums(folder, monkeypatch):
    monkeypatch.setattr(checker, "_SAMPLE", 20_000)
    (folder / TABLE).unlink()
    with monkeypatch.context() as patch:
        patch.setattr(PartKey, "advances", lambda key: {})
        Database().build(ENDING)
        with pytest.raises(DatabaseError, match=rf"{TABLE} is wrong about [WB]:W"):  # as if the solver were at fault
            Database().verify()
    with pytest.raises(DatabaseError, match=f"{TABLE} is wrong about some positions"):
        Database().verify()


def test_a_small_table_cannot_have_this_format(folder):
    fields = {"tallies": [[0, 0, 0, 0, None]], "stage_plies": 8, "idle_plies": 0, "doubted": [], "streams": [16]}
    files.write_file(folder / "0m1k-0m1k.egdb", 2, ENDING.variant, Material(0, 1, 0, 1), fields, [bytes(16)])
    assert "makes no sense" in str(Database().faults[0])


def test_threads_share_a_cache_that_is_too_small(reference):
    rng, cramped = random.Random(2), Database("american", reference.folder, cache_mb=1)
    boards = [board for each in reference.tallies() for board in random_boards(ENDING.variant, each, rng, 80)]
    rows = [(board.turn, *board.bitboards) for board in boards]
    expected = reference.probe_many(rows).tolist()
    assert cramped.probe_many(rows).tolist() == expected
    loads = cramped.prober.cache.loads
    with ThreadPoolExecutor(4) as pool:
        assert [found.tolist() for found in pool.map(cramped.probe_many, [rows] * 12)] == [expected] * 12
    assert cramped.prober.cache.loads > 2 * loads


def test_a_search_is_the_same_with_any_cache(folder):
    board = Board(fen="W:WK4,5,K15,K22:BK1,K16,K28")
    small, roomy = (Engine(hash_mb=1, endgame_cache_mb=size).search(board, nodes=30_000) for size in (1, 64))
    assert small.endgame_hits > 100 and small[1:3] == roomy[1:3] and small.nodes == roomy.nodes


def test_a_win_is_kept_when_there_is_no_time_to_measure_it(reference, folder):
    board = ENDING.copy()
    board.push(Engine(hash_mb=1).search(board, movetime=0).move)
    assert reference.probe(board).value == "loss"
