"""Picks the client that a SPEC asks for."""

from engine._support.text import printable
from engine.board import Board
from engine.protocols.checkerboard.client import CheckerBoardPlayer
from engine.protocols.dxp.client import DxpPlayer
from engine.protocols.function import FunctionPlayer
from engine.protocols.hub.client import HubPlayer
from engine.protocols.local import LocalPlayer
from engine.protocols.player import START_SECONDS, Player
from engine.protocols.spec import FUNCTION, Chooser, EngineSpec
from engine.protocols.transport.channel import Tap
from engine.protocols.uci.client import UciPlayer
from engine.variants import Variant, get_variant

_LONGEST_NAME = 60
_PLAYERS: dict[str | None, type[Player]] = {
    None: LocalPlayer,
    FUNCTION: FunctionPlayer,
    "uci": UciPlayer,
    "hub": HubPlayer,
    "hub1": HubPlayer,
    "dxp": DxpPlayer,
    "checkerboard": CheckerBoardPlayer,
}


def check_game(spec: EngineSpec, board: Board) -> None:
    """Refuses a game that the engine could not be told of, without starting it."""
    _PLAYERS[spec.protocol].check_game(board)


def open_player(
    spec: EngineSpec | str | Chooser,
    variant: str | Variant = "american",
    *,
    start_timeout: float = START_SECONDS,
    tap: Tap | None = None,
) -> Player:
    """Starts an engine, sets its variant and options, and waits until it is ready. `tap` hears each line."""
    spec = EngineSpec.of(spec)
    player = _PLAYERS[spec.protocol](spec, get_variant(variant), start_timeout, tap)
    player.restart()
    try:
        player.check_limits(spec.limits)
    except BaseException:
        player.close()
        raise
    if not spec.is_named and player.identity:
        player.name = printable(player.identity[:_LONGEST_NAME])
    return player
