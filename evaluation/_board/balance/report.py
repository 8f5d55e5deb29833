"""What a search found, as a ruleset and a report."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import tomli_w
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from morpork.envs.internal.board_game import house_rules_text, load_ruleset
from morpork.evaluation._board.balance.space import Space
from morpork.evaluation._board.balance.stages import AFTER, BEFORE, MOST_TRUNCATED, TUNED
from morpork.evaluation._reporting.pages import PAGE, Report, write_report
from morpork.evaluation._reporting.plotting import PALETTE, as_png, dots, name_rows, tick_labels
from morpork.evaluation._reporting.tables import Finding, Row, column, findings_of, groups, percent

RULESET = "ruleset.toml"
Result = dict[str, Any]

_SECTIONS = {
    "check": (
        "The check",
        "Each goal's win rate when one player takes every seat, before and after the change, in "
        "{check_games:,} games whose deals had no part in choosing it. The band is the tolerance.",
    ),
    "finalists": ("The finalists", "Each was judged on {check_games:,} new deals, by {judge}."),
    "trials": (
        "The search",
        "{agent} played the same {games:,} deals under each candidate. The gap is that of the goal furthest "
        "from par. The size counts the changed numbers, and its fraction says how far they moved.",
    ),
}


def _goals(figure: Figure, rows: list[Row], result: Result, panel: str) -> None:
    by_panel, goals = groups(rows, panel), list(groups(rows, "goal"))
    figure.set_figheight(0.9 + 1.7 * len(by_panel))
    panels = figure.subplots(len(by_panel), sharex=True, squeeze=False)[:, 0]
    for axes, (name, group) in zip(panels, by_panel.items(), strict=True):
        axes.axvspan(result["par"] - result["tolerance"], result["par"] + result["tolerance"], color="#eee")
        for when, shift, colour in ((BEFORE, -0.15, PALETTE[1]), (AFTER, 0.15, PALETTE[0])):
            if shown := [row for row in group if row.get("rules", AFTER) == when]:
                places = np.array([goals.index(goal) for goal in column(shown, "goal")]) + shift
                dots(axes, shown, "win_rate", places, color=colour, label=when)
        name_rows(axes, goals)
        axes.set_title(tick_labels([name], 95)[0], size="small")
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    panels[-1].set_xlabel("win rate, with its 95% interval")
    if panel == "player":
        figure.legend(*panels[-1].get_legend_handles_labels(), loc="outside lower center", ncols=2)


def _trials(figure: Figure, rows: list[Row], result: Result) -> None:
    axes = figure.subplots()
    axes.plot(column(rows, "trial"), column(rows, "gap"), "o", markersize=4)
    axes.axhspan(0, result["tolerance"], color="#eee")
    axes.set(xlabel="trial", ylabel="the furthest goal's gap from par", ylim=(0, None))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))


def _png(finding: Finding, result: Result) -> bytes:
    panel = {"check": "player", "finalists": "changes"}.get(finding.name)
    draw = partial(_goals, panel=panel) if panel else partial(_trials)
    return as_png(partial(draw, rows=finding.rows, result=result), finding.title)


def _summary(result: Result, judge: str) -> Iterator[str]:
    changes = ", ".join(f"{key} = {value}" for key, value in result["changes"].items()) or "no change"
    allowed = f"{100 * result['tolerance']:g} points of par"
    if result["is_balanced"]:
        yield f"With {changes}, every goal was within {allowed} in the check by {judge}."
    else:
        fault = f"not every goal was within {allowed}"
        if (result["truncated"] or 0) > MOST_TRUNCATED:
            fault = f"{result['truncated']:.1%} of its games stalled and were cut short"
        yield (
            f"The best that was found is {changes}, but {fault} in the check by {judge}. "
            "Try wider ranges, other keys or more games."
        )
    for player, rows in groups(result["tables"]["check"], "player").items():
        after = groups(rows, "rules")[AFTER]
        worst = max(after, key=lambda row: abs(row["win_rate"] - result["par"]))
        found = [f"{worst['truncated']:.1%} of games stall"] if worst["truncated"] else []
        if worst["seats"]:
            found.append(f"the furthest from par is {worst['goal']}, at {percent(worst)}")
        yield f"When {player} takes every seat, {', and '.join(found)}."


def write(folder: Path, result: Result, space: Space) -> Result:
    """Returns the summary and the paths. A report that is there already is left as it is."""
    judge = TUNED if result["tuned"] else f"{result['agent']}, which was not tuned"
    findings = findings_of(_SECTIONS, result, judge=judge)
    ranges = ", ".join(f"{knob.key} from {knob.low} to {knob.high}" for knob in space.knobs)
    house_rules = " ".join(house_rules_text(load_ruleset(result["rules"]), space.players)) or "None."
    introduction = (
        f"A search of {ranges}, for {space.players} players, with seed {result['seed']}. Par is "
        f"{result['par']:.1%}. The house rules that came of it: {house_rules}"
    )
    summary, ruleset = list(_summary(result, judge)), {RULESET: tomli_w.dumps(result["rules"])}
    if not (folder / PAGE).exists():
        for name in (RULESET, *(f"{name}.{kind}" for name in _SECTIONS for kind in ("csv", "png"))):
            (folder / name).unlink(missing_ok=True)  # what a kill left of the report
        plot = partial(_png, result=result)
        report = Report(
            result,
            "Balancing the goals",
            introduction,
            summary,
            findings,
            plot,
            listings=ruleset,
            files=ruleset,
        )
        write_report(folder, report)
    return {"summary": summary, "ruleset": str(folder / RULESET), "report": str(folder / PAGE)}
