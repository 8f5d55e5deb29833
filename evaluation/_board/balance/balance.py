"""Balancing from start to finish."""

import os
from typing import TYPE_CHECKING, Any

from morpork import agents
from morpork.common import InputError, Workers, listed, quoted, whole_number
from morpork.evaluation._arguments import required_seed
from morpork.evaluation._board.balance.journal import journal_in, stored_request
from morpork.evaluation._board.balance.space import Space
from morpork.evaluation._figures import MAX_GAMES
from morpork.evaluation._reporting.tables import groups
from morpork.evaluation._setting import BOARD_GAME, tables_for_every_seat, what_was_played

if TYPE_CHECKING:
    from morpork.evaluation._board.balance.stages import Stages

DEFAULT_STYLES = ("heuristic", "eager")
MAX_TRIALS = 2000
MAX_FINALISTS = MAX_STYLES = 16


def _name(agent: Any) -> str:
    """An object could not be found again on resuming."""
    if not isinstance(agent, str | os.PathLike):
        raise InputError(f"an agent must be given by name or path, not as {quoted(agent)}")
    agents.load(os.fspath(agent))
    return os.fspath(agent)


def _result(stages: "Stages") -> dict[str, Any]:
    space, request = stages.space, stages.request
    trials, finalists = stages.search()
    finals, winner = stages.judge(finalists)
    checks, run = list(stages.check(winner)), stages.run_folder(winner)
    deciding = groups(groups(checks, "player")[checks[0]["player"]], "rules")[checks[0]["rules"]]
    return {
        "finished": True,
        **what_was_played(space.table(winner)),
        "par": 1 / space.players,
        **request._asdict(),
        "changes": space.changes(winner),
        "rules": space.ruleset(winner).changes() or {"version": 1},
        "gap": stages.gap(deciding),
        "truncated": deciding[0]["truncated"],
        "is_balanced": stages.is_balanced(deciding),
        "tuned": run and str(run),
        "tables": {"check": checks, "finalists": finals, "trials": trials},
    }


def balance(
    tune: Any,
    out: str | os.PathLike[str],
    *,
    rules: Any = None,
    num_players: int | None = None,
    agent: str | os.PathLike[str] = "champion",
    styles: Any = None,
    tolerance: float = 0.04,
    max_changes: int = 4,
    trials: int = 60,
    games: int = 2000,
    finalists: int = 3,
    decisions: int = 2_000_000,
    check_games: int = 8000,
    seed: int = 0,
    resume: bool = False,
    workers: int | None = 1,
) -> dict[str, Any]:
    """Finds the smallest change of `rules` that brings each goal's win rate within `tolerance` of par.

    `tune` maps dotted keys to their lowest and highest values, or is a list of texts like "hand_size=4..6".
    `agent` plays `games` games under each of `trials` candidates. It is then trained for `decisions` under
    each finalist, if it has weights: by `td` if they are of the champion's kind, and otherwise by PPO. The
    best is checked by it and by `styles`. The ruleset and a report go to `out`, and progress to standard
    error. `rules`, `num_players` and `workers` are as for `evaluate`.

    A game that stalls and is truncated counts for no goal, and a ruleset under which more than 1% do is never
    balanced.

    Ctrl-C returns, with `finished` false. The same call with `resume` then goes on, with the players that
    it began with. The result's `agent` and `styles` name those.

    The keys are `starting_money`, `hand_size`, those of `goals`, and costs such as "areas.The Hippo.cost".
    There are five goals, since the three Lords share one. Each stage has deals of its own:

    - The search tries every candidate if `trials` allows. Otherwise Optuna's TPE sampler chooses two thirds
      of them, and the rest put back or nudge one number of the best. The cost is the root of the summed
      squares of how far each goal lies beyond half the tolerance, and of the truncated share beyond 1%,
      plus a fifth of a point for each change.
    - The finalists are the smallest change within the tolerance, and those of least cost. One change is
      smaller than another if it changes fewer numbers or, with as many, moves them less far.
    - The tuned player checks the winner, and that decides `is_balanced`. If tuning upsets the balance, search
      again with that player as `agent`.

    `out` gets `ruleset.toml`, `report.html`, a run folder `tuned-*` for each finalist, and `balance.json`,
    which holds the arguments and every finished measurement. The result has `finished`, the `changes`, the
    whole `rules`, the `gap` of the furthest goal from `par`, the share of games `truncated`, `is_balanced`, a
    `summary`, the `tables` (`check`, `finalists` and `trials`), and the paths `ruleset`, `report` and
    `tuned`.
    """
    from morpork.evaluation._board.balance import report  # these load PyTorch, Optuna and Matplotlib
    from morpork.evaluation._board.balance.stages import Request, Stages
    from morpork.evaluation._board.tuning import can_be_tuned

    agent, pool = _name(agent), Workers(workers)
    if resume and (stored := stored_request(out)):
        rules = stored.get("rules") or "standard" if rules is None else rules
        num_players = stored.get("num_players") if num_players is None else num_players
    table, *_ = tables_for_every_seat([agent], game=BOARD_GAME, num_players=num_players, rules=rules)
    base = table.options().get("rules") if rules is None else rules
    space = Space.of(tune, base, table.num_players, max_changes)
    if isinstance(tolerance, bool) or not isinstance(tolerance, int | float) or not 0 < tolerance < 1:
        raise InputError(f"tolerance is a share, such as 0.04 for 4 points, and not {quoted(tolerance)}")
    styles = listed(styles, DEFAULT_STYLES)
    whole_number("the number of styles", len(styles), 0, MAX_STYLES)
    request = Request(
        agent,
        [_name(style) for style in styles],
        tolerance,
        whole_number("trials", trials, 1, MAX_TRIALS),
        whole_number("games", games, 1, MAX_GAMES),
        whole_number("finalists", finalists, 1, MAX_FINALISTS),
        whole_number("decisions", decisions, 0, 10**12) * can_be_tuned(agents.load(agent)),
        whole_number("check_games", check_games, 1, MAX_GAMES),
        whole_number("seed", required_seed(seed), 0, 2**63 - 1),  # as the trainer's
    )
    asked = request._asdict() | {
        "rules": space.base.changes(),
        "num_players": space.players,
        "tune": [[knob.key, knob.low, knob.high] for knob in space.knobs],
        "max_changes": space.max_changes,
    }
    with journal_in(out, asked, resume) as journal, pool:
        request = request._replace(agent=journal.player(agent), styles=[*map(journal.player, request.styles)])
        try:
            result = _result(Stages(space, request, journal, pool))
            return result | report.write(journal.folder, result, space)
        except KeyboardInterrupt:
            return {"finished": False}
