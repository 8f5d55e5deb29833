"""`morpork bench`."""

from typing import Annotated

import typer

from morpork._cli import flags
from morpork._cli.output import print_json, print_table
from morpork._cli.systems import allow_many_connections


def _ratio(ratio: float) -> str:
    return f"{ratio:,.0f}" if ratio >= 100 else f"{ratio:.3g}"


def bench(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="NAME", help="The benchmarks to run. Default: all.")
    ] = None,
    rounds: Annotated[
        int, typer.Option(min=1, max=1000, metavar="N", help="How often each side is timed.")
    ] = 9,
    as_json: flags.AsJson = False,
) -> None:
    """Measure speeds, each beside a peer in the same run."""
    from morpork.evaluation.internal import Comparison, Latency, run_benchmarks

    allow_many_connections()
    results = run_benchmarks(names, rounds)
    if as_json:
        print_json({"benchmarks": [result._asdict() for result in results]})
        return
    speeds = [
        [each.name, f"{each.speed:,.0f}", each.peer, f"{each.peer_speed:,.0f}", _ratio(each.ratio), spread]
        for each in results
        if isinstance(each, Comparison)
        for spread in [f"{_ratio(each.lowest_ratio)} to {_ratio(each.highest_ratio)}"]
    ]
    if speeds:
        print_table(["Benchmark", "Decisions/s", "Peer", "Decisions/s", "Ratio", "Range"], speeds)
    latencies = [
        [format(value, ",.1f") if isinstance(value, float) else str(value) for value in each]
        for each in results
        if isinstance(each, Latency)
    ]
    if latencies:
        print_table(["Benchmark", "Requests", "p50 ms", "p95 ms", "Peer", "p50 ms", "p95 ms"], latencies)
