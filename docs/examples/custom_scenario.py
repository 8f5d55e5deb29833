"""A scenario of your own is a TOML file. This compares players on heist.toml, one of them optimal."""

from pathlib import Path

from morpork.evaluation import evaluate

scenario = Path(__file__).with_name("heist.toml")
for name in ("random", "hoarder", "spendthrift", "optimal"):
    result = evaluate(name, game="narrative", scenario=scenario, games=400)
    print(f"{name}: {result['mean_score']:.2f}")
