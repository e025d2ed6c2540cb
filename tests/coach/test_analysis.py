import _thread
import itertools
import json
import threading
import time
from html.parser import HTMLParser

import pytest
from support import crownhead, random_game

from engine import VARIANTS, coach, pdn
from engine.cli import run
from engine.coach.analysis import _Coach

HOSTILE = "<script>alert(1)</script>[red]"
GAME = f"""[Black "{HOSTILE}"] [White "Ann"] [FEN "B:WK23:BK6"]
{{Intro}} 1. 6-10 {{{HOSTILE}}} 23-18 2. 10-14 {{Oops}} (2. 10-15) 18x9 0-1
"""


@pytest.fixture(scope="module")
def analysis():
    return coach.analyse_game(next(pdn.read_text(GAME)), depth=6)


def test_annotations_are_added_to_what_the_game_had(analysis):
    (game,) = pdn.read_text(pdn.write_game(analysis.annotated()))
    blunder = game.nodes[2]
    assert (game.comment, game.nodes[0].remark, blunder.mark, game.nodes[3].nags) == ("Intro", HOSTILE, "??", ())
    assert blunder.remark.startswith(
        "Oops Blunder: 10-14 loses by force: it allows 18x9, which takes Black's last piece."
    )
    assert [node.commands["eval"] for node in game.nodes] == ["0.00", "0.00", "#1", "99.00"]
    assert [str(line.nodes[0].move) for line in blunder.variations] in (["10-15", "10-6"], ["10-15", "10-7"])
    assert analysis.game == next(pdn.read_text(GAME))


def test_a_score_replaces_an_older_one_and_leaves_other_commands():
    game = next(pdn.read_text("1. 32-28 {[%clk 0:01:00] quick [%eval 7.00]} 19-23 2. 37-32", "international"))
    nodes = coach.analyse_game(game, depth=4).annotated().nodes
    assert (nodes[0].clock, nodes[0].remark, nodes[0].comment.count("%eval")) == (60, "quick", 1)
    assert abs(float(nodes[0].commands["eval"])) < 0.3


def test_the_authors_glyph_is_a_mark_too():
    annotated = coach.analyse_game(next(pdn.read_text("1. 32-28 18-23 2. 37-32 $2")), depth=8).annotated().nodes[2]
    assert (annotated.mark, annotated.nags, annotated.remark[:8]) == ("", (2,), "Blunder:")


def test_variations_are_judged_but_count_for_no_player():
    game = next(pdn.read_text("1. 32-28 18-23 2. 33-29 (2. 37-32 23-29 (2... 12-18)) 23x32"))
    analysis = coach.analyse_game(game, depth=8)
    trap = analysis.annotated().nodes[2].variations[0].nodes
    assert [node.mark for node in (trap[0], trap[1].variations[0].nodes[0])] == ["??", "??"]
    assert "allows 23-29" in trap[0].comment and float(trap[0].commands["eval"]) < -0.5
    assert "allows 23-29" in coach.html_report([analysis])
    assert sum(player.blunders for player in analysis.summaries()) == 0


def test_a_second_analysis_repeats_nothing(analysis):
    assert coach.analyse_game(analysis.annotated(), depth=6).annotated() == analysis.annotated()


def test_summaries(analysis):
    rows = [(player.name, player.moves, player.blunders) for player in analysis.summaries()]
    assert rows == [(HOSTILE, 2, 1), ("Ann", 1, 0)]
    assert analysis.moves[-1].white_expects == 1


def test_the_page_stands_alone_and_keeps_names_as_text(analysis):
    tags, texts = [], []
    parser = HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda tag, items: tags.append((tag, dict(items))), texts.append
    parser.feed(coach.html_report([analysis, analysis], HOSTILE))
    names, ids = [tag for tag, _ in tags], {f"#{items['id']}" for _, items in tags if "id" in items}
    assert not {"script", "link", "img"} & set(names) and HOSTILE in texts
    assert names.count("svg") == names.count("figure") + 2 >= 4
    assert {items["href"] for _, items in tags if "href" in items} == ids


def test_games_in_parallel_come_in_order_and_agree_with_one_at_a_time():
    games = [pdn.Game.from_board(random_game(variant, 3, 40 - 5 * index)) for index, variant in enumerate(VARIANTS)]
    ticks = []
    analyses = list(coach.analyse_games(games, concurrency=3, depth=3, on_move=lambda: ticks.append(1)))
    assert analyses == [coach.analyse_game(game, depth=3) for game in games]
    assert len(ticks) == sum(len(game.nodes) for game in games)
    for each in analyses:
        (again,) = pdn.read_text(pdn.write_game(each.annotated()))
        assert again.nodes == each.annotated().nodes and not again.errors and not again.warnings


