"""A part as its table's file has it."""

from typing import NamedTuple

from engine.endgame.building._packing import Packer
from engine.endgame.building._part import Part
from engine.endgame.building._unpacking import Unpacker
from engine.endgame.files import TableFile, stream_seed
from engine.endgame.groups import PartKey, parts
from engine.endgame.material import Material
from engine.variants import Variant


class Packed(NamedTuple):
    variant: Variant
    key: PartKey
    values: bytes
    doubts: bytes | None  # None if no count of idle moves has a bearing on the part

    @staticmethod
    def of(variant: Variant, key: PartKey, part: Part, stage_plies: int) -> "Packed":
        seed = stream_seed(variant, key.material.stronger_first())
        values, *doubts = (
            Packer(each, stage_plies).pack(seed, key.number(variant, of_doubts=each is not part))
            for each in _with_doubts(part)
        )
        return Packed(variant, key, values, doubts[0] if doubts else None)

    @staticmethod
    def read(variant: Variant, key: PartKey, file: TableFile) -> "Packed":
        number = key.number(variant)
        doubts = file.part(key.number(variant, of_doubts=True)) if number in file.doubted else None
        return Packed(variant, key, file.part(number), doubts)

    def _unpackers(self) -> list[Unpacker]:
        variant, key = self.variant, self.key
        seed = stream_seed(variant, key.material.stronger_first())
        return [
            Unpacker(data, seed, key.number(variant, of_doubts=of_doubts), key.words(variant))
            for of_doubts, data in ((False, self.values), (True, self.doubts))
            if data is not None
        ]

    def is_sound(self) -> bool:
        return all(each.is_sound() for each in self._unpackers())

    def unpack(self, part: Part) -> bool:
        """Into a blank part, which has blank doubts if this has any. False if it is not sound."""
        return all(map(Unpacker.unpack, self._unpackers(), _with_doubts(part)))

    def agrees_with(self, part: Part) -> bool:
        has_doubts_alike = (self.doubts is None) == (part.doubts is None)
        return has_doubts_alike and all(map(Unpacker.agrees_with, self._unpackers(), _with_doubts(part)))


def _with_doubts(part: Part) -> list[Part]:
    return [part, part.doubts] if part.doubts else [part]


def is_whole(variant: Variant, material: Material, file: TableFile) -> bool:
    """Reads a table of format 2 through."""
    return all(Packed.read(variant, key, file).is_sound() for key in parts(variant, material) if key.words(variant))
