"""Plays games. Our own rules decide every move and every result, whatever the engines think."""

from collections.abc import Mapping
from functools import cached_property

from engine._board import Move
from engine.match.adjudication import PositionJudge, ScoreJudge
from engine.match.clock import GameClock
from engine.match.log import GameLog
from engine.match.record import CRASH, ILLEGAL_MOVE, STALL, TIME_FORFEIT, Effort, GameRecord
from engine.match.schedule import Fixture
from engine.match.settings import MatchSettings, told_apart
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
    """The work of one worker. It keeps programs running from game to game, and restarts one that forfeits."""

    def __init__(
        self,
        settings: MatchSettings,
        fingerprint: str | None,
        names: Mapping[int, str] | None = None,
        logs: bool = False,
    ) -> None:
        """Games become PDN only if there is a fingerprint to mark them with. `names` are those in saved games."""
        self._settings, self._fingerprint, self._saved_names = settings, fingerprint, dict(names or {})
        self._log = GameLog() if logs else None
        self._players: list[Player] = []
        self._resting: set[Player] = set()

    def __call__(self, fixture: Fixture) -> GameRecord:
        try:
            if not self._players:
                self._start_all(fixture)
            record = self._play(fixture)
        except BaseException as error:
            for player in self._players:
                player.kill()
            if len(self._players) < len(self._settings.players):  # The worker's next game must start them all afresh.
                self.close()
            if isinstance(error, EngineError) and self._log:
                error.log = self._log.take(fixture.number, [spec.name for spec in self._settings.players])
            raise
        names = [player.name for player in self._players]
        return record._replace(log=self._log.take(fixture.number, names)) if self._log else record

    def close(self) -> None:
        while self._players:
            self._players.pop().close()

    @cached_property
    def _position_judge(self) -> PositionJudge:
        """Made on the worker, whose own databases it opens."""
        return PositionJudge(self._settings.rules, self._settings.max_moves, self._settings.endgames)

    def _start_all(self, first: Fixture) -> None:
        """Before the first game, so that one that cannot play stops the match at once."""
        settings = self._settings
        for place, spec in enumerate(settings.players):
            tap = self._log.tap(place) if self._log else None
            self._players.append(open_player(spec, settings.rules, start_timeout=settings.start_timeout, tap=tap))
            self._rest_built_in(first)
        for place, name in enumerate(told_apart([player.name for player in self._players])):
            self._players[place].name = self._saved_names.get(place, name)

    def _rest_built_in(self, fixture: Fixture) -> None:
        """They start in no time, and a large tournament's would fill the memory."""
        for place, player in enumerate(self._players):
            if player.spec.protocol is None and place not in fixture.pairing:
                player.kill()
                self._resting.add(player)

    def _play(self, fixture: Fixture) -> GameRecord:
        self._rest_built_in(fixture)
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
            self._resting.add(culprit)
        for player in sides:
            self._release(player)
        record = record._replace(names=(sides[0].name, sides[1].name))
        if self._fingerprint is None:
            return record
        text = write_transcript(self._settings, self._fingerprint, fixture, record, game.board, game.results)
        return record._replace(pdn=text)

    def _prepare(self, player: Player) -> None:
        if player in self._resting:
            self._resting.remove(player)
            player.restart()
        player.new_game()

    def _release(self, player: Player) -> None:
        """The game is over, so an engine that fails now loses nothing."""
        if player in self._resting:
            return
        try:
            player.stop_pondering()
        except EngineError:
            self._resting.add(player)
        if self._settings.restart:
            player.close()
            self._resting.add(player)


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
                self.efforts[self.active].count(result, self._sides[self.active].spec.limits)
                verdict = self._score_judge.verdict(self.active, result.score, board.ply)
            if self._settings.ponder and result.ponder:
                self._let_ponder(self.active, result.ponder)
        return outcome

    def _let_ponder(self, side: Color, reply: Move) -> None:
        expected = self.board.copy()
        expected.push(reply)
        clock, opponent_clock = self._clocks[side].reading, self._clocks[1 - side].reading
        self._sides[side].ponder(expected, clock=clock, opponent_clock=opponent_clock)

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
