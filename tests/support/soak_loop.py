"""The soak's compiled loop. `soak.py` runs this module anew for each game, as is done with the kernels."""

from pathlib import Path

from morpork.envs._core import contract, dealing
from morpork.envs._core.contract import CHANCE, FEATURE_LIMIT, MAX_STREAMS, OVER
from morpork.envs._core.dealing import next_deal, uniform
from morpork.envs._core.jit import kernel, rule

engine = globals()["engine"]  # both put here by the loader
invariants = globals()["invariants"]
SOURCES = (
    Path(engine.__file__).parent,
    *map(Path, (__file__, invariants.__file__, contract.__file__, dealing.__file__)),
)

# A game's own invariants have numbers above 0.
NO_OPTIONS, OPTION_OUT_OF_RANGE, OPTION_TWICE, NOBODY_TO_MOVE, BAD_ODDS, BAD_FEATURE, ENDLESS = range(-7, 0)
PROBLEMS = {
    NO_OPTIONS: "the mask is empty",
    OPTION_OUT_OF_RANGE: "an option is out of range",
    OPTION_TWICE: "an option is offered twice",
    NOBODY_TO_MOVE: "the seat to move is not at the table",
    BAD_ODDS: "the probabilities do not sum to 1",
    BAD_FEATURE: "an observation or the hidden state is out of its bounds",
    ENDLESS: "the game does not end",
}
GAMES, STEPS, TRIALS = range(3)  # places in `totals`
_MAX_STEPS = 1_000_000
_ACTION_STREAM = MAX_STREAMS - 1


@rule
def _count_nothing(state, option, counts):
    pass


_count_occurrences = getattr(invariants, "count_occurrences", _count_nothing)


@rule
def _broken_options(state, setup, offered):
    if state.to_move == OVER:
        return 0
    if not CHANCE <= state.to_move < state.num_players:
        return NOBODY_TO_MOVE
    if state.num_options < 1:
        return NO_OPTIONS
    limit = engine.NUM_OUTCOMES if state.to_move == CHANCE else engine.NUM_ACTIONS
    for index in range(state.num_options):
        if not 0 <= state.options[index] < limit:
            return OPTION_OUT_OF_RANGE
        offered[state.options[index]] = False
    total = 0.0
    for index in range(state.num_options):
        option = state.options[index]
        if offered[option]:
            return OPTION_TWICE
        offered[option] = True
        if state.to_move == CHANCE:
            total += engine.probability(state, setup, option)
    return BAD_ODDS if state.to_move == CHANCE and not abs(total - 1.0) < 1e-9 else 0


@rule
def _broken(state, setup, offered):
    return _broken_options(state, setup, offered) or invariants.broken_invariant(state, setup)


@rule
def _features_fit(features):
    """Leaves them zeroed."""
    fit = True
    for index in range(len(features)):
        fit &= abs(features[index]) <= FEATURE_LIMIT
        features[index] = 0.0
    return fit


@rule
def _broken_on_closer_look(states, setup, scratch, totals):
    """Observes from every seat, and tries every option on a copy."""
    offered, observation, hidden_state = scratch
    state = states[0]
    for seat in range(state.num_players):
        engine.observe(state, setup, seat, observation)
        if not _features_fit(observation):
            return BAD_FEATURE
    engine.reveal(state, setup, hidden_state)
    if not _features_fit(hidden_state):
        return BAD_FEATURE
    for index in range(state.num_options):
        states[1] = states[0]
        engine.apply(states[1], setup, state.options[index])
        totals[TRIALS] += 1
        broken = _broken(states[1], setup, offered)
        if broken:
            return broken
    return 0


@rule
def _random_option(state, setup, slot):
    if state.to_move != CHANCE:
        return state.options[int(uniform(slot, _ACTION_STREAM) * state.num_options)]
    remaining = uniform(slot, state.stream)
    for index in range(state.num_options - 1):
        remaining -= engine.probability(state, setup, state.options[index])
        if remaining < 0.0:
            return state.options[index]
    return state.options[state.num_options - 1]


@kernel(f"the soak of {engine.TITLE}", *SOURCES)
def play(games, closer_look_every, openings, setups, slots, states, scratch, totals, endings, occurrences):
    """Plays until `totals[GAMES]` is `games`. Returns the number of the first problem, or 0."""
    state, setup, slot = states[0], setups[0], slots[0]
    while totals[GAMES] < games:
        states[0] = openings[0]
        next_deal(slot)
        looks_closer = totals[GAMES] % closer_look_every == 0
        for _ in range(_MAX_STEPS):
            broken = _broken(state, setup, scratch[0])
            if looks_closer and not broken:
                broken = _broken_on_closer_look(states, setup, scratch, totals)
            if broken:
                return broken
            if state.to_move == OVER:
                break
            option = _random_option(state, setup, slot)
            _count_occurrences(state, option, occurrences)
            engine.apply(state, setup, option)
            totals[STEPS] += 1
        else:
            return ENDLESS
        endings[state.ending] += 1
        totals[GAMES] += 1
    return 0
