"""Does the jobs that verify tables of format 2."""

from engine.endgame.building.large import Job, Worker
from engine.endgame.building.packed import Packed
from engine.endgame.building.stints import divide
from engine.endgame.files import DatabaseError, Tally
from engine.endgame.groups import PartKey

_SAMPLE = 300_000  # of a table's positions


class Checker(Worker):
    """Solves each part again from the stored ones that it leads to, and compares. That is the builder's own method,
    so it also reads a sample of the positions as a search would, and tests those by their legal moves."""

    def _do(self, job: Job) -> dict[PartKey, Tally]:
        if job.stint is None:
            return {}
        file, tallies = self._shelf.files[job.material], {}
        stride = max(1, file.positions // _SAMPLE)
        stint = divide(self.variant, job.material).stints[job.stint]
        for key, part, tallies[key] in self.solve_stint(stint, file.counting):
            if not Packed.read(self.variant, key, file).agrees_with(part):
                raise DatabaseError(file.path, "is wrong about some positions, so delete it")
            if fault := part.first_fault(self._shelf.prober, key.number(self.variant), stride):
                wrong = DatabaseError(file.path, f"is wrong about {self._fen(*fault)}, so delete it")
                raise next(iter(self._shelf.faults()), wrong)
        return tallies
