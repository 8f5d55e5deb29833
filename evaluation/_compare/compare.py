"""A comparison from start to finish."""

import os
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from typing import Any

from morpork.common import whole_number
from morpork.envs.internal import as_name
from morpork.evaluation._arguments import OnProgress, agent_label, empty_folder, required_seed
from morpork.evaluation._compare import wording
from morpork.evaluation._compare.differences import compared
from morpork.evaluation._compare.figures import OVERALL, Figures, play
from morpork.evaluation._compare.sides import VARIED, Side, sides_of
from morpork.evaluation._matches import saving_in
from morpork.evaluation._reporting.pages import report_folder, write_report
from morpork.evaluation._reporting.tables import Row

MAX_GAMES = 1_000_000  # every figure of every game is kept until the end


def _tables(a: Sequence[Figures], b: Sequence[Figures], games: int) -> dict[str, list[Row]]:
    tables: dict[str, list[Row]] = {}
    for key in dict.fromkeys(key for run in (*a, *b) for key in run):
        table, name = key
        samples = [[run[key] for run in side if key in run] for side in (a, b)]
        row = {"name": name, **compared(samples[0], samples[1], games)}
        if table != "endings" or row["a"] or row["b"]:
            tables.setdefault(table, []).append(row)
    return tables


def _summary(side: Side, runs: Sequence[Figures], overall: Row, letter: str, figure: str) -> dict[str, Any]:
    interval = [overall[f"{letter}_ci95_low"], overall[f"{letter}_ci95_high"]]
    scores = [float(run[OVERALL, overall["name"]].values.mean()) for run in runs]
    return {
        "name": side.name,
        "num_players": side.rules.num_players,
        figure: overall[letter],
        "ci95": None if None in interval else interval,
        "runs": [
            {"agent": agent_label(run), figure: score} for run, score in zip(side.runs, scores, strict=True)
        ],
    }


def compare(
    a: Any,
    b: Any,
    vary: str = "agent",
    *,
    agent: Any = None,
    against: Any = None,
    game: str | None = None,
    num_players: int | None = None,
    scenario: Any = None,
    rules: Any = None,
    personality: str | None = None,
    settings: Mapping[str, Any] | None = None,
    games: int = 1000,
    seed: int = 0,
    records: str | os.PathLike[str] | None = None,
    out: str | os.PathLike[str] | None = None,
    on_progress: OnProgress = None,
) -> dict[str, Any]:
    """Plays two agents, rulesets or scenarios on the same deals, and returns B less A, ready for JSON.

    `vary` says which they are. An agent may be a list of runs of one recipe. `settings` replaces values of
    B's ruleset or scenario, by dotted keys. The other arguments are those of `evaluate`, and hold for both
    sides, but that under two rulesets `agent` takes every seat unless `against` is given. A report goes to
    `out`, a new or empty folder.

    Each side plays the very games that `evaluate` would, at most 1,000,000, and the interval is Student's
    over the paired deals. An agent that plans on the rules plans anew for each side, but a trained one is not
    trained again. With `vary="rules"` and neither `against` nor `personality`, each deal is played once and
    counts for every seat, and the verdict is about the personality whose win rate moves most.

    A side may have up to 64 runs. The interval then adds the variance between them, with Welch and
    Satterthwaite's degrees of freedom. An event that happens in only a handful of games has too narrow an
    interval.

    The result repeats what was played, and has:

    - `figure`, which is "win_rate" or "mean_score", and `a` and `b`, with each side's figure and `runs`.
    - `difference`, `ci95`, `within_noise` and the `verdict` in a sentence.
    - `games_to_settle` and `runs_to_settle`: with so many, a true difference of the measured size is told
      from noise four times in five.
    - `tables`: `overall`, `length` and `endings`; in the board game `personalities` and `seats`; and in the
      narrative game `deaths` and `narrativium`. A row has its `name`, `a`, `b` and `difference`, their
      intervals, and the keys about noise.
    - `report`, the path of the report.
    """
    vary = VARIED.spelled(vary)
    games, seed = whole_number("games", games, 1, MAX_GAMES), required_seed(seed)
    sides = sides_of(
        a, b, vary, agent, against, game, settings, num_players=num_players, scenario=scenario, rules=rules
    )
    with nullcontext() if out is None else report_folder(out) as folder:
        result = _result(sides, vary, personality, games, seed, records, on_progress)
        if folder is None:
            return result | {"report": None}
        from morpork.evaluation._compare.report import of_comparison  # Matplotlib takes a while to load

        return result | {"report": write_report(folder, of_comparison(result, sides))}


def _result(
    sides: Sequence[Side],
    vary: str,
    personality: str | None,
    games: int,
    seed: int,
    records: str | os.PathLike[str] | None,
    on_progress: OnProgress,
) -> dict[str, Any]:
    first = sides[0]
    every_seat = vary == "rules" and not first.against and personality is None
    total, done = games * sum(len(side.runs) for side in sides), 0

    def advance(count: int) -> None:
        nonlocal done
        done += count
        if on_progress:
            on_progress(done / total)

    played: list[list[Figures]] = [[], []]
    kept = None if records is None else empty_folder(records)
    for letter, side, results in zip("ab", sides, played, strict=True):
        for number, run in enumerate(side.runs, 1):
            agents = [run, *(side.against or [run])]
            options: dict[str, Any] = {
                "personality": personality,
                "names": [as_name(agent_label(each)) for each in agents],
                "on_record": kept and saving_in(kept / (letter + str(number) * (len(side.runs) > 1)), games),
            }
            results.append(play(agents, side.rules, seed, games, advance, every_seat, **options))

    tables = _tables(played[0], played[1], games)
    overall, figure = tables.pop(OVERALL)[0], "win_rate" if first.rules.competitive else "mean_score"
    result = {
        "vary": vary,
        "game": first.rules.name,
        "games": games,
        "seed": seed,
        "agent": None if vary == "agent" else agent_label(first.runs[0]),
        "against": [agent_label(each) for each in first.against],
        "personality": personality and first.rules.personalities.spelled(personality),
        "every_seat": every_seat,
        "figure": figure,
        "a": _summary(sides[0], played[0], overall, "a", figure),
        "b": _summary(sides[1], played[1], overall, "b", figure),
        "difference": overall["difference"],
        "ci95": None if overall["ci95_low"] is None else [overall["ci95_low"], overall["ci95_high"]],
        **{key: overall[key] for key in ("within_noise", "games_to_settle", "runs_to_settle")},
        "tables": {OVERALL: [overall], **tables},
    }
    return result | {"verdict": wording.verdict(result)}
