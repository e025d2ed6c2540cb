import json
import random

import pytest
from support import crownhead

from engine import Board, Engine, get_variant
from engine._support.paths import SHIPPED_DATA
from engine.cli import run
from engine.learn.book import BookBuilder
from engine.match.openings import load_openings
from engine.search.book import Book, BookError, Record, book_key, find_book, ordered_moves

AMERICAN = get_variant("american")
NODES = 300


def board_after(moves, variant=AMERICAN):
    board = Board(variant)
    for move in moves.split():
        board.push(move)
    return board


@pytest.fixture
def small_book(tmp_path):
    """12-16 scores well too, but leads out of the book."""
    wanted = {"": {"11-15": 10, "9-14": 7, "12-16": 9, "9-13": -20}, "11-15": {"23-19": -10}, "11-15 23-19": {}}
    records = {}
    for moves, scores in (wanted | {"9-14": {}, "9-13": {}}).items():
        board = board_after(moves)
        records[book_key(board)] = Record(board.ply, tuple(scores.get(str(move), -50) for move in ordered_moves(board)))
    Book(AMERICAN, records).write(tmp_path / "small.book")
    return tmp_path / "small.book"


def test_keys_never_change():
    assert book_key(Board()) == 0x95BEF308D426B859


@pytest.mark.parametrize(
    ("variety", "moves"), [(0, {"11-15"}), (3, {"11-15", "9-14"}), (30, {"11-15", "9-14", "9-13"})]
)
def test_variety_widens_the_choice(small_book, variety, moves):
    with Engine(hash_mb=1, book=True, book_file=small_book, book_variety=variety, seed=1) as player:
        results = [player.search(Board(), depth=1) for _ in range(400)]
    assert {(str(result.move), result.nodes) for result in results} == {(move, 0) for move in moves}


@pytest.mark.parametrize(
    ("options", "limits"),
    [
        ({"book": False}, {}),
        ({"level": "medium"}, {}),
        ({"book_ply": 1}, {}),
        ({}, {"multipv": 2}),
        ({}, {"searchmoves": ["22-18"]}),
    ],
)
def test_when_the_book_is_not_used(small_book, options, limits):
    board = Board(fen=board_after("11-15").fen())
    with Engine(hash_mb=1, book=True, book_file=small_book) as player:
        assert str(player.search(board, depth=2).move) == "23-19"
        player.configure(options)
        assert player.search(board, depth=2, **limits).nodes > 0


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda data: b"", "is not a Crownhead book"),
        (lambda data: data[:-1], "truncated or damaged"),
        (lambda data: data + b"x", "truncated or damaged"),
        (lambda data: data[:60] + bytes([data[60] ^ 1]) + data[61:], "truncated or damaged"),
        (lambda data: data[:8] + b"\2" + data[9:], "format version 2"),
        (lambda data: data.replace(b"american", b"russian\0"), "a book for russian, not for american"),
    ],
)
def test_a_bad_book_is_refused_and_changes_nothing(small_book, spoil, message):
    data = spoil(small_book.read_bytes())
    small_book.write_bytes(data)
    with Engine(hash_mb=1, book=True) as player:
        with pytest.raises(BookError, match=message):
            player.set_option("BookFile", small_book)
        assert player.options["book_file"] == ""
    with pytest.raises(BookError, match=message):
        BookBuilder(AMERICAN, small_book)
    assert small_book.read_bytes() == data


def test_a_missing_book_is_mentioned(tmp_path):
    with pytest.raises(BookError, match="cannot read the book"):
        Engine(book=True, book_file=tmp_path / "none.book")
    with Engine("brazilian", hash_mb=1, book=True) as player:
        assert player.search(Board("brazilian"), depth=2).nodes > 0
        assert player.take_notices() == [
            "there is no book for this variant; `crownhead book --variant brazilian` builds one"
        ]


@pytest.mark.parametrize("variant", ["american", "international", "russian", "turkish"])
def test_shipped_books_are_small_and_varied(variant):
    assert (SHIPPED_DATA / "books" / f"{variant}.book").stat().st_size <= 1_000_000
    book, rng, games = find_book(get_variant(variant)), random.Random(1), set()
    for _ in range(30):
        board = Board(variant)
        while line := book.choose(board, 10, 100, rng):
            board.push(line.move)
        games.add(board.fen())
    assert len(games) > 2


