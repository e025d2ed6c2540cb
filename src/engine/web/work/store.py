"""All that the page keeps on the disk."""

from engine._support.paths import data_home
from engine.web.work.database import Database
from engine.web.work.drills import Drills
from engine.web.work.shelf import Shelf


class Store:
    def __init__(self) -> None:
        self.database = Database(data_home() / "board.sqlite")
        self.shelf, self.drills = Shelf(self.database), Drills(self.database)

    def close(self) -> None:
        self.database.close()
