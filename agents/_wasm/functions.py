"""The functions that the module exports, which docs/webassembly.md describes.

They are the boundary: the code behind them checks no index, so each checks its arguments and the game first.
Each takes the module's memory as its first three arguments, and then the caller's numbers.
"""

from typing import Any, TypeAlias

import numpy as np

from morpork.agents._champion.beliefs import read_table, weigh_deals
from morpork.agents._champion.describing import learn_cards
from morpork.agents._champion.lines import PLANNER
from morpork.agents._champion.network import NETWORK
from morpork.agents._champion.planner import DECISION, EFFORT, decide
from morpork.envs.internal import CHANCE, MAX_SEATS, OVER
from morpork.envs.internal.board_engine import NONE, SETUP, STATE, complete_state, has, set_out
from morpork.envs.internal.board_game import NUM_ACTIONS, NUM_PERSONALITIES
from morpork.envs.internal.board_writing import TEXT, write_options, write_view
from morpork.envs.internal.compiled import SLOT, copy_record, forward_model, mix, next_deal, record, rule

Work: TypeAlias = Any
Data: TypeAlias = Any
Texts: TypeAlias = Any

REFUSED = -3  # no seat, chance step, end or address
LEVELS = ("easy", "medium", "hard", "expert")
MAX_RULESETS = 64
FEWEST_PLAYERS = 2
COUNTS = MAX_SEATS - FEWEST_PLAYERS + 1
BITS_A_SEAT = 4  # of `fixed`

# A ruleset at one player count. If it cannot be played so, its blank state has no players.
TABLE = record(blank=(STATE, (1,)), setup=(SETUP, (1,)), rules_start=np.int64, rules_end=np.int64)
# What is never written to. A module holds only as much of the last field of each as it needs.
DATA = record(
    network=(NETWORK, (1,)),
    padding=(np.uint8, 8 - NETWORK.itemsize % 8),  # NumPy does not align one record within another
    efforts=(EFFORT, (len(LEVELS) + 1,)),  # each level's, and then a hint's
    export_id=np.int64,
    value_is_chance=np.int64,
    rulesets=np.int64,
    tables=(TABLE, (MAX_RULESETS * COUNTS,)),
)
TEXTS = record(bytes=(np.uint8, 1 << 24))  # the JSON of each ruleset's house rules

# All of a game, which a host may copy out and back.
GAME = record(state=(STATE, (1,)), slot=(SLOT, (1,)), table=np.int64, bot_moves=np.int64)
WORK = record(
    planner=(PLANNER, (1,)),  # first, where its layers are aligned
    learnt=np.int64,  # one more than the table whose cards the planner knows
    game=(GAME, (1,)),
    beliefs=(np.float64, (MAX_SEATS, NUM_PERSONALITIES)),
    text=(TEXT, (1,)),
    decision=(DECISION, (1,)),
)
_GAME_SIZE = GAME.itemsize

_model = forward_model("ankh_morpork")
_apply, _is_option, _sample_outcome = _model.apply, _model.is_option, _model.sample_outcome


@rule
def _address(array: np.ndarray) -> Any:
    return np.int64(array.ctypes.data)


@rule
def _is_open(work: Work, data: Data) -> bool:
    """Whether there is a game. Beyond this, the bytes of one are trusted to be those that we wrote."""
    game = work.game[0]
    return game.state[0].num_players >= FEWEST_PLAYERS and 0 <= game.table < data.rulesets * COUNTS


@rule
def _has_seat(work: Work, data: Data, seat: int) -> bool:
    return _is_open(work, data) and 0 <= seat < work.game[0].state[0].num_players


@rule
def _fixed_at(fixed: int, seat: int) -> int:
    """The personality that is fixed for this seat, or NONE."""
    return (fixed >> BITS_A_SEAT * seat & (1 << BITS_A_SEAT) - 1) - 1


@rule
def _finished_text(work: Work) -> int:
    text = work.text[0]
    text.bytes[text.length] = 0
    return _address(text.bytes)


@rule
def _decide(work: Work, data: Data, effort: int) -> None:
    game, planner = work.game[0], work.planner[0]
    setup = data.tables[game.table].setup[0]
    if work.learnt != game.table + 1:
        learn_cards(planner.judge[0].viewpoint[0], setup)
        work.learnt = game.table + 1
    planner.noise = np.int64(mix(game.slot[0].series, game.bot_moves))
    decide(planner, data.network[0], game.state[0], setup, data.efforts[effort], work.decision[0])


@rule
def export_id(work: Work, data: Data, texts: Texts) -> int:
    return data.export_id


@rule
def game_address(work: Work, data: Data, texts: Texts) -> int:
    return _address(work.game)


