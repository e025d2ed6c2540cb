import numpy as np
import pytest

import engine
from engine._network.architecture import ARCHITECTURES
from engine.learn.network import Network, _by_stage
from engine.learn.selfplay import Player
from engine.search.weights import load_weights

STEP = 1e-3


@pytest.mark.parametrize("architecture", ARCHITECTURES.values(), ids=ARCHITECTURES)
def test_gradients_equal_finite_differences(architecture):
    variant, rng = engine.get_variant("american"), np.random.default_rng(1)
    records = Player(variant, load_weights(variant), 1, 30)(range(8))[1]
    targets = rng.random(len(records), np.float32)
    network = Network(variant, rng, None, architecture)

    def loss():
        logits = network.logits(records).astype(float)
        return np.sum(np.logaddexp(0, logits) - targets * logits)

    def check(name, weights, gradient):
        """Along the gradient itself and along a random direction, which together leave no term untested."""
        size = float(np.linalg.norm(gradient))
        assert size > 0, name
        noise = rng.normal(size=gradient.size) * (gradient != 0)
        for direction in (gradient / size, noise / np.linalg.norm(noise)):
            before, losses = weights.copy(), []
            for sign in (1, -1):
                weights[:] = before + sign * STEP * direction
                losses.append(loss())
            weights[:] = before
            slope = (losses[0] - losses[1]) / (2 * STEP)
            assert slope == pytest.approx(gradient @ direction, abs=0.02 * size), name

    everything = np.arange(len(records), dtype=np.uint64)
    network._model.learn(records, targets, everything, 0, 0)
    for weights, gradients in zip(_by_stage(network._rounded), _by_stage(network._gradient), strict=True):
        for name in weights:
            check(name, weights[name], gradients[name])
    network._model.learn(records, targets, everything, 1e-7, 0)  # The patterns start at 0, and descend at once.
    descent = network._patterns / np.float32(-1e-7)
    network._patterns[:] = 0
    check("patterns", network._patterns, descent)


def test_architectures_differ_in_identifier_and_size():
    every = ARCHITECTURES.values()
    assert len({each.identifier for each in every}) == len({each.payload_size for each in every}) == len(every)
