"""The tables against published figures, and against a solver too simple to be wrong."""

import random
from itertools import permutations, product

import pytest
from endgame_support import published, random_ending

from engine import VARIANTS, Board, Color, Piece
from engine.endgame import Database, Material

slow = pytest.mark.slow


@pytest.mark.parametrize(
    ("variant", "pieces"),
    [
        ("american", 5),
        ("international", 4),
        pytest.param("american", 6, marks=slow),
        pytest.param("international", 5, marks=slow),
    ],
)
def test_values_agree_with_kingsrow(built, variant, pieces):
    database = built(variant, pieces)
    expected = {fen: value for name, count, fen, value in published("values") if name == variant and count <= pieces}
    assert len(expected) > 20
    assert {fen: database.probe(Board(variant, fen)).value for fen in expected} == expected


def test_counts_agree_with_scan(built):
    tallies = built("international", 4).tallies()
    expected = {Material(*row[:4]): tuple(row[4:]) for row in published("slices")}
    assert {material: tally[:3] for material, tally in tallies.items() if material.pieces <= 4} == expected


def test_longest_wins_agree_with_grimminck(built):
    database, longest = built("international", 4), {}
    for fen, plies in published("longest"):
        board = Board("international", fen)
        assert database.probe(board) == ("win", plies, True), fen
        assert len(database.best_line(board)) == plies, fen
        pieces = list(board.pieces().values())
        material = Material(*(pieces.count(Piece(color, king)) for color in Color for king in (False, True)))
        longest[material] = max(plies, longest.get(material, 0))
    assert {
        material: tally.longest for material, tally in database.tallies().items() if material.pieces <= 4
    } == longest


def duels(variant):
    for squares, kings in product(permutations(range(1, variant.squares + 1), 2), product((False, True), repeat=2)):
        pieces = {square: Piece(color, king) for square, color, king in zip(squares, Color, kings, strict=True)}
        if all(piece.king or not variant.crowns_on(square, piece.color) for square, piece in pieces.items()):
            yield from (Board.from_pieces(variant, turn, pieces) for turn in Color)


def plies_to_the_end(boards):
    """By position key, found by sweeping until nothing changes. Draws are left out."""
    known, successors = {}, {}
    for board in boards:
        if outcome := board.outcome():
            known.update({} if outcome.winner is None else {board.key: int(outcome.winner is board.turn)})
            continue
        after = successors[board.key] = []
        for move in board.legal_moves:
            board.push(move)
            after.append(board.key)
            known.update({} if board.legal_moves else {board.key: int(board.outcome().winner is board.turn)})
            board.pop()
    for plies in range(1, 100):
        if plies % 2:
            found = [key for key, after in successors.items() if plies - 1 in map(known.get, after)]
        else:
            found = [key for key, after in successors.items() if all(known.get(each, 0) % 2 for each in after)]
        if not found and plies > 2:
            return known
        for key in found:
            known[key] = plies
            del successors[key]
    raise AssertionError("the sweeps never ended")


@pytest.mark.parametrize(
    "name",
    ["american", "russian", "turkish", "turkish-federation", "italian", "antidraughts", "breakthrough", "frisian"],
)
def test_two_pieces_agree_with_plain_sweeps(built, name):
    database, boards = built(name, 2), list(duels(VARIANTS[name]))
    expected = plies_to_the_end(boards)
    assert [database.probe(board).plies for board in boards] == [expected.get(board.key) for board in boards]


@pytest.mark.parametrize("variant", VARIANTS)
def test_every_value_follows_from_its_successors(built, variant):
    database = built(variant, 3)
    positions = sum(sum(tally[:3]) for material, tally in database.tallies().items() if material.pieces <= 3)
    assert database.verify(3) == positions > 190_000


@slow
@pytest.mark.parametrize(
    ("variant", "pieces"), [*((variant, 4) for variant in VARIANTS), ("american", 5), ("russian", 5)]
)
def test_every_value_of_larger_tables_follows_from_its_successors(built, variant, pieces):
    assert built(variant, pieces).verify(pieces) > (5_000_000 if VARIANTS[variant].limits_king_steps else 6_000_000)


def test_distances_beyond_four_pieces_count_to_the_next_irreversible_move(built):
    database, rng = built("american", 5), random.Random(1)
    for _ in range(1000):
        board = random_ending(database.variant, 5, rng)
        entry, after = database.probe(board), {"win": [], "draw": [], "loss": []}
        for move in board.legal_moves:
            board.push(move)
            reply = database.probe(board)
            after[reply.value].append(reply.plies if board.reversible_plies else int(reply.value == "win"))
            board.pop()
        if after["loss"]:
            assert entry == ("win", 1 + min(after["loss"]), False), board
        elif after["draw"]:
            assert entry == ("draw", None, False), board
        else:
            assert entry[:2] == ("loss", 1 + max(after["win"], default=-1)), board


def test_a_side_without_pieces_needs_no_table(tmp_path):
    database = Database("american", tmp_path)
    assert database.probe(Board(fen="B:WK5:B")) == ("loss", 0, True)
    assert database.probe(Board(fen="W:WK5:B")) == ("win", 1, True)
    assert database.probe(Board(fen="W:WK5:BK32")) is None
    assert database.probe(Board()) is None


def test_many_positions_at_once(built):
    database, rng = built("russian", 3), random.Random(2)
    boards = [random_ending(database.variant, 3, rng) for _ in range(300)]
    expected = [{"win": 1, "draw": 0, "loss": -1}[database.probe(board).value] for board in boards]
    rows = [(board.turn, *board.bitboards) for board in [*boards, Board("russian")]]
    assert database.probe_many(rows).tolist() == [*expected, -128]
    assert database.probe_many([]).tolist() == []


@pytest.mark.parametrize(
    "row", [(2, 16, 32, 0), (0, 16, 16, 0), (0, 1, 32, 0), (0, 256, 32, 256), (0, 16, 32, 64), (0, 16)]
)
def test_rows_that_are_no_position_are_refused(built, row):
    with pytest.raises(ValueError, match="row"):
        built("russian", 3).probe_many([row])


def test_a_board_of_another_variant_is_refused(built):
    with pytest.raises(ValueError, match="another variant"):
        built("russian", 3).probe(Board("brazilian", "W:WKa1:BKh6"))
