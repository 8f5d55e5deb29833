"""The public record from which the story is told: for each event its kind, a seat and two details."""

from morpork.envs._core.contract import State
from morpork.envs._core.jit import rule
from morpork.envs._narrative.engine.layout import MAX_EVENTS

(
    SCENE,  # its kind, its number
    PASSED,
    CREATED,  # entry, points
    ROLLED,  # attribute, successes
    CAST,  # narrativium, successes
    MILLION,  # won
    GAVE_IN,  # vice
    GAVE_UP,
    LINGERED,  # narrativium, row
    RESIDUAL,  # effect
    INJURED,  # severity, place
    PITIED,
    SHIFTED,  # attribute raised, attribute lowered
    IMPROVED,  # entry
    CHEATED_DEATH,
    BARGAINED,  # successes
    HAUNTED,
    DIED,
    TREATED,  # patient, successes
    RAISED,  # patient, successes
    GOAL,  # goal, met
    FORFEITED,
    REFRESHED,  # points held
) = range(23)


@rule
def note(state: State, kind: int, seat: int, first: int, second: int) -> None:
    if state.num_events == MAX_EVENTS:
        # A very long story forgets its beginning.
        state.num_events = MAX_EVENTS // 2
        for index in range(MAX_EVENTS // 2):
            for column in range(4):
                state.events[index, column] = state.events[index + MAX_EVENTS // 2, column]
    index = state.num_events
    state.events[index, 0] = kind
    state.events[index, 1] = seat
    state.events[index, 2] = first
    state.events[index, 3] = second
    state.num_events += 1
