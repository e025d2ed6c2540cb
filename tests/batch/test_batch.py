import numpy as np
import pytest
from support import play, random_game, random_position, report, variants_with_quick

import engine
from engine import Board, Color, Engine
from engine.batch import NO_ACTION, POSITION, Positions, Result, read_selfplay


@pytest.fixture(params=engine.VARIANTS)
def boards(request):
    games = [random_game(request.param, seed, plies) for seed in range(20) for plies in (seed, 400)]
    return games + [random_position(request.param, seed) for seed in range(60)]


def result_of(board):
    outcome = board.outcome()
    if outcome is None:
        return Result.PLAYING
    return {None: Result.DRAW, Color.WHITE: Result.WHITE_WINS, Color.BLACK: Result.BLACK_WINS}[outcome.winner]


def test_moves_and_masks_are_the_boards(boards):
    positions = Positions.from_boards(boards)
    (moves, offsets), masks, squares = positions.legal_moves(), positions.masks(), positions.variant.squares
    assert list(positions.boards()) == boards
    for index, board in enumerate(boards):
        rows = moves[offsets[index] : offsets[index + 1]].tolist()
        listed = [(origin, target, captured.bit_count(), crowns) for captured, origin, target, crowns in rows]
        assert listed == [(move.origin, move.target, len(move.captured), move.crowns) for move in board.legal_moves]
        actions = {(move.origin - 1) * squares + move.target - 1 for move in board.legal_moves}
        assert set(np.flatnonzero(masks[index])) == actions


def test_steps_and_outcomes_are_the_boards(boards):
    positions = Positions.from_boards(boards)
    choices = np.random.default_rng(1).integers(np.maximum(positions.move_counts(), 1))
    for board, choice in zip(boards, choices, strict=True):
        if board.legal_moves:
            board.push(board.legal_moves[choice])
    after = positions.step(choices)
    assert np.array_equal(after.array, Positions.from_boards(boards).array)
    for board, result in zip(boards, after.outcomes(), strict=True):
        assert result == result_of(board) or board.repetitions() >= 3


