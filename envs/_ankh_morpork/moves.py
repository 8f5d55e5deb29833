"""Decisions and their actions as data, so that a front end need parse no name and read no stack."""

from typing import Any

from morpork.envs._ankh_morpork.engine.actions import (
    AREA,
    CARD,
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
    DEMON,
    DIMWELL,
    DOLLY_SISTERS,
    ISLE_OF_GODS,
    THE_SCOURS,
    THE_SHADES,
    TROLL,
    UNREAL_ESTATE,
    Interrupt,
)
from morpork.envs._ankh_morpork.engine.effects.buildings import price
from morpork.envs._ankh_morpork.engine.effects.money import EXTORTED_AMOUNT
from morpork.envs._ankh_morpork.engine.effects.placing import place
from morpork.envs._ankh_morpork.engine.kinds import Kind
from morpork.envs._ankh_morpork.engine.powers import SCOURS_INCOME
from morpork.envs._ankh_morpork.engine.replies import SHIELD_PRICE
from morpork.envs._ankh_morpork.engine.state import NONE, Step
from morpork.envs._ankh_morpork.engine.steps import DEFINITIONS
from morpork.envs._ankh_morpork.fields import plain_step
from morpork.envs._ankh_morpork.obstacles import Means, explained, symbol_name
from morpork.envs._ankh_morpork.vocabulary import AREAS, CARDS, EVENTS, STEPS
from morpork.envs._core.contract import Setup, State

Data = dict[str, Any]

ACTION_KINDS = (
    *("skip", "end_turn", "play", "take_back", "power", "scroll", "event", "take_money", "place", "lift"),
    *("build", "buy", "remove_building", "remove", "pick", "move", "swap", "calm", "trouble", "target"),
    *("pay", "refuse", "discard", "draw", "give", "keep", "interrupt", "shield"),
)
INTERRUPTS = (Kind.STOP_SCROLL, Kind.STOP_REMOVAL, Kind.STOP_MOVE, Kind.REVIVE)

_PLACING = {kind for kind, definition in DEFINITIONS.items() if definition.resolve is place}
_PICKING = {Kind.PUSH_MINION, Kind.FLEE_TROUBLE, Kind.RELOCATE, Kind.FLEE_FLOOD, Kind.SWAP_MINIONS}
_GIVING = {Kind.GIVE_ALMS, Kind.GIVE_CARDS, Kind.GIVE_SOLD_CARD}
_WITH_A_TARGET = {
    *_GIVING,
    *(Kind.KEEP_CARD, Kind.DISCARD_THEIRS, Kind.PICK_PAYEE, Kind.PAY_OR_PENALTY, Kind.PAY_OR_BURN, Kind.BURN),
}
_POWER_OF_STEP = {
    Kind.DISCARD: UNREAL_ESTATE,
    Kind.SCOURS_DISCARD: THE_SCOURS,
    Kind.STIR_TROUBLE: THE_SHADES,
    Kind.CALM: ISLE_OF_GODS,
}


def piece(area: int, owner: int) -> Data:
    return {"area": AREAS[area], "owner": owner_name(owner)}


def owner_name(owner: int) -> int | str:
    return {TROLL: "troll", DEMON: "demon"}.get(owner, int(owner))


def _amount(number: int) -> Data:
    return {"amount": number} if number else {}


def action_data(state: State, setup: Setup, step: Step, action: int) -> Data:
    """What an action on offer does at this step."""
    if action < CARD:
        return _plain_action(step, action)
    if action < AREA:
        return _card_action(setup, step, action - CARD) | {"card": CARDS[action - CARD]}
    if action < PIECE:
        return _area_action(state, setup, step, action - AREA)
    if action < PLAYER:
        return _piece_action(step, piece(piece_area(action), piece_owner(state, step.seat, action)))
    if action < POWER:
        amount = EXTORTED_AMOUNT if step.kind in (Kind.EXTORT_HAND, Kind.EXTORT_BUILDING) else step.number
        return {"kind": "target", "player": chosen_player(state, step.seat, action), **_amount(amount)}
    return {"kind": "power", "area": AREAS[action - POWER]}


def _plain_action(step: Step, action: int) -> Data:
    if action == SKIP:
        return {"kind": "end_turn" if step.kind == Kind.PLAY else "skip"}
    payee = {"player": step.target} if step.kind in _WITH_A_TARGET else {}
    if action in (PAY, REFUSE):
        return {"kind": "pay" if action == PAY else "refuse", **payee, "amount": step.number}
    if step.kind == Kind.RENEW_HAND:
        return {"kind": "draw"}
    kind = {Kind.TAKE_MONEY: "take_money", Kind.EVENT: "event"}.get(step.kind, "scroll")
    return {"kind": kind, **_amount(step.number)}


