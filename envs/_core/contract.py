"""What a game's engine gives the shared kernels.

An engine is a package of compiled rules. A game in progress is one record of type `STATE`; what stays fixed
for a whole game, its scenario or its ruleset, is one record of type `SETUP`. The package exports:

    TITLE                                 its name in the compile notice
    STATE, SETUP                          record types; STATE starts with `header(...)`
    NUM_ACTIONS, NUM_OUTCOMES             ids of actions and of chance outcomes are below these
    OBSERVATION_SIZE, HIDDEN_STATE_SIZE
    EVEN_ODDS                             whether all the outcomes of a chance step are equally likely
    apply(state, setup, option)           takes one of `state.options`, then every forced step after it
    probability(state, setup, outcome)    of one of `state.options`, at a chance step
    forfeit(state, setup, seat)           ends the game against the seat
    observe(state, setup, seat, out)      overwrites the floats with what the seat knows
    reveal(state, setup, out)             writes the hidden state into zeroed floats
    resample(state, setup, seat, slot, weights)
                                          deals anew what the seat cannot know, from the slot's chance, and
                                          leaves no byte that depends on it. `weights[seat, personality]`
                                          says how likely each is

A game that has a history of its turns also exports:

    TURN, TURN_SIZE                       a turn's record, with its `number` from 1, and its size in int16
    apply_noting(state, setup, option, history)
                                          `apply`, with a setup that is `stepwise`. The history has a row for
                                          the turn under way, and then a ring of those before it
    write_history(history, seat, out)     overwrites the rows of floats with the latest finished turns

A game never ends before its first decision.
"""

from typing import Any, TypeAlias

import numpy as np

# Records have no static type; these names say which one a function expects.
State: TypeAlias = Any
Setup: TypeAlias = Any

MAX_SEATS = 4
MAX_STREAMS = 8
PLAYOUT_STREAM, RESAMPLING_STREAM = MAX_STREAMS - 1, MAX_STREAMS - 2  # a game's own streams are below these
FEATURE_LIMIT = 8.0  # every float of an observation or hidden state lies within plus or minus this

# Values of `to_move` that are not a seat.
CHANCE = -1
OVER = -2


def header(max_options: int) -> dict[str, Any]:
    """The fields of a state that the shared code reads."""
    return {
        "returns": (np.float64, MAX_SEATS),  # what each seat has been paid so far
        "num_players": np.int16,
        "to_move": np.int16,  # a seat, CHANCE or OVER
        "stream": np.int16,  # which of the deal's random streams resolves this chance step
        "ending": np.int16,  # once OVER, an index into the game's `endings`
        "personality": (np.int16, MAX_SEATS),  # an index into the game's `personalities`, if it has any
        "num_options": np.int16,
        "options": (np.int16, max_options),  # the legal actions or the chance outcomes, in any order
    }
