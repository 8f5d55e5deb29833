"""Why a symbol cannot be used. Only public facts are read, so a reason may be told to anybody."""

from typing import Any

from morpork.envs._ankh_morpork.engine.data import (
    ALL_AREAS,
    BORDERING,
    NUM_AREAS,
    UNREAL_ESTATE,
    Symbol,
)
from morpork.envs._ankh_morpork.engine.kinds import Kind
from morpork.envs._core.contract import Setup, State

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
_BUILDING = (Kind.BUILD, Kind.BUILD_HALF_PRICE, Kind.BUY_OUT_CALM, Kind.BUY_OUT_TROUBLED)
_NEED_TROUBLE = {
    *(Kind.ASSASSINATE, Kind.CALM, Kind.EARN_BRAWL),
    *(Kind.PLACE_IN_TROUBLE, Kind.TROUBLE_SPREADS, Kind.FLEE_TROUBLE),
}
_DRAWING = (Kind.DRAW, Kind.DRAW_PER_BUILDING, Kind.DRAW_DISCARDS)


def symbol_name(setup: Setup, card: int, place: int) -> str:
    """As in cards.csv."""
    symbol = Symbol(setup.symbols[card, place])
    return f"${setup.symbol_number[card, place]}" if symbol == Symbol.TAKE_MONEY else symbol.name.lower()


def explained(reason: str) -> dict[str, str]:
    return {"reason": reason, "why": REASONS[reason]}


class Means:
    """What a seat has to use a symbol with."""

    def __init__(self, state: State, setup: Setup, seat: int) -> None:
        self._setup = setup
        self._trouble = state.trouble
        presence, estates = state.presence.tolist(), state.estates.tolist()
        self._own, self._others = presence.pop(seat), 0
        for areas in presence:
            self._others |= areas
        self._estates, self._built = estates[seat], sum(estates)
        self._money, self._cards = int(state.money[seat]), int(state.hand_size[seat])

    def obstacle(self, kind: int, number: int, money_gained: int = 0, cards_gained: int = 0) -> str | None:
        """To the step that opens a symbol. A test holds this to what the engine offers."""
        trouble, own, others, money = self._trouble, self._own, self._others, self._money + money_gained
        if kind in _BUILDING:
            return self._obstacle_to_building(kind, money)
        if kind in _NEED_TROUBLE and not trouble:
            return "no_trouble"
        match kind:
            case Kind.ASSASSINATE if not trouble & others:
                return "no_victim"
            case Kind.FLEE_TROUBLE if not trouble & own:
                return "no_minion_in_trouble"
            case Kind.TROUBLE_SPREADS if not BORDERING[trouble] & ~trouble:
                return "no_calm_area"
            case Kind.TROUBLE_ANYWHERE if trouble == ALL_AREAS:
                return "no_calm_area"
            case Kind.PLACE_AT_BUILDING if not self._estates:
                return "no_building"
            case Kind.RELOCATE if not own:
                return "no_minion"
            case Kind.DISCARD | Kind.CASH_CARDS | Kind.SELL_CARD if not self._cards + cards_gained:
                return "no_card"
            case Kind.PAID_ASSASSINATION | Kind.HIRE_ASSASSIN | Kind.PAID_RELOCATE if money < number:
                return "no_money"
            case Kind.EXPEL if not (own | others) >> UNREAL_ESTATE & 1:
                return "no_target"
            case Kind.PUSH_MINION if not others:
                return "no_target"
            case Kind.SWAP_MINIONS if (own | others).bit_count() < 2:
                return "no_target"
        return None

    def _obstacle_to_building(self, kind: int, money: int) -> str | None:
        if kind in (Kind.BUY_OUT_CALM, Kind.BUY_OUT_TROUBLED):
            sort = self._trouble if kind == Kind.BUY_OUT_TROUBLED else ~self._trouble
            if not (sites := self._built & ~self._estates & sort):
                return "no_seller"
        elif not (sites := self._own & ~self._built & ~self._trouble):
            return "no_site" if self._own else "no_minion"
        costs = self._setup.cost.tolist()
        cheapest = min(costs[area] for area in range(NUM_AREAS) if sites >> area & 1)
        return "no_money" if (cheapest // 2 if kind == Kind.BUILD_HALF_PRICE else cheapest) > money else None

    def unusable_symbols(self, card: int) -> list[dict[str, Any]]:
        """If it were played from the hand now. It stops at a symbol that may change the board."""
        found, money, cards = [], 0, -1
        steps, numbers = self._setup.symbol_step[card].tolist(), self._setup.symbol_number[card].tolist()
        for place, (kind, number) in enumerate(zip(steps, numbers, strict=True)):
            if reason := self.obstacle(kind, number, money, cards):
                found.append(
                    {"symbol": symbol_name(self._setup, card, place), "place": place, **explained(reason)}
                )
            elif kind == Kind.TAKE_MONEY:
                money += number
            elif kind in _DRAWING:
                cards += 1
            else:
                break
        return found
