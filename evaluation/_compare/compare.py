"""A comparison from start to finish."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from morpork.common import Workers, user_path
from morpork.evaluation._arguments import OnProgress, agent_label, dealing_seed, progress_meter, required_seed
from morpork.evaluation._blocks import Match, checked_games, repeats_games, whole_deals
from morpork.evaluation._board.figures import play as play_board_game
from morpork.evaluation._compare import wording
from morpork.evaluation._compare.sides import VARIED, Side, sides_of
from morpork.evaluation._differences import compared
from morpork.evaluation._figures import MAX_GAMES, OVERALL, Figures
from morpork.evaluation._intervals import interval_of
from morpork.evaluation._match_records import claimed_outputs
from morpork.evaluation._narrative.figures import play as play_narrative
from morpork.evaluation._reporting.pages import write_report
from morpork.evaluation._reporting.tables import Row
from morpork.evaluation._setting import what_was_played


def _tables(a: Sequence[Figures], b: Sequence[Figures], games: int) -> dict[str, list[Row]]:
    tables: dict[str, list[Row]] = {}
    keys = dict.fromkeys(
        key for run in (*a, *b) for key, sample in run.items() if key[0] != "endings" or sample.values.any()
    )
    sizes = Counter(table for table, _ in keys)
    for table, name in dict.fromkeys(key for run in (*a, *b) for key in run if key in keys):
        samples = [[run[table, name] for run in side if (table, name) in run] for side in (a, b)]
        row = {"name": name, **compared(samples[0], samples[1], games, sizes[table])}
        tables.setdefault(table, []).append(row)
    return tables


def _summary(side: Side, runs: Sequence[Figures], overall: Row, letter: str, figure: str) -> dict[str, Any]:
    scores = [float(run[OVERALL, overall["name"]].values.mean()) for run in runs]
    return {
        "name": side.name,
        **side.rules.options(),
        figure: overall[letter],
        "ci95": interval_of(overall, f"{letter}_"),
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
    workers: int | None = 1,
    on_progress: OnProgress = None,
) -> dict[str, Any]:
    """Plays two agents, rulesets or scenarios on the same deals, and returns B less A, ready for JSON.

    `vary` says which they are. An agent may be a list of runs of one recipe. `settings` replaces values of
    B's ruleset or scenario, by dotted keys. The other arguments are those of `evaluate`, and hold for both
    sides, but that under two rulesets `agent` takes every seat unless `against` is given. A report goes to
    `out`, a new or empty folder.

    The default `agent` of two scenarios is the best player within reach, for each side separately: `optimal`,
    or else `tuned`. The result's `agent` names it, or A's and then B's. That of two rulesets is `heuristic`.

    Each side plays the games that `evaluate` would, at most 1,000,000, and the interval is Student's over the
    paired deals. (If only one side plays itself, it too plays each deal from every seat.) An agent that plans
    on the rules plans anew for each side, but a trained one is not trained again. With `vary="rules"` and
    neither `against` nor `personality`, each deal is played once and counts for every seat, unless it is
    truncated. The verdict is then about the personality whose win rate moves most.

    A side may have up to 64 runs. The interval then adds the variance between them, with Welch and
    Satterthwaite's degrees of freedom. A difference that rests on a handful of deals has no interval, and is
    within noise.

    The result says what was played, and has:

    - `figure`, which is "win_rate" or "mean_score", and `a` and `b`, with each side's figure and `runs`.
    - `difference` and `ci95`, and the `verdict` in a sentence, with `within_noise`.
    - `games_to_settle` and `runs_to_settle`: with so many, a true difference of the measured size is told
      from noise four times in five.
    - `tables`: `overall`, `length` and `endings`; in the board game `personalities` and `seats`; and in the
      narrative game `deaths` and `narrativium`, and with a written finale `objectives` and `score`. A row has
      its `name`, `a`, `b` and `difference`, their intervals, and the keys about noise. Those allow for the
      number of rows: where none of a table's rows differs, one is called beyond noise in 5% of comparisons or
      fewer. The report leaves out a row that is the same in every game of both sides.
    - `report`, the path of the report.
    """
    vary = VARIED.spelled(vary)
    games, seed = checked_games(games, MAX_GAMES, records), required_seed(seed)
    options = {"num_players": num_players, "scenario": scenario, "rules": rules}
    sides = sides_of(a, b, vary, agent, against, settings, game=game, personality=personality, **options)
    matches, pool = _matches(sides, vary, games, seed), Workers(workers)
    blocks = {name: match.blocks() for name, match in matches.items()}
    first = next(iter(matches.values()))
    with claimed_outputs(out, records) as folder:
        if records is not None:
            matches = {
                name: replace(match, records=user_path(records) / name) for name, match in matches.items()
            }
        advance = progress_meter(first.games * len(matches), on_progress)
        play = play_board_game if first.rules.competitive else play_narrative
        with pool:
            played = [play(match, blocks[name], pool, advance) for name, match in matches.items()]
        result = _result(sides, vary, played, first, seed)
        if folder is None:
            return result | {"report": None}
        from morpork.evaluation._compare.report import of_comparison  # Matplotlib takes a while to load

        return result | {"report": write_report(folder, of_comparison(result, sides))}


def _matches(sides: Sequence[Side], vary: str, games: int, seed: int) -> dict[str, Match]:
    """One for each run, A's first, by the name of its folder of records."""
    first = sides[0]
    every_seat = vary == "rules" and not first.against and first.personality is None
    if not every_seat:
        games = whole_deals(games, *(side.rules for side in sides))
    matches = {
        letter + str(number) * (len(side.runs) > 1): Match(
            [run, *(side.against or [run])],
            side.rules,
            dealing_seed(seed),
            games,
            every_seat=every_seat,
            personality=side.personality,
        )
        for letter, side in zip("ab", sides, strict=True)
        for number, run in enumerate(side.runs, 1)
    }
    # A party of one has no other seat, and its deals are the same either way.
    shares_deals = not all(
        match.rules.num_players == 1 or repeats_games(match.agents, match.rules) for match in matches.values()
    )
    return {name: replace(match, shares_deals=shares_deals) for name, match in matches.items()}


def _result(
    sides: Sequence[Side], vary: str, runs: Sequence[Figures], match: Match, seed: int
) -> dict[str, Any]:
    first = sides[0]
    played = runs[: len(first.runs)], runs[len(first.runs) :]
    tables = _tables(*played, match.games)
    overall, figure = tables.pop(OVERALL)[0], "win_rate" if first.rules.competitive else "mean_score"
    both = [what_was_played(side.rules) for side in sides]
    shared = {key: value for key, value in both[0].items() if value == both[1].get(key)}
    result = {
        **shared,
        "vary": vary,
        "games": match.games,
        "seed": seed,
        "agent": None
        if vary == "agent"
        else " and ".join(dict.fromkeys(agent_label(side.runs[0]) for side in sides)),
        "against": [agent_label(each) for each in first.against],
        "personality": first.personality,
        "every_seat": match.every_seat,
        "figure": figure,
        "a": _summary(sides[0], played[0], overall, "a", figure),
        "b": _summary(sides[1], played[1], overall, "b", figure),
        "difference": overall["difference"],
        "ci95": interval_of(overall),
        "tables": {OVERALL: [overall], **tables},
    }
    judged = wording.deciding_row(result) or {}
    noise = {key: judged.get(key) for key in ("within_noise", "games_to_settle", "runs_to_settle")}
    return result | noise | {"verdict": wording.verdict(result)}
