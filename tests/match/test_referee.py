import pytest
from match.playing import SHALLOW, play, refusal, saved_games, scripted, started
from match.watching import is_gone, wait_until

from engine import Clock, Color, Outcome, Score, pdn
from engine.endgame import Database
from engine.match import MatchSettings
from engine.match.adjudication import DrawRule, ResignRule, ScoreJudge
from engine.match.clock import GameClock
from engine.match.referee import Referee
from engine.match.schedule import Fixture
from engine.protocols import EngineError, Limits, TimeControl


@pytest.mark.parametrize(
    ("fault", "options", "ending", "logged"),
    [
        ("crash", "--depth 1", "crash", "exited with status 3"),
        ("unready", "--depth 1", "crash", "> ucinewgame"),
        ("stall", "--depth 1 --stall-timeout 0.7", "stall", "! a last word \\x1b[31m"),
        ("flood", "--movetime 0.01 --margin 0.3 --stall-timeout 0.1", "stall", "< info string xxx"),
        ("late", "--tc 0.3 --margin 0.1", "time forfeit", "> go wtime"),
        ("late", "--movetime 0.1 --margin 0.1", "time forfeit", "< bestmove"),
        ("illegal", "--depth 1", "illegal move", "< bestmove 1-32}*"),
    ],
)
def test_a_fault_forfeits_the_game_and_the_match_goes_on(capsys, tmp_path, fault, options, ending, logged):
    path = tmp_path / "out.pdn"
    engines = ("--engine", scripted(fault, tmp_path), "--engine", SHALLOW)
    report, log = play(capsys, *engines, "--games", 2, "--pdn", path, *options.split())
    assert (report["losses"], report["terminations"]) == (2, {ending: 2})
    assert [engine["forfeits"] for engine in report["engines"]] == [{ending: 2}, {}]
    assert f"Game 2, {ending}: {fault} " in log and logged in log
    assert "\x1b" not in log and len(log) < 100_000
    assert [result for _, result in saved_games(path).values()] == ["0-1", "1-0"]
    assert len(started(tmp_path)) >= 2
    wait_until(lambda: all(map(is_gone, started(tmp_path))))
    assert play(capsys, *engines, "--games", 2, "--pdn", path, "--resume", *options.split())[0]["losses"] == 2


@pytest.mark.parametrize(("fault", "options"), [("noisy", "--depth 1"), ("late", "--movetime 0.1 --margin 30")])
def test_noise_and_overruns_within_the_margin_cost_nothing(capsys, tmp_path, fault, options):
    engines = ("--engine", scripted(fault, tmp_path), "--engine", SHALLOW)
    report, log = play(capsys, *engines, "--games", 2, "--max-moves", 5, *options.split())
    assert (report["terminations"], log, len(started(tmp_path))) == ({"move limit": 2}, "", 1)
    assert report["engines"][0]["mean_depth"] == 7


@pytest.mark.parametrize(
    ("words", "options", "cause"),
    [
        ("", "--variant russian", "does not play russian"),
        ("option.Skill=3", "--concurrency 2", "has no option 'Skill'"),
        ("dir=/no/such/folder", "", "no folder"),
    ],
)
def test_an_unfit_engine_is_refused_before_the_first_game(capsys, tmp_path, words, options, cause):
    engines = ("--engine", SHALLOW, "--engine", "depth=2", "--engine", f"{scripted('none', tmp_path)} {words}")
    assert cause in refusal(capsys, *engines, "--pdn", tmp_path / "out.pdn", *options.split())
    assert not (tmp_path / "out.pdn").exists()
    wait_until(lambda: all(map(is_gone, started(tmp_path))))


