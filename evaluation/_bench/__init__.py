"""Speeds and latencies, each beside a peer that was timed in turn with it."""

import multiprocessing
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor

from morpork.common import InputError, Names
from morpork.evaluation._bench import (
    calls,
    dataset,
    environments,
    forward_model,
    planner,
    sb3,
    service,
    trainer,
    wasm,
)
from morpork.evaluation._bench.service import Latency
from morpork.evaluation._bench.timing import Comparison

Results = Sequence[Comparison | Latency]

BENCHMARKS: dict[str, Callable[[int], Results]] = {
    "aec": environments.aec,
    "batch": environments.batch,
    "history": environments.history,
    "cores": environments.cores,
    "forward-model": forward_model.beside_batch_env,
    "calls": calls.in_steps,
    "trainer": trainer.beside_its_network,
    "own-parts": trainer.with_users_parts,
    "dataset": dataset.beside_eval,
    "vec-env": sb3.vec_env,
    "sb3": sb3.beside_maskable_ppo,
    "champion": planner.beside_batch_env,
    "search": planner.search_beside_the_champion,
    "wasm": wasm.beside_native,
    "service": service.latencies,
}


def run_benchmarks(names: Sequence[str] | None, rounds: int) -> Results:
    known = Names("benchmark", BENCHMARKS)
    comparisons: list[Comparison | Latency] = []
    for name in [known.spelled(name) for name in names or known]:
        print(f"morpork: timing {name}", file=sys.stderr)
        # A fresh process each, so that no benchmark inherits another's threads or its choice of cores.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            comparisons += process.submit(_run, name, rounds).result()
    return comparisons


def _run(name: str, rounds: int) -> Results:
    sys.stdout = sys.stderr  # some peers print as they load
    try:
        return BENCHMARKS[name](rounds)
    except ImportError as error:
        raise InputError(
            f'the {name} benchmark needs the "bench" extra: pip install ".[bench]" ({error})'
        ) from None
