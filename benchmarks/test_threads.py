"""What a second thread adds."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from engine import Limits
from engine.workbench import Bench, attempts, bare_engine, bench_positions


def rate(threads):
    boards = [board for _, board in bench_positions("international")]
    return Bench.of(attempts(bare_engine(threads), boards, Limits(0.25))).nps


def test_two_threads_search_nearly_as_many_nodes_as_two_engines():
    with ThreadPoolExecutor(2) as pool:
        rounds = [(rate(1), rate(2), sum(pool.map(rate, (1, 1)))) for _ in range(7)]
    one, two, apart = np.median(rounds, axis=0)
    print(f"\ntwo threads: {two / one:.2f} times the nodes/s; two engines: {apart / one:.2f}")
    assert two > 0.9 * min(apart, 2 * one)
