"""Decisions and their actions as data, so that a front end need parse no name and read no stack."""

import numpy as np

from morpork.envs._ankh_morpork.engine.actions import (
    AREA,
    CARD,
    NUM_ACTIONS,
    PAY,
    PIECE,
    PLAYER,
    POWER,
    REFUSE,
    SKIP,
    chosen_player,
    piece_area,
    piece_owner,
)
from morpork.envs._ankh_morpork.engine.board import crowd, here_or_next_door
from morpork.envs._ankh_morpork.engine.data import (
    DIMWELL,
    DOLLY_SISTERS,
    ISLE_OF_GODS,
    THE_SCOURS,
    THE_SHADES,
    UNREAL_ESTATE,
)
from morpork.envs._ankh_morpork.engine.effects.buildings import price
from morpork.envs._ankh_morpork.engine.effects.money import EXTORTED_AMOUNT
from morpork.envs._ankh_morpork.engine.kinds import INTERRUPTS, Kind
from morpork.envs._ankh_morpork.engine.powers import SCOURS_INCOME
from morpork.envs._ankh_morpork.engine.replies import SHIELD_PRICE
from morpork.envs._ankh_morpork.engine.state import NONE, Step
from morpork.envs._ankh_morpork.vocabulary import takes_back
from morpork.envs._ankh_morpork.writing.names import (
    AREAS,
    CARDS,
    EVENTS,
    OWNERS,
    PLACING,
    STEPS,
    among,
    put_name,
)
from morpork.envs._ankh_morpork.writing.obstacles import (
    BUILDING,
    NO_TARGET,
    obstacle,
    write_reason,
    write_symbol,
    write_unusable,
)
from morpork.envs._core.contract import CHANCE, Setup, State
from morpork.envs._core.jit import rule
from morpork.envs._core.json_writer import Text, key, label, number, put, raw, word

ACTION_KINDS = (
    *("skip", "end_turn", "play", "take_back", "power", "scroll", "event", "take_money", "place", "lift"),
    *("build", "buy", "remove_building", "remove", "pick", "move", "swap", "calm", "trouble", "target"),
    *("pay", "refuse", "discard", "draw", "give", "keep", "interrupt", "shield"),
)

_INTERRUPTS = among(*INTERRUPTS)
_PICKING = among(Kind.PUSH_MINION, Kind.FLEE_TROUBLE, Kind.RELOCATE, Kind.FLEE_FLOOD, Kind.SWAP_MINIONS)
_GIVING = among(Kind.GIVE_ALMS, Kind.GIVE_CARDS, Kind.GIVE_SOLD_CARD)
_WITH_A_TARGET = _GIVING | among(
    Kind.KEEP_CARD, Kind.DISCARD_THEIRS, Kind.PICK_PAYEE, Kind.PAY_OR_PENALTY, Kind.PAY_OR_BURN, Kind.BURN
)
_LOSING_A_BUILDING = among(Kind.GIVE_UP_BUILDING, Kind.SUBSIDE, Kind.BURN)
_ABOUT_OWN_MINION = among(Kind.STOP_REMOVAL, Kind.STOP_MOVE, Kind.REVIVE, Kind.PLACE_REVIVED)
_POWERS = {
    Kind.DISCARD: UNREAL_ESTATE,
    Kind.SCOURS_DISCARD: THE_SCOURS,
    Kind.STIR_TROUBLE: THE_SHADES,
    Kind.CALM: ISLE_OF_GODS,
}
_POWER_OF_STEP = np.array([_POWERS.get(kind, NONE) for kind in Kind])


@rule
def _piece(out: Text, area: int, owner: int) -> None:
    word(out, "area", AREAS, area)
    word(out, "owner", OWNERS, owner)


@rule
def _amount(out: Text, amount: int) -> None:
    if amount:
        number(out, "amount", amount)