@pytest.mark.parametrize("variant", ["american", "turkish"])
def test_scores_are_backed_up_through_the_book(tmp_path, variant):
    book = BookBuilder(get_variant(variant), tmp_path / "b").grow(40, NODES)
    seen, waiting = set(), [Board(variant)]
    while waiting:
        board = waiting.pop(0)
        if board.key not in seen:
            seen.add(board.key)
            assert book.records[book_key(board)].ply == board.ply
            for move, score in book.scores(board).items():
                after = board.copy()
                after.push(move)
                if replies := book.scores(after):
                    assert score == -max(replies.values())
                    waiting.append(after)
    assert len(seen) == len(book.records) == 40


def test_threads_do_not_change_the_book(tmp_path):
    books = [BookBuilder(AMERICAN, tmp_path / str(threads)).grow(30, NODES, threads) for threads in (1, 3)]
    assert books[0].records == books[1].records


def test_an_interrupted_build_keeps_its_work(tmp_path):
    def interrupt(done):
        if done == 11:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        BookBuilder(AMERICAN, tmp_path / "b").grow(30, NODES, 2, interrupt)
    kept, steps = Book.read(tmp_path / "b", AMERICAN), []
    book = BookBuilder(AMERICAN, tmp_path / "b").grow(30, NODES, progress=steps.append)
    assert steps == list(range(12, 31))
    assert kept.records.keys() < book.records.keys()


def test_the_command_builds_the_book_that_the_engine_then_uses(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("CROWNHEAD_HOME", str(tmp_path))

    def report(*arguments):
        assert run(["book", "--variant", "brazilian", "--nodes", str(NODES), "--json", *arguments]) == 0
        return json.loads(capsys.readouterr().out)

    assert run(["book", "--variant", "brazilian", "--show"]) == 1
    assert "there is no book for brazilian" in capsys.readouterr().err
    added = [report("--positions", *more)["added"] for more in (["10"], ["15"], ["15"], ["25", "--fresh"])]
    assert added == [10, 5, 0, 25]
    assert len(report("--show")["moves"]) == 7
    assert report("--fen", "W:Wa1:Bh8")["moves"] == []
    with Engine("brazilian", hash_mb=1, book=True, book_variety=100) as player:
        assert player.search(Board("brazilian"), depth=1).nodes == 0


def test_a_fresh_build_replaces_only_a_book(tmp_path):
    path = tmp_path / "games.pdn"
    path.write_text("1. 11-15 *")
    done = crownhead("book", "--file", path, "--fresh", "--positions", 1, "--nodes", 10)
    assert "is not a Crownhead book" in done.stderr and path.read_text() == "1. 11-15 *"
    path.write_text("CROWNBOK, cut short")
    assert crownhead("book", "--file", path, "--fresh", "--positions", 1, "--nodes", 10).returncode == 0


def test_the_book_file_may_start_with_a_tilde(tmp_path, monkeypatch):
    (tmp_path / "my.book").write_bytes((SHIPPED_DATA / "books/american.book").read_bytes())
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    assert Engine(hash_mb=1, book=True, book_file="~/my.book").search(Board(), depth=5).nodes == 0


def test_every_ballot_gets_its_share_of_the_book(tmp_path, capsys):
    command = ["book", "--file", str(tmp_path / "b"), "--positions", "60", "--nodes", str(NODES), "--openings"]
    assert run([*command, "three-move-barred"]) == 0
    book = Book.read(tmp_path / "b", AMERICAN)
    assert all(book.scores(opening.board(AMERICAN)) for opening in load_openings(AMERICAN, ["three-move-barred"]))
    assert run([*command, "eleven-man"]) == 1
    assert "its openings must be moves" in capsys.readouterr().err


def test_the_shipped_american_book_goes_on_from_every_ballot():
    book = find_book(AMERICAN)
    ballots = load_openings(AMERICAN, ["three-move", "three-move-mail"])
    assert all(book.choose(ballot.board(AMERICAN), 4, 100, random.Random(1)) for ballot in ballots)
