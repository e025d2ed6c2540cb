"""What belongs to the server as a whole: its settings, and the tables that it builds."""

from engine.search.levels import DEFAULT_OPPONENT, LEVELS
from engine.variants import DEFAULT_VARIANT, VARIANTS
from engine.web.builds import Builds
from engine.web.hops import Json
from engine.web.requests import Line, Nothing
from engine.web.routes.games import MAX_FILE_BYTES
from engine.web.settings import Settings
from engine.web.views import describe_variant
from engine.web.work.shelf import Shelf


class ServerRoutes:
    def __init__(self, settings: Settings, shelf: Shelf, builds: Builds) -> None:
        self._settings, self._shelf, self._builds = settings, shelf, builds

    def setup(self, body: Nothing) -> Json:
        variant, level = self._settings.variant, self._settings.level
        return {
            "variants": [describe_variant(each) for each in VARIANTS.values()],
            "levels": [{"name": each.name, "description": each.description} for each in LEVELS.values()],
            "variant": (variant or DEFAULT_VARIANT).name,
            "level": level or DEFAULT_OPPONENT,
            "asked": {"variant": variant is not None, "level": level is not None},
            "collections": sum(map(len, self._settings.collections)),
            "fileLimit": MAX_FILE_BYTES,
            "latest": {"play": self._shelf.latest(is_played=True), "study": self._shelf.latest(is_played=False)},
        }

    def build(self, body: Line) -> Json:
        self._builds.start(body.board())
        return self._builds.state()

    def progress(self, body: Nothing) -> Json:
        return self._builds.state()

    def stop(self, body: Nothing) -> Json:
        self._builds.stop()
        return self._builds.state()