@rule
def _plain_action(out: Text, step: Step, action: int) -> None:
    if action == SKIP and step.kind == Kind.PLAY:
        label(out, "kind", "end_turn")
    elif action == SKIP:
        label(out, "kind", "skip")
        word(out, "step", STEPS, step.kind)
    elif action in (PAY, REFUSE):
        label(out, "kind", "pay" if action == PAY else "refuse")
        if _WITH_A_TARGET[step.kind]:
            number(out, "player", step.target)
        number(out, "amount", step.number)
    elif step.kind == Kind.RENEW_HAND:
        label(out, "kind", "draw")
    else:
        is_event = step.kind == Kind.EVENT
        label(
            out, "kind", "take_money" if step.kind == Kind.TAKE_MONEY else "event" if is_event else "scroll"
        )
        _amount(out, step.number)


@rule
def _card_action(out: Text, setup: Setup, step: Step, action: int) -> None:
    kind = step.kind
    if kind == Kind.PLAY:
        label(out, "kind", "take_back" if takes_back(setup, action) else "play")
    elif kind == Kind.KEEP_CARD or kind == Kind.DISCARD_THEIRS or _GIVING[kind]:
        label(out, "kind", "give" if _GIVING[kind] else "keep" if kind == Kind.KEEP_CARD else "discard")
        number(out, "player", step.target)
    else:
        label(out, "kind", "interrupt" if _INTERRUPTS[kind] else "discard")
        if kind == Kind.CASH_CARDS or kind == Kind.SCOURS_DISCARD:
            number(out, "amount", step.number if kind == Kind.CASH_CARDS else SCOURS_INCOME)
    word(out, "card", CARDS, action - CARD)


@rule
def _area_action(out: Text, state: State, setup: Setup, step: Step, area: int) -> None:
    kind, holder = step.kind, state.building[area]
    if PLACING[kind] or _LOSING_A_BUILDING[kind]:
        label(out, "kind", "place" if PLACING[kind] else "remove_building")
        _piece(out, area, step.seat if PLACING[kind] else holder)
    elif BUILDING[kind]:
        label(out, "kind", "build" if holder == NONE else "buy")
        word(out, "area", AREAS, area)
        if holder != NONE:
            number(out, "player", holder)
        number(out, "amount", price(setup, step, area))
    elif kind == Kind.MOVE_TO:
        label(out, "kind", "move")
        _piece(out, step.area, step.owner)
        word(out, "to", AREAS, area)
    elif kind == Kind.SHIELD or kind == Kind.EARN_BRAWL:
        label(out, "kind", "shield" if kind == Kind.SHIELD else "take_money")
        word(out, "area", AREAS, area)
        number(out, "amount", SHIELD_PRICE if kind == Kind.SHIELD else step.number * crowd(state, area))
    else:
        label(out, "kind", "calm" if kind == Kind.CALM else "trouble")
        word(out, "area", AREAS, area)


@rule
def _piece_action(out: Text, step: Step, area: int, owner: int) -> None:
    kind = step.kind
    if kind == Kind.SHIELD or kind == Kind.SWAP_WITH:
        label(out, "kind", "shield" if kind == Kind.SHIELD else "swap")
    else:
        label(out, "kind", "lift" if PLACING[kind] else "pick" if _PICKING[kind] else "remove")
    _piece(out, area, owner)
    if kind == Kind.SHIELD:
        number(out, "amount", SHIELD_PRICE)
    elif kind == Kind.SWAP_WITH:
        word(out, "to", AREAS, step.area)
        word(out, "other_owner", OWNERS, step.owner)


@rule
def write_action(out: Text, state: State, setup: Setup, step: Step, action: int) -> None:
    """The members that say what an action on offer does at this step."""
    if action < CARD:
        _plain_action(out, step, action)
    elif action < AREA:
        _card_action(out, setup, step, action)
    elif action < PIECE:
        _area_action(out, state, setup, step, action - AREA)
    elif action < PLAYER:
        _piece_action(out, step, piece_area(action), piece_owner(state, step.seat, action))
    elif action < POWER:
        label(out, "kind", "target")
        number(out, "player", chosen_player(state, step.seat, action))
        is_extortion = step.kind == Kind.EXTORT_HAND or step.kind == Kind.EXTORT_BUILDING
        _amount(out, EXTORTED_AMOUNT if is_extortion else step.number)
    else:
        label(out, "kind", "power")
        word(out, "area", AREAS, action - POWER)


