import io
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from itertools import count
from pathlib import Path

import click
from click.core import ParameterSource

from engine import coach, pdn
from engine._support.outputs import refuse_to_replace
from engine._support.text import printable
from engine.board import Board
from engine.casual import games as kept_games
from engine.casual.games import AGREED_DRAW, casual_game, resignation, why_no_draw
from engine.casual.words import describe_outcome, rule_set_notice, rules_card
from engine.cli.shared.common import Interrupted, console, ending_gently, threads_option, variant_option
from engine.cli.shared.numbers import Real
from engine.cli.shared.pictures import coloured_board, plain_board
from engine.errors import IllegalMoveError, MalformedMoveError, quoted
from engine.notation import list_moves
from engine.pieces import Color, Outcome
from engine.search import Engine, Limits
from engine.search.levels import DEFAULT_OPPONENT, LEVELS
from engine.variants import Variant

_QUIT, _YES = ("quit", "exit", "q"), ("yes", "y")
_HELP = {
    "hint": "the best move, and why",
    "undo": "take back your last move",
    "moves": "list the legal moves",
    "save [FILE]": "write these games as PDN",
    "draw": "offer a draw",
    "resign": "give up this game",
    "new": "start the next game",
    "resume": "go on with the game that was interrupted",
    "level NAME": ", ".join(LEVELS),
    "board": "show the board and its FEN",
    "flip": "turn the board round",
    "rules": "the rules in short",
    "quit": "leave",
}


