"""For compiled code in our other packages: the decorators, and the forward model.

`forward_model(game)` has what `GameBatch` does, as functions of one game for a kernel to call:

    model = forward_model("ankh_morpork")

    @kernel("the planner", *model.SOURCES, Path(__file__))
    def plan(games, states, slots):         # `games` is `arrays_of(a GameBatch)`; the others are work space
        model.copy(games[0][row], states[0])
        model.copy(games[2][row], slots[0])                                 # with the same luck
        setup = games[1][slots[0].setup]
        model.resample(states[0], setup, seat, slots[0], weights)
        model.step(states[0], setup, slots[0], states[0].options[0])        # and `observe`, `write_mask`
        model.playout(states[0], setup, slots[0])                           # then read `states[0].returns`

`model.apply(state, setup, option)` takes one option, and leaves any chance after it to the caller.
In the board game, `board_engine.apply_within_turn` does the same, and stops at the end of a turn.
"""

from typing import Any

from morpork.envs._core import contract
from morpork.envs._core.batch import arrays_of
from morpork.envs._core.dealing import SLOT, mix, next_deal, uniform
from morpork.envs._core.jit import cache_folder, inlined, kernel, record, rule, spliced
from morpork.envs._core.linking import whole_program
from morpork.envs._core.rules import load_forward_model, rules_class
from morpork.envs._core.vectors import copy_record, flag_writer, start_of


def forward_model(game: str) -> Any:
    return load_forward_model(rules_class(game).engine)
