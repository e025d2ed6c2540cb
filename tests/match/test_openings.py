import json

import pytest

from engine import VARIANTS, Board, Engine, get_variant
from engine.cli import run
from engine.match.openings import Opening, built_in_sets, load_openings

AMERICAN = get_variant("american")
FEN = "W:W18,K22:B1,K5"


@pytest.mark.parametrize("variant", VARIANTS.values(), ids=str)
def test_every_built_in_opening_is_legal_and_unfinished(variant):
    for name in built_in_sets(variant):
        assert not any(opening.board(variant).is_game_over() for opening in load_openings(variant, [name]))
    assert len({opening.board(variant).key for opening in load_openings(variant)}) >= 1000


def test_the_american_ballots_are_whole_and_come_in_turn():
    sizes = {name: len(load_openings(AMERICAN, [name])) for name in built_in_sets(AMERICAN)}
    assert sizes == {"three-move": 144, "three-move-mail": 12, "three-move-barred": 18, "eleven-man": 2400, "start": 1}
    assert set(load_openings(AMERICAN)[:144]) == set(load_openings(AMERICAN, ["three-move"]))


def test_the_seed_decides_the_order():
    first, again, other, plain = (load_openings(AMERICAN, ["three-move"], seed) for seed in (1, 1, 2, None))
    assert first == again != other and set(first) == set(other)
    assert plain[0].moves == ("9-13", "21-17", "5-9")


def load(tmp_path, text, encoding="utf-8"):
    path = tmp_path / "openings.txt"
    path.write_bytes(text.encode(encoding))
    return load_openings(AMERICAN, [str(path)], None)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        f"# café\n{FEN}\n11-15 22-18 15x22\n",
        f'\r\n "w:b1,k5:wk22,18." \r\n\r\n11-15, 22-18, 15-22  # the same\r\n{FEN}',
        f'[Event "café"]\n[FEN "{FEN}"]\n*\n\n[Event "b"]\n1. 11-15 {{best}} 22-18 (1... 23-19) 2. 15x22 *',
        f"{FEN}\n1. 11-15 22-18 2. 15x22\n",
        f'"{FEN}";;\n;;\n"11-15";"22-18";"15x22"\n"","",""\n3.\n',
    ],
)
def test_files_as_people_write_them(tmp_path, text, encoding):
    assert load(tmp_path, text, encoding) == [Opening(FEN), Opening(None, ("11-15", "22-18", "15x22"))]


def test_numbered_lines_are_an_opening_each(tmp_path):
    assert load(tmp_path, "1. 11-15 23-19\n1.9-13\n") == [Opening(None, ("11-15", "23-19")), Opening(None, ("9-13",))]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("# nothing\n", "holds no openings"),
        (f"{FEN}\nW:W51:B1\n", "line 2: bad FEN"),
        ("\n\n11-15 15-19", "line 3: illegal move 15-19"),
        ("W:W:B1", "already over"),
        ('[GameType "20"]\n1. 32-28 *', "it is International"),
        ('[Event "a"]\n1. 11-15 11-16 *', "game 1"),
        ("# Crownhead openings, format 2\n11-15", "format 2"),
    ],
)
def test_bad_files(tmp_path, text, cause):
    with pytest.raises(ValueError, match=cause):
        load(tmp_path, text)


def test_generated_openings_are_distinct_quiet_playable_and_repeatable(capsys, tmp_path):
    variant, path = get_variant("russian"), tmp_path / "made.txt"
    command = ["openings", "--variant", "russian", "--count", "20", "--nodes", "3000", "--output", str(path)]
    assert run(command) == 0
    openings = load_openings(variant, [str(path)], None)
    boards = [opening.board(variant) for opening in openings]
    assert len(boards) == 20 and Board(variant) not in boards
    assert not any(board.legal_moves[0].is_capture for board in boards)
    with Engine(variant, hash_mb=1, book=False) as engine:
        assert sum(abs(engine.search(board, nodes=3000).score.value) < 90 for board in boards) >= 16
    assert run(command) != 0 and "--overwrite" in capsys.readouterr().err
    assert run([*command, "--overwrite", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["openings"] == [" ".join(opening.moves) for opening in openings]


def test_asking_for_more_openings_than_exist(capsys):
    assert run(["openings", "--plies", "1", "--nodes", "100"]) != 0
    assert "raise --plies" in capsys.readouterr().err
