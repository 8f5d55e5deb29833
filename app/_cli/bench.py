"""`morpork bench`."""

from typing import Annotated

import typer

from morpork._cli.common import AsJson, print_json, print_table


def bench(
    names: Annotated[list[str] | None, typer.Argument(help="The benchmarks to run. Default: all.")] = None,
    rounds: Annotated[int, typer.Option(min=1, max=1000, help="How often each side is timed.")] = 9,
    as_json: AsJson = False,
) -> None:
    """Measure speeds, each beside a peer in the same run."""
    from morpork.evaluation._bench import run_benchmarks

    comparisons = run_benchmarks(names, rounds)
    if as_json:
        print_json([comparison._asdict() for comparison in comparisons])
        return
    rows = [
        [each.name, f"{each.speed:,.0f}", each.peer, f"{each.peer_speed:,.0f}", f"{each.ratio:.2f}", spread]
        for each in comparisons
        for spread in [f"{each.lowest_ratio:.2f} to {each.highest_ratio:.2f}"]
    ]
    print_table(["Benchmark", "Decisions/s", "Peer", "Decisions/s", "Ratio", "Range"], rows)