def test_leaving_early_stops_the_searches():
    slow = pdn.Game.from_board(random_game("international", 0, 10))
    before = set(threading.enumerate())
    analyses = coach.analyse_games(itertools.chain([pdn.Game()], itertools.repeat(slow)), concurrency=2, depth=60)
    assert next(analyses).moves == []
    analyses.close()
    for thread in set(threading.enumerate()) - before:
        thread.join(60)
        assert not thread.is_alive()


def test_the_command_on_a_file(tmp_path):
    games, output, page = (tmp_path / name for name in ("in.pdn", "out.pdn", "out.html"))
    games.write_text(GAME + '[FEN "W:W1:B2"] *\n1. 11-15 11-16 *', "utf-8")
    done = crownhead("analyse", games, "--depth", 6, "-o", output, "--html", page)
    assert done.returncode == 1 and "game 2: bad FEN" in done.stderr and "game 3: illegal move" in done.stderr
    assert HOSTILE in done.stdout and "Blunders" in done.stdout
    assert [len(game.nodes) for game in pdn.read(output)] == [4, 0, 1]
    assert "allows 18x9" in page.read_text("utf-8")


def test_the_command_pipes_pdn_or_json():
    done = crownhead("analyse", "-", "--depth", 6, input=GAME)
    assert next(pdn.read_text(done.stdout)).nodes[2].mark == "??" and "Blunders" in done.stderr
    report = json.loads(crownhead("analyse", "-", "--depth", 6, "--game", 2, "--json", input=GAME * 2).stdout)
    assert (report["games"], report["players"][0]["blunders"], report["analyses"][0]["moves"][2]["mark"]) == (
        1,
        1,
        "??",
    )


def test_the_command_on_a_position():
    lines = crownhead("analyse", "--fen", "W:W31-50:B1-20", "--depth", 3, "--multipv", 2).stdout.splitlines()
    assert lines[0] == "International draughts (inferred), White to move"
    assert [line.split(",")[0] for line in lines[1::3]] == ["depth 1", "depth 2", "depth 3"]
    report = json.loads(crownhead("analyse", "--fen", "W:WK18:BK14", "--depth", 4, "--json").stdout)
    assert (report["move"], report["lines"][0]["win_in"]) == ("18x9", 1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "either a FILE"),
        (("--fen", "W:W99:B1"), "no supported variant"),
        (("--fen", "start", "--html", "page.html"), "--html is for a FILE"),
        (("-", "--game", "2"), "there is no game 2"),
        (("-", "-o", "same", "--html", "same"), "two outputs"),
    ],
)
def test_mistakes_get_one_line(arguments, message, tmp_path):
    done = crownhead("analyse", *arguments, input=GAME, cwd=tmp_path)
    assert done.returncode and message in done.stderr and done.stderr.count("\n") == 1


def press_ctrl_c_in(monkeypatch, event):
    """The game of that event ends only after Ctrl-C, which comes once the games beside it are finished."""
    analyse = _Coach.analyse

    def slowly(self, game):
        if game.tags.get("Event") == event:
            time.sleep(1)
            _thread.interrupt_main()
            while not self._cancelled:
                time.sleep(0.01)
        return analyse(self, game)

    monkeypatch.setattr(_Coach, "analyse", slowly)


@pytest.mark.parametrize(
    ("concurrency", "slow", "kept"), [(1, "c", ["a", "b"]), (2, "a", ["b", "c"]), (1, "a", ["older"])]
)
def test_ctrl_c_keeps_the_finished_games(tmp_path, monkeypatch, capsys, concurrency, slow, kept):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.pdn").write_text("".join(f'[Event "{event}"] {GAME}' for event in "abc"))
    (tmp_path / "out.pdn").write_text(f'[Event "older"] {GAME}')
    press_ctrl_c_in(monkeypatch, slow)
    status = run(
        f"analyse in.pdn --depth 2 --hash 1 --concurrency {concurrency} -o out.pdn --html out.html --overwrite".split()
    )
    assert (status, [game.tags["Event"] for game in pdn.read("out.pdn")]) == (130, kept)
    if kept == ["older"]:
        assert sorted(path.name for path in tmp_path.iterdir()) == ["in.pdn", "out.pdn"]
    else:
        assert "kept the analysis of 2 of 3 games in out.pdn and out.html" in capsys.readouterr().err
        assert (tmp_path / "out.html").read_text(encoding="utf-8").count("<section>") == 2
