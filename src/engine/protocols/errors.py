"""The ways in which an engine fails us."""


class EngineError(OSError):
    """`dialogue` holds the last lines exchanged: `>` to the engine, `<` from it, `!` from its standard error."""

    dialogue: tuple[str, ...] = ()
    log: str = ""  # for a match that keeps one, of the game that this ended


class EngineRefusedError(EngineError, ValueError):
    """The engine cannot be started, or lacks the variant, an option or a kind of limit."""


class EngineCrashError(EngineError):
    """The engine exited or hung up."""


class EngineStallError(EngineError):
    """The engine did not answer in time."""


class EngineIllegalMoveError(EngineError):
    """The engine answered with an illegal move, or with none where one is legal."""
