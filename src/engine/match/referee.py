"""Plays games. Our own rules decide every move and every result, whatever the engines think."""

from functools import cached_property

from engine.match.adjudication import PositionJudge, ScoreJudge
from engine.match.clock import GameClock
from engine.match.record import CRASH, ILLEGAL_MOVE, STALL, TIME_FORFEIT, Effort, GameRecord
from engine.match.schedule import Fixture
from engine.match.settings import MatchSettings
from engine.match.transcript import write_transcript
from engine.pieces import Color, Outcome
from engine.protocols.clients import open_player
from engine.protocols.errors import EngineCrashError, EngineError, EngineIllegalMoveError, EngineStallError
from engine.protocols.player import STALL_SECONDS, Player, PlayResult

UNTIMED_STALL_SECONDS = 60.0


class _LateMoveError(EngineError):
    """The move came, but after the flag fell."""


_FORFEITS: dict[type[EngineError], str] = {
    EngineCrashError: CRASH,
    EngineStallError: STALL,
    EngineIllegalMoveError: ILLEGAL_MOVE,
    _LateMoveError: TIME_FORFEIT,
}


class Referee:
    """The work of one worker. It keeps its engines running from game to game, and restarts one that forfeits."""

    def __init__(self, settings: MatchSettings, fingerprint: str | None) -> None:
        """Games are written as PDN only if there is a fingerprint to mark them with."""
        self._settings, self._fingerprint = settings, fingerprint
        self._players: list[Player] = []
        self._broken: set[Player] = set()

    def __call__(self, fixture: Fixture) -> GameRecord:
        try:
            # All start before the first game, so that one that cannot play stops the match at once.
            for spec in self._settings.players[len(self._players) :]:
                self._players.append(
                    open_player(spec, self._settings.rules, start_timeout=self._settings.start_timeout)
                )
            return self._play(fixture)
        except BaseException:
            for player in self._players:
                player.kill()
            raise

    def close(self) -> None:
        while self._players:
            self._players.pop().close()

    @cached_property
    def _position_judge(self) -> PositionJudge:
        """Made on the worker, whose own databases it opens."""
        return PositionJudge(self._settings.rules, self._settings.max_moves, self._settings.endgames)

    def _play(self, fixture: Fixture) -> GameRecord:
        sides = [self._players[fixture.engine_of(color)] for color in Color]
        game = _Game(self._settings, fixture, sides, self._position_judge)
        try:
            for game.active in Color:
                self._prepare(sides[game.active])
            record = GameRecord(fixture.number, game.play(), game.efforts)
        except tuple(_FORFEITS) as error:
            culprit = sides[game.active]
            outcome = Outcome(game.active.opponent, _FORFEITS[type(error)])
            dialogue = error.dialogue or culprit.dialogue
            record = GameRecord(fixture.number, outcome, game.efforts, detail=str(error), dialogue=dialogue)
            culprit.kill()
            self._broken.add(culprit)
        if self._fingerprint is None:
            return record
        text = write_transcript(self._settings, self._fingerprint, fixture, record, game.board, game.results)
        return record._replace(pdn=text)

    def _prepare(self, player: Player) -> None:
        if player in self._broken:
            self._broken.remove(player)
            player.restart()
        player.new_game()


class _Game:
    def __init__(
        self, settings: MatchSettings, fixture: Fixture, sides: list[Player], position_judge: PositionJudge
    ) -> None:
        self._settings, self._sides, self._position_judge = settings, sides, position_judge
        self._clocks = [GameClock(player.spec.limits, settings.margin) for player in sides]
        self._score_judge = ScoreJudge(settings.resign, settings.draw)
        self.board = fixture.opening.board(settings.rules, settings.no_progress_moves)
        self.active = self.board.turn  # the side being waited for, and so at fault if an engine fails
        self.efforts = (Effort(), Effort())
        self.results: list[PlayResult] = []

    def play(self) -> Outcome:
        board, verdict = self.board, None
        while not (outcome := board.outcome() or verdict or self._position_judge.verdict(board)):
            self.active = board.turn
            forced = len(board.legal_moves) == 1
            result = self._ask(self.active)
            board.push(result.move)
            self.results.append(result)
            if not forced:
                self.efforts[self.active].count(result)
                verdict = self._score_judge.verdict(self.active, result.score, board.ply)
        return outcome

    def _ask(self, mover: Color) -> PlayResult:
        player, clock, patience = self._sides[mover], self._clocks[mover], self._settings.stall_timeout
        allowed = clock.allowance
        timeout = (patience or UNTIMED_STALL_SECONDS) if allowed is None else allowed + (patience or STALL_SECONDS)
        result = player.play(
            self.board, clock=clock.reading, opponent_clock=self._clocks[1 - mover].reading, timeout=timeout
        )
        if allowed is not None and result.seconds > allowed:
            raise _LateMoveError(f"{player.name} took {result.seconds:.4f} s of {allowed:.4f} s, margin included")
        clock.charge(result.seconds)
        return result
