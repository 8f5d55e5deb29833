"""For compiled code in our other packages: the decorators, and the forward model.

`forward_model(game)` has what `GameBatch` does, as functions of one game for a kernel to call:

    model = forward_model("ankh_morpork")

    @kernel("the planner", *model.SOURCES, Path(__file__))
    def plan(games, states, slots):         # `games` is `arrays_of(a GameBatch)`; the others are work space
        states[0], slots[0] = games[0][row], games[2][row]                  # a copy, with the same luck
        setup = games[1][slots[0].setup]
        model.resample(states[0], setup, seat, slots[0], weights)
        model.step(states[0], setup, slots[0], states[0].options[0])        # and `observe`, `write_mask`
        model.playout(states[0], setup, slots[0])                           # then read `states[0].returns`

`model.apply(state, setup, option)` takes one option, and leaves any chance after it to the caller.
Numba assigns a record byte by byte, so hot code copies states through a view of them as 64-bit words.
"""

from typing import Any

from morpork.envs._core import contract
from morpork.envs._core.batch import arrays_of
from morpork.envs._core.jit import inlined, kernel, record, rule, start_threads
from morpork.envs._core.rules import load_forward_model, rules_class


def forward_model(game: str) -> Any:
    return load_forward_model(rules_class(game).engine)
