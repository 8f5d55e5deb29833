"""Does bluffing pay? Tunes the champion with a penalty for being read, and plays it against champions."""

from custom_reward import Mislead
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from morpork import evaluation, training

WEIGHTS = (0, 0.01, 0.03, 0.1)  # 0 shows what the extra training does by itself


def tuned_and_read(weight, games=1600, rules=None, **settings):
    run, settings = f"runs/bluffing-{weight}", {"decisions": 1_000_000, "rules": rules} | settings
    training.train("tuning", run, init="champion", reward=Mislead(weight), settings=settings, workers=None)
    return evaluation.readability(run, "champion", rules=rules, games=games, fit_games=games, seed=2026)


def draw(results, path):
    figure = Figure(figsize=(6, 4), layout="constrained")
    axes = figure.subplots()
    for weight, result in results.items():
        read, won = result["readability"], result["win_rate"]
        axes.plot(result["ci95"], [won, won], "C0", [read, read], result["win_rate_ci95"], "C0")
        axes.plot(read, won, "C0o")
        axes.annotate(f"weight {weight}", (read, won), xytext=(5, 5), textcoords="offset points")
    axes.axhline(0.25, color="grey", linewidth=1)
    axes.set(xlabel="readability", ylabel="win rate against three champions")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1, decimals=0))
    figure.savefig(path)


if __name__ == "__main__":
    results = {weight: tuned_and_read(weight) for weight in WEIGHTS}
    for weight, result in results.items():
        print(f"readability at {weight}: {result['readability']:.3f}", result["ci95"])
        print(f"win rate at {weight}: {result['win_rate']:.3f}", result["win_rate_ci95"])
    draw(results, "runs/bluffing.png")