@rule
def game_size(work: Work, data: Data, texts: Texts) -> int:
    return _GAME_SIZE


@rule
def new_game(work: Work, data: Data, texts: Texts, ruleset: int, players: int, fixed: int, seed: int) -> int:
    if not (0 <= ruleset < data.rulesets and FEWEST_PLAYERS <= players <= MAX_SEATS):
        return REFUSED
    number = ruleset * COUNTS + players - FEWEST_PLAYERS
    table = data.tables[number]
    if not table.blank[0].num_players or fixed >> BITS_A_SEAT * players:
        return REFUSED
    left = table.setup[0].personalities + 0
    for seat in range(players):
        if _fixed_at(fixed, seat) != NONE:
            if not has(left, _fixed_at(fixed, seat)):
                return REFUSED
            left &= ~(1 << _fixed_at(fixed, seat))
    game = work.game[0]
    state, slot = game.state[0], game.slot[0]
    copy_record(table.blank[0], state)
    for seat in range(players):
        state.personality[seat] = _fixed_at(fixed, seat)
    set_out(state, table.setup[0])
    complete_state(state, table.setup[0])
    slot.series, slot.games, game.table, game.bot_moves = mix(np.uint64(seed), 0), 0, number, 0
    next_deal(slot)
    return state.to_move + 0


@rule
def to_move(work: Work, data: Data, texts: Texts) -> int:
    return work.game[0].state[0].to_move + 0 if _is_open(work, data) else REFUSED


@rule
def apply(work: Work, data: Data, texts: Texts, option: int) -> int:
    game = work.game[0]
    if not (_is_open(work, data) and _is_option(game.state[0], option)):
        return REFUSED
    _apply(game.state[0], data.tables[game.table].setup[0], option)
    return game.state[0].to_move + 0


@rule
def chance(work: Work, data: Data, texts: Texts) -> int:
    game = work.game[0]
    if to_move(work, data, texts) != CHANCE:
        return REFUSED
    return _sample_outcome(game.state[0], data.tables[game.table].setup[0], game.slot[0]) + 0


@rule
def options(work: Work, data: Data, texts: Texts) -> int:
    if not _is_open(work, data):
        return REFUSED
    game, work.text[0].length = work.game[0], 0
    write_options(work.text[0], "", game.state[0], data.tables[game.table].setup[0])
    return _finished_text(work)


@rule
def view(work: Work, data: Data, texts: Texts, seat: int) -> int:
    if not _has_seat(work, data, seat):
        return REFUSED
    game, work.text[0].length = work.game[0], 0
    table = data.tables[game.table]
    write_view(
        work.text[0], game.state[0], table.setup[0], texts.bytes[table.rules_start : table.rules_end], seat
    )
    return _finished_text(work)


@rule
def returns(work: Work, data: Data, texts: Texts) -> int:
    return _address(work.game[0].state[0].returns) if _is_open(work, data) else REFUSED


@rule
def bot(work: Work, data: Data, texts: Texts, level: int) -> int:
    if to_move(work, data, texts) < 0 or not 0 <= level < len(LEVELS):
        return REFUSED
    work.game[0].bot_moves += 1
    _decide(work, data, level)
    return work.decision[0].moves[0] + 0


@rule
def values(work: Work, data: Data, texts: Texts) -> int:
    if to_move(work, data, texts) < 0:
        return REFUSED
    _decide(work, data, len(LEVELS))
    found = work.decision[0].values
    for action in range(NUM_ACTIONS if data.value_is_chance else 0):
        found[action] = 0.0 if found[action] < 0 else 1.0 if found[action] > 1 else found[action]
    return _address(found)


@rule
def beliefs(work: Work, data: Data, texts: Texts, seat: int) -> int:
    if not _has_seat(work, data, seat):
        return REFUSED
    game, own = work.game[0], work.planner[0].judge[0]
    state, setup, belief = game.state[0], data.tables[game.table].setup[0], own.belief[0]
    for other in range(state.num_players):
        if state.personality[other] == NONE:
            return REFUSED
    read_table(belief, own.layers[0], data.network[0], state, setup)
    weigh_deals(belief, state, setup, seat)
    for other in range(MAX_SEATS):
        for personality in range(NUM_PERSONALITIES):
            is_revealed = 1.0 * (state.personality[other] == personality)
            guess = min(belief.chances[other, personality], 1.0)
            work.beliefs[other, personality] = is_revealed if state.to_move == OVER else guess
    return _address(work.beliefs)


EXPORTED = (
    *(export_id, game_address, game_size, new_game, to_move, apply, chance),
    *(options, view, returns, bot, values, beliefs),
)
