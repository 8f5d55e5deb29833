"""Why a symbol cannot be used. Only public facts are read, so a reason may be told to anybody."""

from morpork.envs._ankh_morpork.engine.board import built_up
from morpork.envs._ankh_morpork.engine.data import (
    ALL_AREAS,
    BIT_COUNT,
    BORDERING,
    NUM_AREAS,
    NUM_OWNERS,
    UNREAL_ESTATE,
    Symbol,
)
from morpork.envs._ankh_morpork.engine.kinds import Kind
from morpork.envs._ankh_morpork.engine.state import NONE, has
from morpork.envs._ankh_morpork.writing.names import among
from morpork.envs._core.contract import Setup, State
from morpork.envs._core.jit import rule
from morpork.envs._core.json_writer import Text, number, put, put_number, raw, word, words

REASONS = {
    "no_minion": "the player has no minion on the board",
    "no_site": "each area with one of the player's minions has trouble or a building",
    "no_money": "the player cannot afford it",
    "no_building": "the player has no building",
    "no_seller": "no rival has a building in an area of that sort",
    "no_trouble": "no area has trouble",
    "no_calm_area": "each area that could take trouble has it already",
    "no_victim": "no area with trouble holds another's minion, a troll or a demon",
    "no_minion_in_trouble": "none of the player's minions is in an area with trouble",
    "no_card": "the player has no other card",
    "no_target": "there is nothing to use it on",
}
(
    _NO_MINION,
    _NO_SITE,
    _NO_MONEY,
    _NO_BUILDING,
    _NO_SELLER,
    _NO_TROUBLE,
    _NO_CALM_AREA,
    _NO_VICTIM,
    _NO_MINION_IN_TROUBLE,
    _NO_CARD,
    NO_TARGET,
) = range(len(REASONS))
_REASONS, _WHY = words(REASONS), words(REASONS.values())
_SYMBOLS = words(symbol.name.lower() for symbol in Symbol)

BUILDING = among(Kind.BUILD, Kind.BUILD_HALF_PRICE, Kind.BUY_OUT_CALM, Kind.BUY_OUT_TROUBLED)
_NEED_TROUBLE = among(
    Kind.ASSASSINATE,
    Kind.CALM,
    Kind.EARN_BRAWL,
    Kind.PLACE_IN_TROUBLE,
    Kind.TROUBLE_SPREADS,
    Kind.FLEE_TROUBLE,
)
_NEED_A_CARD = among(Kind.DISCARD, Kind.CASH_CARDS, Kind.SELL_CARD)
_NEED_MONEY = among(Kind.PAID_ASSASSINATION, Kind.HIRE_ASSASSIN, Kind.PAID_RELOCATE)
_DRAWING = among(Kind.DRAW, Kind.DRAW_PER_BUILDING, Kind.DRAW_DISCARDS)


@rule
def write_symbol(out: Text, setup: Setup, card: int, place: int) -> None:
    """As in cards.csv."""
    if setup.symbols[card, place] == Symbol.TAKE_MONEY:
        raw(out, "symbol", '"$')
        put_number(out, setup.symbol_number[card, place])
        put(out, '"')
    else:
        word(out, "symbol", _SYMBOLS, setup.symbols[card, place])


@rule
def write_reason(out: Text, reason: int) -> None:
    word(out, "reason", _REASONS, reason)
    word(out, "why", _WHY, reason)


@rule
def _obstacle_to_building(state: State, setup: Setup, seat: int, kind: int, money: int) -> int:
    if kind == Kind.BUY_OUT_CALM or kind == Kind.BUY_OUT_TROUBLED:
        sort = state.trouble if kind == Kind.BUY_OUT_TROUBLED else ~state.trouble
        sites, lack = built_up(state) & ~state.estates[seat] & sort, _NO_SELLER
    else:
        sites = state.presence[seat] & ~built_up(state) & ~state.trouble
        lack = _NO_SITE if state.presence[seat] else _NO_MINION
    for area in range(NUM_AREAS):
        if has(sites, area) and setup.cost[area] // (2 if kind == Kind.BUILD_HALF_PRICE else 1) <= money:
            return NONE
    return _NO_MONEY if sites else lack


@rule
def obstacle(state: State, setup: Setup, seat: int, kind: int, price: int, money: int, cards: int) -> int:
    """To the step that opens a symbol, with so much in hand, or NONE. A test holds this to the engine."""
    trouble, own, others = state.trouble + 0, state.presence[seat] + 0, 0
    for owner in range(NUM_OWNERS):
        others |= state.presence[owner] * (owner != seat)
    if BUILDING[kind]:
        return _obstacle_to_building(state, setup, seat, kind, money)
    if _NEED_TROUBLE[kind] and not trouble:
        return _NO_TROUBLE
    if _NEED_A_CARD[kind]:
        return NONE if cards else _NO_CARD
    if _NEED_MONEY[kind]:
        return NONE if money >= price else _NO_MONEY
    if kind == Kind.ASSASSINATE and not trouble & others:
        return _NO_VICTIM
    if kind == Kind.FLEE_TROUBLE and not trouble & own:
        return _NO_MINION_IN_TROUBLE
    if kind == Kind.TROUBLE_SPREADS and not BORDERING[trouble] & ~trouble:
        return _NO_CALM_AREA
    if kind == Kind.TROUBLE_ANYWHERE and trouble == ALL_AREAS:
        return _NO_CALM_AREA
    if kind == Kind.PLACE_AT_BUILDING and not state.estates[seat]:
        return _NO_BUILDING
    if kind == Kind.RELOCATE and not own:
        return _NO_MINION
    if kind == Kind.EXPEL and not has(own | others, UNREAL_ESTATE):
        return NO_TARGET
    if kind == Kind.PUSH_MINION and not others:
        return NO_TARGET
    if kind == Kind.SWAP_MINIONS and BIT_COUNT[own | others] < 2:
        return NO_TARGET
    return NONE


@rule
def write_unusable(out: Text, state: State, setup: Setup, seat: int, card: int) -> None:
    """The symbols that it would waste if it were played now. It stops at one that may change the board."""
    money, cards, found = state.money[seat] + 0, state.hand_size[seat] - 1, False
    for place in range(setup.symbol_count[card]):
        kind, amount = setup.symbol_step[card, place], setup.symbol_number[card, place]
        reason = NONE if kind == NONE else obstacle(state, setup, seat, kind, amount, money, cards)
        if reason != NONE:
            if not found:
                raw(out, "unusable", "[")
            found = True
            raw(out, "", "{")
            write_symbol(out, setup, card, place)
            number(out, "place", place)
            write_reason(out, reason)
            put(out, "}")
        elif kind == Kind.TAKE_MONEY:
            money += amount
        elif kind != NONE and _DRAWING[kind]:
            cards += 1
        else:
            break
    if found:
        put(out, "]")
