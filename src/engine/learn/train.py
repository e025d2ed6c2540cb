"""Fits the evaluation to self-play records."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine._network.architecture import ARCHITECTURES
from engine.endgame import Database
from engine.learn._targets import blend, scatter
from engine.learn.network import PATTERN_PACE, Floats, Network
from engine.search.weights import Weights
from engine.variants import Variant

MIN_RECORDS = 100
_BATCH = 4096
_MIN_STEPS = 200  # an epoch over few records uses smaller batches to get this many
_HELD_OUT_RUN = 2000  # neighbouring records are one game, so whole runs of them are held out
_HELD_OUT_ONE_IN = 50
_MAX_RATE = 0.05
_MAX_PATTERN_PACE = 10
_WARM_UP = 0.03
_LEVEL_LOGIT = 0.5
_TYPICAL_MAN_LOGIT = 2.0


class Settings(NamedTuple):
    epochs: int
    rate: float  # Adam's peak learning rate
    lookahead: float  # lambda of TD(lambda): 0 fits search scores alone, 1 game results alone
    seed: int = 1
    architecture: str | None = None  # or that of the starting weights
    endgames: int | None = None  # label endings from the user's databases, and add so many random ones
    pattern_pace: float = PATTERN_PACE  # the patterns' rate, as a multiple of `rate`


class Report(NamedTuple):
    """Losses are mean Kullback-Leibler divergences from the targets: 0 would be a perfect fit."""

    epoch: int
    training_loss: float
    held_out_loss: float

    def __str__(self) -> str:
        return f"epoch {self.epoch}: training loss {self.training_loss:.5f}, held-out loss {self.held_out_loss:.5f}"


def _loss(network: Network, records: NDArray[np.void], targets: Floats) -> float:
    logits, wanted = network.logits(records).astype(float), np.clip(targets.astype(float), 1e-9, 1 - 1e-9)
    entropy = -wanted * np.log(wanted) - (1 - wanted) * np.log1p(-wanted)
    return float(np.mean(np.logaddexp(0, logits) - wanted * logits - entropy))


def _man_logit(network: Network, records: NDArray[np.void], men: int) -> float:
    """What the loss of a man does to the log-odds of level middle games."""
    men_left = np.unpackbits((records["foe"] & ~records["kings"]).view(np.uint8)).reshape(-1, 64).sum(axis=1)
    level = records[(np.abs(network.logits(records)) < _LEVEL_LOGIT) & (men_left > men / 2) & (records["kings"] == 0)]
    if not len(level):
        return _TYPICAL_MAN_LOGIT
    thinned = level.copy()
    thinned["foe"] &= thinned["foe"] - np.uint64(1)
    return float(np.clip(np.median(network.logits(thinned) - network.logits(level)), 0.5, 5))


def _labelled(variant: Variant, records: NDArray[np.void], settings: Settings) -> tuple[NDArray[np.void], Floats]:
    """The records, followed by any random endings, and the target of each."""
    prober, pieces = None, 0
    if settings.endgames is not None:
        database = Database(variant)
        prober, pieces, played = database.prober, database.pieces, len(records)
        if not pieces:
            raise ValueError(f"there are no endgame tables: `crownhead endgame build --variant {variant}` builds them")
        records = np.concatenate([records, np.zeros(settings.endgames, records.dtype)])
        scatter(records[played:], prober, pieces, settings.seed % 2**64)
    targets = np.empty(len(records), np.float32)
    blend(records, targets, settings.lookahead, prober, pieces)
    return records, targets


class Training:
    """Run `epochs` to the end, then take `weights`."""

    def __init__(
        self, variant: Variant, records: NDArray[np.void], settings: Settings, start: Weights | None = None
    ) -> None:
        if len(records) < MIN_RECORDS:
            raise ValueError(f"training needs at least {MIN_RECORDS} positions, not {len(records)}")
        if not (0 < settings.rate <= _MAX_RATE and 0 <= settings.lookahead <= 1):
            raise ValueError(f"the rate must be above 0 and at most {_MAX_RATE}, and the lookahead from 0 to 1")
        if not 0 <= settings.pattern_pace <= _MAX_PATTERN_PACE:
            raise ValueError(f"the pattern pace must be from 0 to {_MAX_PATTERN_PACE}, not {settings.pattern_pace}")
        if start and start.variant.squares != variant.squares:
            raise ValueError(f"weights for {start.variant} cannot start {variant}, which has another board")
        records, self._targets = _labelled(variant, records, settings)
        self._variant, self._records, self._settings = variant, records, settings
        architecture = ARCHITECTURES[settings.architecture] if settings.architecture else None
        self._rng = np.random.default_rng(settings.seed)
        self._network = Network(variant, self._rng, start.payload if start else None, architecture)
        run = min(_HELD_OUT_RUN, len(records) // _HELD_OUT_ONE_IN)
        held_out = np.resize(np.arange(run * _HELD_OUT_ONE_IN) < run, len(records))
        self._held_out = np.flatnonzero(held_out)
        self._training = np.flatnonzero(~held_out).view(np.uint64)
        self._sample = self._training[::_HELD_OUT_ONE_IN].copy()
        self._batch = max(1, min(_BATCH, len(self._training) // _MIN_STEPS))
        self.steps = settings.epochs * (len(self._training) // self._batch)

    def report(self, epoch: int) -> Report:
        losses = (_loss(self._network, self._records[at], self._targets[at]) for at in (self._sample, self._held_out))
        return Report(epoch, *losses)

    def epochs(self, on_step: Callable[[], object] = lambda: None) -> Iterator[Report]:
        """The learning rate rises briefly, then falls in a straight line to nothing."""
        step = 0
        for epoch in range(1, self._settings.epochs + 1):
            self._rng.shuffle(self._training)
            for start in range(0, len(self._training) - self._batch + 1, self._batch):
                step += 1
                share = min(step / math.ceil(_WARM_UP * self.steps), 1 - (step - 1) / self.steps)
                batch = self._training[start : start + self._batch]
                rate = self._settings.rate * share
                self._network.learn(self._records, self._targets, batch, rate, self._settings.pattern_pace)
                on_step()
            yield self.report(epoch)

    def weights(self) -> Weights:
        man_logit = _TYPICAL_MAN_LOGIT  # where a man is worth nothing in itself
        if not self._variant.no_move_wins:
            man_logit = _man_logit(self._network, self._records[self._held_out], self._variant.men)
        return Weights(self._variant, man_logit, self._network.payload())