def _card_action(setup: Setup, step: Step, card: int) -> Data:
    match step.kind:
        case Kind.PLAY:
            return {"kind": "take_back" if setup.interrupt[card] == Interrupt.TAKE_BACK else "play"}
        case Kind.KEEP_CARD:
            return {"kind": "keep", "player": step.target}
        case Kind.DISCARD_THEIRS:
            return {"kind": "discard", "player": step.target}
        case Kind.CASH_CARDS:
            return {"kind": "discard", "amount": step.number}
        case Kind.SCOURS_DISCARD:
            return {"kind": "discard", "amount": SCOURS_INCOME}
        case kind if kind in _GIVING:
            return {"kind": "give", "player": step.target}
    return {"kind": "interrupt" if step.kind in INTERRUPTS else "discard"}


def _area_action(state: State, setup: Setup, step: Step, area: int) -> Data:
    name = AREAS[area]
    match step.kind:
        case kind if kind in _PLACING:
            return {"kind": "place", "area": name, "owner": step.seat}
        case Kind.BUILD | Kind.BUILD_HALF_PRICE:
            return {"kind": "build", "area": name, "amount": int(price(setup, step, area))}
        case Kind.BUY_OUT_CALM | Kind.BUY_OUT_TROUBLED:
            seller = int(state.building[area])
            return {"kind": "buy", "area": name, "player": seller, "amount": int(price(setup, step, area))}
        case Kind.GIVE_UP_BUILDING | Kind.SUBSIDE | Kind.BURN:
            return {"kind": "remove_building", **piece(area, state.building[area])}
        case Kind.EARN_BRAWL:
            return {"kind": "take_money", "area": name, "amount": step.number * int(crowd(state, area))}
        case Kind.MOVE_TO:
            return {"kind": "move", **piece(step.area, step.owner), "to": name}
        case Kind.SHIELD:
            return {"kind": "shield", "area": name, "amount": SHIELD_PRICE}
    return {"kind": "calm" if step.kind == Kind.CALM else "trouble", "area": name}


def _piece_action(step: Step, chosen: Data) -> Data:
    if step.kind == Kind.SHIELD:
        return {"kind": "shield", **chosen, "amount": SHIELD_PRICE}
    if step.kind == Kind.SWAP_WITH:
        return {"kind": "swap", **chosen, "to": AREAS[step.area], "other_owner": owner_name(step.owner)}
    return {
        "kind": "lift" if step.kind in _PLACING else "pick" if step.kind in _PICKING else "remove",
        **chosen,
    }


def legal_data(state: State, setup: Setup, actions: list[int]) -> list[Data]:
    """For the seat that must decide. A card comes with a warning of the symbols that it would waste."""
    step = plain_step(state, state.depth - 1)
    described = [action_data(state, setup, step, action) for action in actions]
    if step.kind == Kind.PLAY:
        means = Means(state, setup, step.seat)
        for action, data in zip(actions, described, strict=True):
            if data["kind"] == "play" and (unusable := means.unusable_symbols(action - CARD)):
                data["unusable"] = unusable
    return described


def obstacle(state: State, setup: Setup, step: Step) -> Data:
    """Why a symbol's step offers nothing but a skip and powers. Empty if it offers more."""
    if not step.opens_symbol or any(
        SKIP < each < POWER for each in state.options[: state.num_options].tolist()
    ):
        return {}
    return explained(Means(state, setup, step.seat).obstacle(step.kind, step.number) or "no_target")


def prompt(state: State, setup: Setup) -> Data:
    """What the decision is about, and what caused it."""
    step = plain_step(state, state.depth - 1)
    about: Data = {"kind": STEPS[step.kind], **_cause(state, setup, step)}
    if step.kind in _WITH_A_TARGET or step.seat != state.turn:
        about["player"] = step.target if step.kind in _WITH_A_TARGET else state.turn
    if step.kind in (Kind.MOVE_TO, Kind.SWAP_WITH):
        about |= piece(step.area, step.owner)
    elif step.kind in (Kind.STOP_REMOVAL, Kind.STOP_MOVE, Kind.REVIVE, Kind.PLACE_REVIVED):
        about |= piece(step.area, step.seat)
    elif step.kind in (Kind.PLACE_NEARBY, Kind.REMOVE_THERE):
        about["area"] = AREAS[step.area]
    return about | _amount(step.number) | obstacle(state, setup, step)


def _cause(state: State, setup: Setup, step: Step) -> Data:
    if step.kind == Kind.PLAY:
        return {"cause": "turn"}
    card = state.card
    # A power is used between cards, or while a symbol waits beneath it to be opened.
    if card == NONE or state.pending["opens_symbol"][: state.depth - 1].any():
        return {"cause": "power", "power": AREAS[_power(step)]}
    played, latest = {"card": CARDS[card]}, state.symbols_begun - 1
    if latest >= 0 and setup.symbols[card, latest] != NONE:
        played["symbol"] = symbol_name(setup, card, latest)
    if state.event == NONE:
        return {"cause": "card", **played}
    return {"cause": "event", **played, "event": EVENTS[state.event]}


def _power(step: Step) -> int:
    if step.kind == Kind.PLACE_LIFTED:
        return DIMWELL if step.areas & ~here_or_next_door(1 << DOLLY_SISTERS) else DOLLY_SISTERS
    return _POWER_OF_STEP.get(step.kind, step.area)