class _Session:
    """Games against the engine, one after another, and the commands that steer them."""

    def __init__(
        self, start: Board, human: Color, player: Engine, adviser: Engine, movetime: float, warn: bool
    ) -> None:
        self._start, self._player, self._adviser, self._movetime, self._warn = start, player, adviser, movetime, warn
        self._console = console()
        self._earlier_games: list[pdn.Game] = []
        self._saved_to: list[Path] = []
        self._saved: list[pdn.Game] = []  # as they stand in a file
        self._is_leaving = False  # The question before quitting is open.
        self._resumed: pdn.Game | None = None
        self._begin(human)

    def _begin(self, human: Color) -> None:
        self._board, self._human = self._start.copy(), human
        self._settled: Outcome | None = None  # by the players, and not on the board
        self._flipped = human is Color.BLACK
        self._player.new_game()

    def run(self, resumes: bool) -> None:
        try:
            with ending_gently():
                if resumes:
                    self._resume()
                else:
                    self._announce()
                    if kept := self._interrupted_game():
                        self._say(f"Type resume to go on with the game of {kept.tags.get('Date')} instead.", "cyan")
                self._converse()
        except KeyboardInterrupt:
            if not self._games()[0].nodes:
                raise
            raise Interrupted(self._keep()) from None
        except EOFError:
            self._say("")
            if self._has_unsaved_games and (sys.stdin.isatty() or self._is_leaving):
                self._say(f"Nothing is lost: {self._keep()}.")
                return
        if self._resumed and self._games()[0].tags["Result"] != "*":
            self._forget_resumed()

    def _keep(self) -> str:
        self._forget_resumed()
        kept_games.keep(self._games())
        advice = "" if self._outcome else "; `crownhead play --resume` goes on"
        return f"the game is kept in {kept_games.kept_path()}{advice}"

    @property
    def _has_unsaved_games(self) -> bool:
        """In which the person has moved."""
        return any(
            game not in self._saved and any(game.player(move.color) == kept_games.YOU for move in game.moves)
            for game in self._games()
        )

    def _interrupted_game(self) -> pdn.Game | None:
        games = kept_games.unfinished()
        return next((game for game in games if game.variant is self._start.variant and game != self._resumed), None)

    def _forget_resumed(self) -> None:
        if self._resumed:
            kept_games.forget(self._resumed)

    def _resume(self) -> None:
        game = self._interrupted_game()
        if game is None:
            raise ValueError(f"no game of {self._start.variant.title} was interrupted")
        if self._board.ply > 1:
            self._earlier_games.append(self._record())
        self._begin(Color.WHITE if game.player(Color.WHITE) == kept_games.YOU else Color.BLACK)
        self._board, self._resumed = game.end_board(), game
        if level := next((name for name in LEVELS if f"({name})" in game.player(self._human.opponent)), None):
            self._player.set_option("level", level)
        self._saved.append(self._record())
        self._announce()

    def _converse(self) -> None:
        while True:
            line = input("> " if self._outcome or self._is_leaving else f"{self._human}> ").strip("\ufeff \t\r")
            was_leaving, self._is_leaving = self._is_leaving, False
            if line.lower() in _QUIT + _YES * was_leaving:
                if was_leaving or not self._has_unsaved_games:
                    return
                self._is_leaving = True
                self._say("Quit without saving? Type yes to drop the game, save to write it first, or no.", "yellow")
                continue
            if was_leaving and line.lower() in ("no", "n"):
                continue
            try:
                self._obey(line)
            except IllegalMoveError as error:
                self._say(f"Refused: {error.reason}.", "yellow")
            except ValueError as error:
                self._say(f"Refused: {error}.", "yellow")
            except OSError as error:
                self._say(f"Not saved: {error.filename}: {error.strerror}.", "yellow")
            if was_leaving and line.lower().startswith("save") and not self._has_unsaved_games:
                return

    def _obey(self, line: str) -> None:
        word, _, rest = line.partition(" ")
        word, rest = word.lower(), rest.strip()
        commands: dict[str, Callable[[], None]] = {
            "": lambda: None,
            "hint": self._hint,
            "undo": self._undo,
            "moves": self._list_moves,
            "save": lambda: self._save(rest.strip("\"'")),
            "draw": self._offer_draw,
            "resign": self._resign,
            "new": self._next_game,
            "resume": self._resume,
            "level": lambda: self._set_level(rest),
            "board": self._show_with_fen,
            "flip": self._flip,
            "rules": lambda: self._list(rules_card(self._board.variant)),
            "help": lambda: self._list(_HELP),
            "?": lambda: self._list(_HELP),
        }
        commands.get(word, lambda: self._play(line))()

    @property
    def _outcome(self) -> Outcome | None:
        return self._settled or self._board.outcome()

    def _check_playing(self) -> None:
        if self._outcome:
            raise ValueError("the game is over; type new, undo, save or quit")

    def _say(self, text: str, style: str = "") -> None:
        self._console.print(printable(text), style=style, soft_wrap=True)

    def _list(self, entries: dict[str, str]) -> None:
        for heading, text in entries.items():
            self._say(f"  {heading:12} {text}")

    def _show(self, news: str = "") -> None:
        """The board, what just happened, and what the person must do."""
        screen = self._console
        # Sixteen colours have no two browns, on which both sides' pieces would show.
        in_colour = screen.color_system in ("256", "truecolor") and not screen.no_color and "utf" in screen.encoding
        screen.print("", (coloured_board if in_colour else plain_board)(self._board, self._flipped), sep="\n")
        if news:
            self._say(news, "bold")
        if self._outcome:
            ending = describe_outcome(self._outcome, self._board.variant)
            self._say(f"{ending} Type new for the next game, or save, undo or quit.", "bold")
        elif self._board.legal_moves[0].is_capture:
            self._say(f"You must capture: {list_moves(self._board.legal_moves)}.")

    def _announce(self) -> None:
        board, level = self._board, self._player.options["level"]
        turn = f"{board.turn} moves {'next' if board.ply else 'first'}"
        self._say(f"{board.variant.title}, level {level}. You play {self._human}, and {turn}.", "bold")
        if not self._earlier_games and (notice := rule_set_notice(board.variant)):
            self._say(notice)
        self._say("Type a move, or hint, undo, moves, save, draw, resign, help or quit.")
        self._show(self._reply())

    def _reply(self) -> str:
        """Makes the engine's move if it is its turn, and says what it was."""
        if self._outcome or self._board.turn is self._human:
            return ""
        move = self._player.search(self._board, movetime=self._movetime, in_game=True).pv[0]
        return f"Crownhead plays {self._board.push(move)}."

    def _play(self, text: str) -> None:
        try:
            self._check_playing()
            move = self._board.parse_move(text)
        except MalformedMoveError:
            if any(character.isdigit() for character in text):
                raise
            raise ValueError(f"{quoted(text)} is neither a move nor a command; help lists the commands") from None
        judgement = coach.judge_move(self._adviser, self._board, move) if self._warn else None
        self._board.push(move)
        self._show(self._reply())
        if judgement and judgement.deserves_a_warning:
            self._say(f"Coach: {move} {judgement.reason}. Type undo to take it back.", "yellow")

    def _hint(self) -> None:
        self._check_playing()
        hint = coach.hint(self._adviser, self._board, movetime=self._movetime)
        self._say(f"Hint: {hint.move} {hint.reason}.", "cyan")

    def _undo(self) -> None:
        if self._settled:
            self._settled = None
            return self._show("The game goes on.")
        plies = 2 if self._board.turn is self._human else 1
        if len(self._board.move_stack) < plies:
            raise ValueError("you have no move to take back")
        taken_back = [self._board.pop() for _ in range(plies)]
        return self._show(f"Took back {taken_back[-1]}.")

    def _list_moves(self) -> None:
        self._check_playing()
        self._say(f"Legal moves: {', '.join(map(str, self._board.legal_moves))}")

    def _resign(self) -> None:
        self._check_playing()
        self._settled = resignation(self._human)
        self._show()

    def _offer_draw(self) -> None:
        self._check_playing()
        if reason := why_no_draw(self._adviser, self._board, self._human.opponent, Limits(self._movetime)):
            return self._say(f"Crownhead declines: {reason}.", "bold")
        self._settled = AGREED_DRAW
        return self._show("Crownhead accepts.")

    def _next_game(self) -> None:
        if self._board.move_stack:
            self._earlier_games.append(self._record())
        self._begin(self._human.opponent)
        self._announce()

    def _set_level(self, name: str) -> None:
        self._player.set_option("level", name)
        level = LEVELS[str(self._player.options["level"])]
        self._say(f"Level {level.name}: {level.description.lower()}.")

    def _show_with_fen(self) -> None:
        self._show(self._board.fen())

    def _flip(self) -> None:
        self._flipped = not self._flipped
        self._show()

    def _record(self) -> pdn.Game:
        names = {self._human: kept_games.YOU, self._human.opponent: f"Crownhead ({self._player.options['level']})"}
        return casual_game(self._board, names, self._outcome)

    def _games(self) -> list[pdn.Game]:
        return self._earlier_games + [self._record()] * bool(self._board.move_stack or not self._earlier_games)

    def _save(self, name: str) -> None:
        """Replaces no file but one that this session wrote."""
        if name:
            path = Path(os.path.expanduser(name))
        else:
            numbered = (Path(f"crownhead-{number}.pdn") for number in count(1))
            path = self._saved_to[-1] if self._saved_to else next(each for each in numbered if not each.exists())
        if path not in self._saved_to:
            refuse_to_replace(path, "choose another name")
        games = self._games()
        pdn.write_file(path, games, overwrite=True)
        self._saved_to.append(path)
        self._saved = games
        self._say(f"Saved {len(games)} {'game' if len(games) == 1 else 'games'} to {path}.")