@rule
def _next_option(state: State, after: int) -> int:
    """NUM_ACTIONS after the last."""
    lowest = NUM_ACTIONS
    for index in range(state.num_options):
        if after < state.options[index] < lowest:
            lowest = int(state.options[index])
    return lowest


@rule
def write_options(out: Text, name: str, state: State, setup: Setup) -> None:
    """The legal actions or the chance outcomes, by rising id. A card warns of symbols that it would waste."""
    raw(out, name, "[")
    option = _next_option(state, NONE)
    while option < NUM_ACTIONS:
        step = state.pending[state.depth - 1]
        raw(out, "", "{")
        number(out, "id", option)
        key(out, "name")
        put_name(out, state, setup, step, option)
        if state.to_move != CHANCE:
            write_action(out, state, setup, step, option)
            if step.kind == Kind.PLAY and CARD <= option < AREA and not takes_back(setup, option):
                write_unusable(out, state, setup, step.seat, option - CARD)
        put(out, "}")
        option = _next_option(state, option)
    put(out, "]")


@rule
def _power(step: Step) -> int:
    if step.kind == Kind.PLACE_LIFTED:
        return DIMWELL if step.areas & ~here_or_next_door(1 << DOLLY_SISTERS) else DOLLY_SISTERS
    return step.area + 0 if _POWER_OF_STEP[step.kind] == NONE else _POWER_OF_STEP[step.kind]


@rule
def _cause(out: Text, state: State, setup: Setup, step: Step) -> None:
    # A power is used between cards, or while a symbol waits beneath it to be opened.
    is_power, latest = state.card == NONE, state.symbols_begun - 1
    for depth in range(state.depth - 1):
        is_power |= state.pending[depth].opens_symbol != 0
    if step.kind == Kind.PLAY:
        label(out, "cause", "turn")
    elif is_power:
        label(out, "cause", "power")
        word(out, "power", AREAS, _power(step))
    else:
        label(out, "cause", "card" if state.event == NONE else "event")
        word(out, "card", CARDS, state.card)
        if 0 <= latest < setup.symbol_count[state.card]:
            write_symbol(out, setup, state.card, latest)
        if state.event != NONE:
            word(out, "event", EVENTS, state.event)


@rule
def _offers_only_a_skip(state: State) -> bool:
    """And perhaps powers."""
    return _next_option(state, SKIP) >= POWER


@rule
def write_prompt(out: Text, name: str, state: State, setup: Setup) -> None:
    """What the decision is about, and what caused it."""
    step = state.pending[state.depth - 1]
    kind, seat = step.kind, step.seat
    raw(out, name, "{")
    word(out, "kind", STEPS, kind)
    _cause(out, state, setup, step)
    if _WITH_A_TARGET[kind] or seat != state.turn:
        number(out, "player", step.target if _WITH_A_TARGET[kind] else state.turn)
    if kind == Kind.MOVE_TO or kind == Kind.SWAP_WITH or _ABOUT_OWN_MINION[kind]:
        _piece(out, step.area, seat if _ABOUT_OWN_MINION[kind] else step.owner)
    elif kind == Kind.PLACE_NEARBY or kind == Kind.REMOVE_THERE:
        word(out, "area", AREAS, step.area)
    _amount(out, step.number)
    if step.opens_symbol and _offers_only_a_skip(state):
        reason = obstacle(state, setup, seat, kind, step.number, state.money[seat], state.hand_size[seat])
        write_reason(out, NO_TARGET if reason == NONE else reason)
    put(out, "}")
