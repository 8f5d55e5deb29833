"""Building, buying out and burning.

The site is chosen before a seventh building makes the player give one up, so that a buy-out that Wallace
Sonky cancels costs no building.
"""

from morpork.envs._ankh_morpork.engine.actions import AREA, YES
from morpork.envs._ankh_morpork.engine.board import add_building, built_up, take_building
from morpork.envs._ankh_morpork.engine.data import BIT_COUNT, MAX_BUILDINGS, NUM_AREAS
from morpork.envs._ankh_morpork.engine.kinds import Kind
from morpork.envs._ankh_morpork.engine.offers import make_optional, offer, offer_areas
from morpork.envs._ankh_morpork.engine.replies import name_player
from morpork.envs._ankh_morpork.engine.state import NONE, Step, has, pay_bank, push
from morpork.envs._ankh_morpork.engine.steps import defines
from morpork.envs._core.contract import Setup, State
from morpork.envs._core.jit import rule


@rule
def price(setup: Setup, step: Step, area: int) -> int:
    return setup.cost[area] // 2 if step.kind == Kind.BUILD_HALF_PRICE else setup.cost[area] + 0


@rule
def _affordable_sites(state: State, setup: Setup, step: Step) -> None:
    seat = step.seat
    if step.kind == Kind.BUY_OUT_CALM:
        sites = built_up(state) & ~state.estates[seat] & ~state.trouble
    elif step.kind == Kind.BUY_OUT_TROUBLED:
        sites = built_up(state) & ~state.estates[seat] & state.trouble
    else:
        sites = state.presence[seat] & ~built_up(state) & ~state.trouble
    for area in range(NUM_AREAS):
        if has(sites, area) and price(setup, step, area) <= state.money[seat]:
            offer(state, AREA + area)


@defines(Kind.BUILD, _affordable_sites, "build in {}")
@defines(Kind.BUILD_HALF_PRICE, _affordable_sites, "build in {} at half price")
@defines(Kind.BUY_OUT_CALM, _affordable_sites, "buy the building in {}")
@defines(Kind.BUY_OUT_TROUBLED, _affordable_sites, "buy the building in {}")
def build(state: State, setup: Setup, step: Step, action: int) -> None:
    area = action - AREA
    seller = state.building[area]
    purchase = push(state, Kind.RAISE_BUILDING, step.seat)
    purchase.area = area
    purchase.number = price(setup, step, area)
    if BIT_COUNT[state.estates[step.seat]] == MAX_BUILDINGS:
        push(state, Kind.GIVE_UP_BUILDING, step.seat).named = 0 if seller == NONE else 1 << seller
    if seller != NONE:
        name_player(state, purchase, seller)


@rule
def _if_one_is_spare(state: State, step: Step) -> None:
    if BIT_COUNT[state.estates[step.seat]] < MAX_BUILDINGS:
        offer(state, YES)


@defines(Kind.RAISE_BUILDING, _if_one_is_spare)
def raise_building(state: State, step: Step, action: int) -> None:
    paid = pay_bank(state, step.seat, step.number)
    if state.building[step.area] != NONE:
        state.money[state.building[step.area]] += paid
    add_building(state, step.area, step.seat)


@rule
def own_buildings(state: State, step: Step) -> None:
    offer_areas(state, state.estates[step.seat])


@rule
def _their_buildings(state: State, step: Step) -> None:
    offer_areas(state, state.estates[step.target])
    make_optional(state, step)


@defines(Kind.GIVE_UP_BUILDING, own_buildings, "give up the building in {}")
@defines(Kind.BURN, _their_buildings, "remove the building in {}")
def remove_building(state: State, step: Step, action: int) -> None:
    take_building(state, action - AREA)
