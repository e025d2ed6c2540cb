"""Takes an engine through its protocol, step by step."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from engine._support.text import printable
from engine.protocols.checkerboard.client import CheckerBoardPlayer
from engine.protocols.clients import open_player
from engine.protocols.dxp.client import DxpPlayer
from engine.protocols.errors import EngineError
from engine.protocols.player import START_SECONDS, Player
from engine.protocols.remote import PipedPlayer, RemotePlayer
from engine.protocols.spec import EngineSpec
from engine.variants import Variant
from engine.workbench.protocol_checks import Check, Checks, DxpChecks, Fault, LineChecks

_START = "starts, and takes its variant and options"


class Step(NamedTuple):
    """`fault` is None if the step passed. `dialogue` is what a failed step exchanged."""

    name: str
    fault: str | None = None
    dialogue: tuple[str, ...] = ()


def check_engine(
    spec: EngineSpec,
    variant: Variant,
    patience: float,
    start_timeout: float = START_SECONDS,
    on_start: Callable[[Player], object] = lambda player: None,
) -> Iterator[Step]:
    """The engine is restarted after each failure, so that one fault does not hide or cause another."""
    try:
        with open_player(spec, variant, start_timeout=start_timeout) as player:
            on_start(player)
            yield Step(_START)
            failed = False
            for check in _checks_for(player, patience).steps():
                if failed:
                    player.restart()
                step = _run(check, player)
                failed = step.fault is not None
                yield step
    except EngineError as error:
        yield Step(_START, str(error), error.dialogue)


def _checks_for(player: Player, patience: float) -> Checks:
    if isinstance(player, PipedPlayer) and not isinstance(player, CheckerBoardPlayer):
        return LineChecks(player, patience)
    return DxpChecks(player, patience) if isinstance(player, DxpPlayer) else Checks(player, patience)


def _run(check: Check, player: Player) -> Step:
    if isinstance(player, RemotePlayer):
        player.channel.forget_dialogue()
    try:
        check.run()
    except (EngineError, Fault) as error:
        return Step(check.name, printable(str(error).removeprefix(f"{player.name} ")), player.dialogue)
    return Step(check.name)