@click.command()
@variant_option()
@click.option(
    "--level",
    type=click.Choice(list(LEVELS), case_sensitive=False),
    default=DEFAULT_OPPONENT,
    show_default=True,
    help="How strongly Crownhead plays.",
)
@click.option(
    "--side",
    type=click.Choice(["white", "black"], case_sensitive=False),
    help="Your colour in the first game.  [default: the side that moves first]",
)
@click.option("--fen", metavar="FEN", help="Start each game from this position.")
@click.option(
    "--movetime",
    type=Real("S"),
    default=1.0,
    show_default=True,
    help="The most seconds for a move or a hint.",
)
@click.option("--coach/--no-coach", "warn", default=True, show_default=True, help="Warn after a blunder.")
@click.option("--seed", type=int, default=0, metavar="N", help="Make a level's random choices repeat.")
@click.option("--resume", is_flag=True, help="Go on with the last game that was interrupted.")
@threads_option()
def command(
    variant: Variant,
    level: str,
    side: str | None,
    fen: str | None,
    movetime: float,
    warn: bool,
    seed: int,
    resume: bool,
    threads: int,
) -> None:
    """Play against Crownhead in the terminal."""
    if resume and click.get_current_context().get_parameter_source("variant") is ParameterSource.DEFAULT:
        variant = next((game.variant for game in kept_games.unfinished()), variant)
    start = Board(variant, fen)
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")
    if sys.stdin.isatty():
        with suppress(ImportError):
            import_module("readline")  # Gives `input` line editing and a history.
    with (
        Engine(variant, threads=threads, level=level, book=True, seed=seed) as player,
        Engine(variant, threads=threads) as adviser,
    ):
        _Session(start, Color[side.upper()] if side else start.turn, player, adviser, movetime, warn).run(resume)
