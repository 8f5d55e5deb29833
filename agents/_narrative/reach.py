"""What the solver can take, and what to tell somebody whose scenario it cannot."""

from typing import Any

from morpork.common import InputError, whole_number
from morpork.envs.internal.narrative import NONE, Adventure

MAX_STATES = 2_000_000
STEPS_PER_STATE = 12
_MOST_STATES_ASKED = 50_000_000


class UnsolvableError(InputError):
    """The solver cannot take the scenario."""


class TooLargeError(UnsolvableError):
    """It has more states than the solver was allowed."""


def checked_max_states(max_states: Any) -> int:
    return whole_number("max_states", max_states, 1, _MOST_STATES_ASKED)


def obstacle(adventure: Adventure, num_players: int) -> str | None:
    """Why the party cannot be solved as one player with several sheets, if it cannot."""
    score, reasons = adventure.scenario.score, []
    if len(adventure.goals) > 1 and any(adventure.fixed_goal(seat) == NONE for seat in range(num_players)):
        reasons.append("its goals are private (put a goal on each sheet)")
    if score.selfishness and score.has_personal_part:
        reasons.append("its score is not shared (--set score.selfishness=0)")
    if num_players == 1 or not reasons:
        return None
    return f"the solver cannot take this party: {', and '.join(reasons)}. It can take --set num_players=1"


def too_large(adventure: Adventure, max_states: int) -> TooLargeError:
    """It says what to shrink."""
    scenario, auditor = adventure.scenario, adventure.scenario.auditor
    remedies = {
        "supply sheets, or shorten creation.attributes and creation.species": not scenario.sheets,
        "lower num_players": scenario.num_players > 1,
        "list fewer domains": len(scenario.domains) > 1,
        "raise auditor.skill_floor to skill_cap": scenario.domains
        and auditor.skill_floor < auditor.skill_cap,
        "set auditor.common=[]": scenario.domains and auditor.common != [],
        "set foresight=0": scenario.foresight,
        "set track_length=0": scenario.track_length,
        "set death.ghosts=false": scenario.death.ghosts
        and any(each.stakes == "death" for each in scenario.scenes),
        "set injuries.severity={}": any(scenario.injuries.severity.values()),
        "set care.chances=0": scenario.care.chances,
        "lower sessions or scenes_per_session": scenario.total_scenes > 1,
        "list fewer scenes": len(scenario.scenes) > 1,
        "raise --max-states": True,
    }
    return TooLargeError(
        f"the scenario is too large to solve: it has more than {max_states:,} states, or more than "
        f"{STEPS_PER_STATE} times as many steps. You can: "
        + "; ".join(remedy for remedy, applies in remedies.items() if applies)
        + "."
    )
