"""How a finished game was decided."""

from typing import Any

from morpork.envs._ankh_morpork.engine.data import DEMON, NUM_AREAS, VIMES, Ending
from morpork.envs._ankh_morpork.engine.goals import POINTS_PER_MINION, building_value, final_points, points
from morpork.envs._core.contract import Setup, State
from morpork.envs._core.viewing import members

DECIDED_BY = ("goal", "empty_deck", "points", "tie_break", "shared", "cut_short")


def _score(state: State, setup: Setup, seat: int) -> dict[str, int]:
    counted = state.minions[state.minions[:, DEMON] == 0, seat].sum()
    assets = {
        "minions": POINTS_PER_MINION * int(counted),
        "buildings": int(building_value(state, setup, seat)),
        "money": int(state.money[seat]),
    }
    earned, total = int(points(state, setup, seat)), int(final_points(state, setup, seat, state.ending))
    cards = members(state.estates[seat] & ~state.retired, range(NUM_AREAS))
    return {
        "points": total,
        **assets,
        "debts": sum(assets.values()) - earned,
        "bonus": total - earned,
        "tie_break": int(max(setup.cost[cards], default=0)),
    }


def ending(state: State, setup: Setup) -> dict[str, Any]:
    seats = range(state.num_players)
    scores = [_score(state, setup, seat) for seat in seats]
    totals = [score["points"] for score in scores]
    if state.ending == Ending.PERSONALITY:
        by = "goal"
    elif state.ending not in (Ending.DECK, Ending.RIOTS):
        by = "cut_short"
    elif state.ending == Ending.DECK and setup.vimes_wins_outright and VIMES in state.personality[seats]:
        by = "empty_deck"
    elif state.winners.bit_count() > 1:
        by = "shared"
    else:
        by = "tie_break" if totals.count(max(totals)) > 1 else "points"
    return {"by": by, "scores": scores}
