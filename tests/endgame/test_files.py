"""Interrupted builds, and files that must not be trusted."""

import errno
import os
import random
import shutil
import subprocess
import time

import pytest
from endgame_support import contents, flip, random_ending
from support import CROWNHEAD

from engine import Board, Engine
from engine.endgame import Database, DatabaseError, files

TABLE = "0m2k-0m1k.egdb"
IN_TABLE = "W:WK18,K19:BK1"


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda data: b"", "is truncated"),
        (lambda data: data[:100], "is truncated"),
        (lambda data: data[:-1], "is truncated"),
        (lambda data: data + b"\0", "is too long"),
        (lambda data: b"1. 11-15 23-19 *\n" * 9, "is not a Crownhead endgame table"),
        (lambda data: flip(data, 8), "has format version 17, not 1 or 2"),
        (lambda data: flip(data, 60), "a checksum is wrong"),
        (lambda data: flip(data, 2000), "a checksum is wrong"),
    ],
)
def test_a_spoilt_file_is_named_never_used_and_rebuilt(spare, spoil, message):
    sound = contents(spare)
    (spare / TABLE).write_bytes(spoil(sound[TABLE]))
    database = Database()
    assert database.probe(Board(fen=IN_TABLE)) is None
    assert [(fault.path.name, message in str(fault)) for fault in database.faults] == [(TABLE, True)]
    with pytest.raises(DatabaseError, match=message):
        database.verify()
    assert database.plan(3).estimate().tables == 1
    database.build(3)
    assert (database.faults, contents(spare)) == ([], sound)


def test_foreign_files_are_refused(built, spare, tmp_path):
    Database("russian", tmp_path / "russian").build(3)
    shutil.copy(tmp_path / "russian" / TABLE, spare)
    shutil.copy(spare / "1m1k-0m1k.egdb", spare / "1m1k-1m0k.egdb")
    database = Database()
    assert [fault.cause for fault in database.faults] == [
        "was built for other rules than those of American checkers",
        "holds other material than its name says",
    ]
    assert database.pieces == 2


def test_no_changed_byte_gives_a_wrong_answer(spare):
    rng, database = random.Random(3), Database()
    boards = [random_ending(database.variant, 3, rng) for _ in range(300)]
    answers = [database.probe(board) for board in boards]
    del database
    refusals = 0
    for name, data in list(contents(spare).items()) * 8:
        (spare / name).write_bytes(flip(data, rng.randrange(len(data))))
        found = list(map(Database().probe, boards))
        assert all(entry in (None, answer) for entry, answer in zip(found, answers, strict=True))
        refusals += None in found
        (spare / name).write_bytes(data)
    assert refusals > 30


def test_verify_finds_wrong_values_behind_good_checksums(tmp_path, monkeypatch, request):
    files.stream_seed.cache_clear()
    request.addfinalizer(files.stream_seed.cache_clear)
    monkeypatch.setattr(files, "_rules", lambda variant: {})
    for variant in ("american", "russian"):
        Database(variant, tmp_path / variant).build(2)
    shutil.copy(tmp_path / "russian/0m1k-0m1k.egdb", tmp_path / "american")
    with pytest.raises(DatabaseError, match=r"0m1k-0m1k\.egdb is wrong about W:WK\d+:BK\d+"):
        Database("american", tmp_path / "american").verify()


def test_verify_finds_a_missing_table(spare):
    (spare / TABLE).unlink()
    with pytest.raises(DatabaseError, match=f"{TABLE} is missing"):
        Database().verify()


def test_an_engine_plays_on_and_tells_of_damage_once(spare, capfd):
    (spare / TABLE).write_bytes(flip((spare / TABLE).read_bytes(), 2000))
    board = Board(fen=IN_TABLE)
    with Engine(hash_mb=1) as player:
        assert player.take_notices() == []
        assert player.search(board, depth=4).move in board.legal_moves
        assert [TABLE in notice and "is damaged" in notice for notice in player.take_notices()] == [True]
        assert player.take_notices() == []
    assert capfd.readouterr() == ("", "")


def test_a_full_disk_loses_nothing(spare, tmp_path, monkeypatch):
    folder, room = tmp_path / "small", iter(range(5))

    def fsync(descriptor):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch, pytest.raises(OSError, match=r"No space.*egdb"):
        patch.setattr(os, "fsync", fsync)
        Database("american", folder).build(3)
    assert len(list(folder.iterdir())) == len(contents(folder).items() & contents(spare).items()) == 5
    Database("american", folder).build(3, threads=1)
    assert contents(folder) == contents(spare)


def test_a_killed_build_resumes_to_the_same_files(built, tmp_path, monkeypatch):
    expected = contents(built("russian", 4).folder)
    monkeypatch.setenv("CROWNHEAD_HOME", str(tmp_path))
    database = Database("russian")
    command = [*CROWNHEAD, "endgame", "build", "--variant", "russian", "--pieces", "5"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None and len(list(database.folder.glob("*.egdb"))) < 12:
            time.sleep(0.005)
        process.kill()
    leftover = database.folder / f"{TABLE}.1.partial"
    leftover.write_bytes(b"CROWN")
    os.utime(leftover, (0, 0))
    assert Database("russian").faults == []
    database.build(4, threads=3)
    assert database.pieces == 4
    assert all(expected.get(name, data) == data for name, data in contents(database.folder).items())
    assert not leftover.exists()


def test_a_build_beyond_the_machine_is_refused_at_once(tmp_path):
    with pytest.raises(ValueError, match="MB of memory"):
        Database("turkish", tmp_path).build(8)
    with pytest.raises(ValueError, match="pieces must be between 2 and 8"):
        Database("turkish", tmp_path).build(9)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("spoil", [lambda data: b"", lambda data: bytes(len(data)), lambda data: data[::-1]])
def test_files_may_be_overwritten_while_they_are_in_use(spare, spoil):
    rng, sound = random.Random(4), contents(spare)
    boards = [random_ending(Board().variant, 3, rng) for _ in range(200)]
    answers = list(map(Database().probe, boards))
    database = Database()
    assert database.probe(boards[0]) == answers[0]
    for name, data in sound.items():
        (spare / name).write_bytes(spoil(data))
    found = list(map(database.probe, boards))
    assert all(entry in (None, answer) for entry, answer in zip(found, answers, strict=True))
    assert (found[0], None in found, "changed while in use" in str(database.faults[0])) == (answers[0], True, True)
    database.build(3)
    assert contents(spare) == sound
