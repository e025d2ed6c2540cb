import random
from contextlib import closing

import pytest
from support import crownhead, random_game, refused, report

from engine import VARIANTS, Board, pdn
from engine.library import Collection, contents, search

GAMES = """
[White "Ann"] [Black "Ben"] [Event "Club Cup"] [Date "2007.05.12"] [Result "2-0"] 1. 32-28 17-22 *
[White "Ben"] [Black "Ann"] [Event "Cup 2009"] [Result "2-0"] 1. 32-28 18-23 *
[White "Cy"] [Black "Ann"] [Event "Open"] [Date "31-12-2006"] [Result "1-1"] 1. 32-28 18-23 *
[White "Ann"] [Black "Cy"] [Date "2007.??.??"] [Result "0-2"] 1. 31-27 19-23 *
[Black "Ann"] [White "Di"] [GameType "21"] [Result "1-0"] 1. 11-15 *
"""


@pytest.fixture
def path(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("CROWNHEAD_HOME", str(tmp_path_factory.mktemp("home")))
    (tmp_path / "club.pdn").write_text(GAMES, encoding="utf-8")
    return tmp_path / "club.pdn"


def test_a_players_colours_are_kept_apart_and_scored_for_that_player(capsys, path):
    found = report(capsys, "games", path, "--player", "ann", "--moves", "32-28")
    white, black = ([tuple(move.values()) for move in side["moves"]] for side in found["sides"])
    assert (white, black) == ([("17-22", 1, 1, 0, 0)], [("18-23", 2, 0, 1, 1)])
    assert [move["move"] for move in found["moves"]] == ["18-23"]
    shown = " ".join(crownhead("games", path, "--player", "ann", "--moves", "32-28").stdout.split())
    assert "As Black, 2 games: 0 won, 1 drawn, 1 lost, 25% Own move Games Won Drawn Lost Score 18-23 2" in shown


@pytest.mark.parametrize(
    ("filters", "numbers"),
    [
        ("--white ann", [1, 4]),
        ("--black ann --white ben", [2]),
        ("--result 2-0", [1, 2, 5]),
        ("--result White", [1, 2]),
        ("--result \u00bd-\u00bd", [3]),
        ("--player ann --result win", [1, 5]),
        ("--player ann --result loss", [2, 4]),
        ("--event cup", [1, 2]),
        ("--since 2007", [1, 2, 4]),
        ("--since 2007-05-13", [2, 4]),
        ("--until 2007.05", [1, 3, 4]),
        ("--until 2006/12/30", []),
        ("--material 12m:12M", [5]),
        ("--pattern W:W28:B23", [2, 3]),
        ("--pattern B:W:B23 --result black", [4]),
        ("--pattern W:WK28:B", []),
    ],
)
def test_filters(capsys, path, filters, numbers):
    assert [each["number"] for each in report(capsys, "games", path, *filters.split())["matches"]] == numbers


def test_a_programmers_slips_are_named(path):
    with pytest.raises(TypeError, match="list of Collection"):
        search([path])
    with closing(Collection(path)) as collection:
        for look_up in (collection.entry, collection.text):
            with pytest.raises(IndexError, match="numbered from 1"):
                look_up(0)


def test_collections_may_come_one_by_one(path):
    with closing(Collection(path)) as collection:
        assert search(iter([collection])).games == len(collection) > 0


def test_games_with_no_date_are_counted(path):
    assert "Left out 1 game with no date" in crownhead("games", path, "--since", 2000).stdout


@pytest.mark.parametrize(
    ("filters", "cause"),
    [
        ("--since 12-05-2007", "year first"),
        ("--until 2007-13", "not a date"),
        ("--since 2007-02-30", "not a date"),
        ("--since 1990 --until 1980", "no day is both"),
        ("--result win", "with a player"),
        ("--material 3k", "3k1m:2k"),
        ("--material 1k2k:1m", "3k1m:2k"),
        ("--pattern W:W99:B1", "square 99"),
    ],
)
def test_a_bad_filter_is_named(capsys, path, filters, cause):
    assert cause in refused(capsys, "games", path, "--variant", "international", *filters.split())


def test_a_position_is_read_in_the_variant_that_has_most_of_its_games(path):
    path.write_text('[GameType "26"] 1. c3-d4 f6-g5 *' + GAMES)
    done = crownhead("games", path, "--pattern", "W:W31:B1")
    assert "4 of 6 games" in done.stdout and "of international (it also fits 1 game of" in done.stderr
    assert "1 of 6 games" in crownhead("games", path, "--moves", "11-15").stdout


def test_games_that_were_copied_into_their_folder_count_once(capsys, path):
    before = report(capsys, "games", path.parent, "--player", "ben", "-o", path.with_name("ben.pdn"))
    after = report(capsys, "games", path.parent, "--player", "ben")
    assert [(each["games"], each["searched"], each["sides"]) for each in (before, after)] == [
        (2, 5, before["sides"])
    ] * 2


def test_a_folder_is_one_collection_that_follows_its_files(capsys, path):
    folder, other = path.parent, path.parent / "2010" / "B.PDN"
    other.parent.mkdir()
    (folder / "notes.txt").write_text("1. 32-28 *")
    assert report(capsys, "games", folder)["games"] == 5
    other.write_text('[White "Ann"] 1. 33-28 * [White "Ed"] 1. 34-30 *')
    found = report(capsys, "games", folder, path, other.parent, "--white", "ed", "-o", folder / "out.txt")
    assert (found["searched"], [(each["file"], each["number"]) for each in found["matches"]]) == (7, [(str(other), 2)])
    assert "34-30" in (folder / "out.txt").read_text()
    assert "B.PDN" in refused(capsys, "games", folder, "-o", other, "--overwrite")


@pytest.mark.parametrize("variant", VARIANTS)
def test_patterns_and_material_agree_with_playing_through_every_game(tmp_path, monkeypatch, variant):
    monkeypatch.setattr(contents, "_VISITS_A_BATCH", 500)
    games, rng = [pdn.Game.from_board(random_game(variant, seed)) for seed in range(12)], random.Random(1)
    pdn.write_file(tmp_path / "a.pdn", games)
    lines = [[(board, board.pieces().items(), number) for board, number in game.positions()] for game in games]
    with closing(Collection(tmp_path / "a.pdn")) as collection:
        for trial in range(12):
            board, pieces, _ = rng.choice(lines[trial])
            some = dict(rng.sample(sorted(pieces), min(len(pieces), trial % 4)))
            material = "{}m{}k:{}m{}k".format(*board.material) if trial % 2 == 0 else None
            found = search([collection], pattern=Board.from_pieces(variant, board.turn, some), material=material)
            fitting = (
                [
                    f"{number}{'...' * (each.turn is not each.variant.first_mover)}"
                    for each, pieces, number in line
                    if some.items() <= pieces and (not material or each.material == board.material)
                ]
                for line in lines
            )
            expected = [(number, moves[0]) for number, moves in enumerate(fitting, 1) if moves]
            assert [(entry.number, entry.move) for entry in found.entries] == expected