def test_adjudication_skips_forced_moves(capsys, tmp_path):
    """The scripted engine gives no score for them, which would otherwise break the streak."""
    spec, path = scripted("none", tmp_path), tmp_path / "out.pdn"
    options = ("--draw", "0,6,0", "--games", 4, "--depth", 1, "--pdn", path)
    report, _ = play(capsys, "--engine", spec, "--engine", spec, *options)
    assert report["terminations"] == {"adjudicated draw": 4}
    assert any(node.comment and "/" not in node.comment for game in pdn.read(path) for node in game.nodes)


def test_engines_that_disagree_are_not_adjudicated(capsys, tmp_path, monkeypatch):
    monkeypatch.setenv("SCRIPTED_SCORE", "900")
    spec = scripted("none", tmp_path)
    report, _ = play(capsys, "--engine", spec, "--engine", spec, "--resign", "400,1", "--games", 1, "--max-moves", 8)
    assert report["terminations"] == {"move limit": 1}


def test_adjudication_by_endgame_databases(capsys, tmp_path, monkeypatch):
    monkeypatch.setenv("CROWNHEAD_HOME", str(tmp_path))
    openings, path = tmp_path / "endings.fen", tmp_path / "out.pdn"
    openings.write_text("W:WK14,K15:BK1\nW:WK32:BK1\n", encoding="utf-8")
    arguments = ("--engine", SHALLOW, "--engine", SHALLOW, "--openings", openings, "--in-order", "--games", 4)
    assert "endgame build" in refusal(capsys, *arguments, "--endgames")
    Database("american").build(3, threads=1)
    report, _ = play(capsys, *arguments, "--endgames", "--pdn", path)
    assert report["terminations"] == {"endgame database": 4}
    assert list(saved_games(path).values()) == [([], "0-1")] * 2 + [([], "1/2-1/2")] * 2
    assert "endgame database" not in play(capsys, *arguments)[0]["terminations"]


def verdicts(judge, white_scores):
    """White and Black move in turn. The scores are from White's side."""
    return [
        judge.verdict(Color(ply % 2), None if value is None else Score(-value if ply % 2 else value), ply + 1)
        for ply, value in enumerate(white_scores)
    ]


def test_a_win_needs_both_engines_for_the_whole_streak():
    scores = [500, 500, 500, 399, 500, 500, None, 500, 500, 500, -400, -400, -400, -400]
    found = verdicts(ScoreJudge(ResignRule(400, 2), None), scores)
    assert found == [None] * 13 + [Outcome(Color.BLACK, "adjudicated win")]


def test_a_draw_waits_for_its_move_number_and_its_streak():
    rule, draw = DrawRule(5, 2, 4), Outcome(None, "adjudicated draw")
    assert verdicts(ScoreJudge(None, rule), [0] * 8) == [None] * 7 + [draw]
    assert verdicts(ScoreJudge(None, rule), [0] * 6 + [6, 5, -5, 0, 0]) == [None] * 10 + [draw]


@pytest.mark.parametrize(
    ("control", "readings"),
    [
        ("10", [Clock(7), Clock(4), Clock(1)]),
        ("10+2", [Clock(9, 2), Clock(8, 2), Clock(7, 2)]),
        ("2/10", [Clock(7, 0, 1), Clock(14, 0, 2), Clock(11, 0, 1)]),
    ],
)
def test_clocks(control, readings):
    clock = GameClock(Limits(tc=TimeControl.parse(control)), 0.5)
    for reading in readings:
        clock.charge(3)
        assert (clock.reading, clock.allowance) == (reading, reading.remaining + 0.5)


def test_a_clocks_margin_is_spent_only_once():
    clock = GameClock(Limits(tc=TimeControl(1)), 0.5)
    clock.charge(1.25)
    assert (clock.reading, clock.allowance) == (Clock(0), 0.25)


def test_a_workers_second_game_names_the_engine_that_cannot_start_too():
    referee = Referee(MatchSettings(["depth=1", "cmd=no-such-program"]), None)
    for number in (1, 2):
        with pytest.raises(EngineError, match="cannot start"):
            referee(Fixture(number, (0, 1), Color.WHITE, opening=None))