@pytest.mark.parametrize(
    "boards", variants_with_quick("american", "international", "turkish", "frisian"), indirect=True
)
def test_scores_are_the_engines(boards):
    positions, player = Positions.from_boards(boards), Engine(boards[0].variant, hash_mb=1, endgame_pieces=0)
    assert positions.evaluate().tolist() == [player.evaluate(board).value for board in boards]
    alone, searched = {}, {}
    middle_games = [random_game(boards[0].variant, seed, 10 + seed // 4) for seed in range(60)]
    for depth in (1, 4):
        alone[depth], searched[depth] = [], []
        for board in Positions.from_boards(boards[20:80] + middle_games).boards():
            player.new_game()
            alone[depth].append(int(Positions.from_boards([board]).search(depth)[0]))
            searched[depth].append(player.search(board, depth=depth).score.value)
    assert alone[1] == searched[1]
    # A batch deepens two plies at a time, so its selective search may cut other branches.
    errors = {depth: np.abs(np.subtract(alone[depth], searched[4])).clip(max=100).sum() for depth in alone}
    assert errors[4] < errors[1] / 3


def test_actions_and_planes():
    after = Positions.start("american", 1).step_actions([10 * 32 + 14])
    assert next(after.boards()).fen().endswith("B1,2,3,4,5,6,7,8,9,10,12,15")
    planes = Positions.from_boards([Board("turkish", "W:Wa2,Kb1:Bc7,Kd8"), Board("turkish", "B:Wa2:Bc7")]).planes()
    assert np.argwhere(planes[0]).tolist() == [[0, 6, 0], [1, 7, 1], [2, 1, 2], [3, 0, 3]]
    assert np.argwhere(planes[1]).tolist() == [[0, 6, 5], [2, 1, 7]]


@pytest.mark.parametrize("variant", engine.VARIANTS)
def test_random_games_are_legal_and_end_by_the_rules(variant):
    positions, offsets, results = Positions.start(variant, 10).random_games(seed=1)
    for game, result in enumerate(results):
        board = Board(variant)
        for following in positions[offsets[game] + 1 : offsets[game + 1]].boards():
            assert board.outcome() is None
            for move in board.legal_moves:
                board.push(move)
                if board == following:
                    break
                board.pop()
            assert board == following
        assert result == result_of(board)


def test_threads_change_nothing():
    one, three = (Positions.start("russian", 1500, threads=n).random_games(seed=5).positions for n in (1, 3))
    assert np.array_equal(one.array, three.array)
    assert np.array_equal(one.legal_moves().moves, three.legal_moves().moves)
    assert np.array_equal(one[:2000].search(3), three[:2000].search(3))
    assert not np.array_equal(one.array[:50], Positions.start("russian", 2).random_games(seed=6).positions.array[:50])


def test_no_positions():
    empty = Positions.start("american", 0)
    assert len(empty.step([]).search(2)) == len(empty.legal_moves().moves) == len(empty.random_games(1).positions) == 0


@pytest.mark.parametrize(
    ("misuse", "error", "message"),
    [
        (lambda start: Positions("american", np.zeros(3)), TypeError, "dtype"),
        (lambda start: Positions("american", np.zeros((2, 2), POSITION)), ValueError, "one dimension"),
        (lambda start: Positions("american", np.full(2, 255, "u1").repeat(32).view(POSITION)), ValueError, "row 0"),
        (lambda start: Positions("american", Positions.start("dama", 1).array), ValueError, "row 0 is not a position"),
        (lambda start: start.step([0]), ValueError, r"shape \(2,\)"),
        (lambda start: start.step([0.0, 1.0]), TypeError, "integers"),
        (lambda start: start.step([0, 7]), ValueError, "choice 7 is not a legal move of position 1"),
        (lambda start: start.step([-1, 0]), ValueError, "choice -1"),
        (lambda start: start.step_actions([0, 0]), ValueError, "choice 0"),
        (lambda start: start.search(0), ValueError, "depth"),
        (lambda start: start.array.setflags(write=True), ValueError, "WRITEABLE"),
        (lambda start: start["white"], TypeError, "index"),
    ],
)
def test_bad_arguments_are_named(misuse, error, message):
    with pytest.raises(error, match=message):
        misuse(Positions.start("american", 2))


@pytest.mark.parametrize("name", engine.VARIANTS)
def test_relative_masks_start_on_the_movers_pieces_in_the_planes(name):
    variant, positions = engine.VARIANTS[name], Positions.start(name, 2).random_games(seed=1).positions
    masks, own = positions.masks(relative=True), positions.planes()[:, :2].sum(axis=1)
    for row, column in zip(*masks.nonzero(), strict=True):
        file, rank = variant.coordinates(column // variant.squares + 1)
        assert own[row, variant.size - 1 - rank, file]
    turned = np.array([board.turn is engine.Color.BLACK for board in positions.boards()])
    actions = masks.argmax(axis=1)
    plain = positions.step_actions(np.where(turned, variant.squares**2 - 1 - actions, actions))
    assert (positions.step_actions(actions, relative=True).array == plain.array).all()


@pytest.mark.parametrize("relative", [False, True])
def test_best_actions_are_legal_and_convert_both_ways(boards, relative):
    positions = Positions.from_boards(boards)
    actions, can_move = positions.best_actions(2, relative=relative), positions.move_counts() > 0
    moves = positions.moves_of(actions, relative=relative)
    assert (actions != NO_ACTION).tolist() == can_move.tolist() == [move is not None for move in moves]
    assert positions.masks(relative=relative)[can_move, actions[can_move]].all()
    assert positions.actions_of([move and str(move) for move in moves], relative=relative).tolist() == actions.tolist()
    stepped = positions.step_actions(actions, relative=relative).boards()
    assert list(stepped) == [play(board.copy(), str(move or "")) for board, move in zip(boards, moves, strict=True)]


def test_the_best_action_of_a_shot_for_either_side():
    positions = Positions.from_boards(Board("american", fen) for fen in ("W:W27,31:B17,19", "B:W14,16:B2,6"))
    assert list(map(str, positions.moves_of(positions.best_actions(6)))) == ["27-23", "6-10"]
    assert len(set(positions.best_actions(6, relative=True))) == 1
    with pytest.raises(ValueError, match="action 0 is not a legal move of position 1"):
        positions.moves_of([NO_ACTION, 0])
    with pytest.raises(ValueError, match="one move for each of the 2"):
        positions.actions_of(["27-23"])


def test_positions_from_games():
    games = [engine.pdn.Game.from_board(random_game("frisian", seed)) for seed in range(3)]
    positions = Positions.from_games(iter(games))
    assert [board.fen() for board in positions.boards()] == [fen for game in games for fen in engine.pdn.fens(game)]
    played = positions.actions_of(move for game in games for move in [*game.moves, None])
    assert (played == NO_ACTION).sum() == 3
    with pytest.raises(ValueError, match="one variant"):
        Positions.from_games([*games, engine.pdn.Game()])


def test_positions_from_selfplay(tmp_path, capsys):
    report(capsys, "selfplay", tmp_path, "--variant", "russian", "--games", 4, "--nodes", 50)
    positions, records = Positions.from_selfplay(tmp_path), read_selfplay(tmp_path)
    follows = np.flatnonzero((records["sequel"][:-1] == 0) & (np.diff(records["ply"].astype(int)) == 1))
    boards = list(positions.boards())
    assert len(boards) == len(records) and len(follows) > 20
    for row in follows:
        assert boards[row + 1] in [play(boards[row].copy(), str(move)) for move in boards[row].legal_moves]
