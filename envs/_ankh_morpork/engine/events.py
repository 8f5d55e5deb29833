"""The twelve random events."""

from morpork.envs._ankh_morpork.engine.actions import AREA, YES, piece_area
from morpork.envs._ankh_morpork.engine.board import (
    add_minion,
    built_up,
    clear_marks,
    take_building,
    working_powers,
)
from morpork.envs._ankh_morpork.engine.data import (
    ALL_AREAS,
    BIT_COUNT,
    DEMON,
    MAX_DEMONS,
    MAX_TROLLS,
    NEIGHBOURS,
    NUM_AREAS,
    NUM_OWNERS,
    RIVER,
    SMALL_GODS,
    Ending,
    Event,
)
from morpork.envs._ankh_morpork.engine.effects.buildings import own_buildings
from morpork.envs._ankh_morpork.engine.effects.cards import top_cards
from morpork.envs._ankh_morpork.engine.effects.moves import choose_destination
from morpork.envs._ankh_morpork.engine.goals import end_if_deck_is_empty, end_on_points
from morpork.envs._ankh_morpork.engine.hands import discard
from morpork.envs._ankh_morpork.engine.kinds import Kind
from morpork.envs._ankh_morpork.engine.offers import (
    ROLL_AREA,
    die_faces,
    just_yes,
    offer,
    offer_each,
    offer_pieces,
)
from morpork.envs._ankh_morpork.engine.replies import arriving, push_shield, remove_marked
from morpork.envs._ankh_morpork.engine.state import (
    NONE,
    Step,
    count_down,
    has,
    pay_bank,
    push,
    push_again,
    seat_after,
)
from morpork.envs._ankh_morpork.engine.steps import Stream, defines
from morpork.envs._core.contract import Setup, State
from morpork.envs._core.jit import rule

TROUBLE_FOR_RIOTS = 8
FOG_CARDS = 5
SUBSIDENCE_PRICE = 2


@defines(Kind.EVENT, just_yes, "draw a random event")
def event(state: State, step: Step, action: int) -> None:
    push(state, Kind.DRAW_EVENT, step.seat)


@rule
def _remaining_events(state: State, setup: Setup, step: Step) -> None:
    offer_each(state, 0, setup.events & ~state.past_events)


@rule
def _push_rolls(state: State, kind: int, rolls: int) -> None:
    push(state, kind, state.turn).number = rolls


@rule
def _push_for_each_player(state: State, kind: int) -> None:
    for places in range(state.num_players - 1, -1, -1):
        push(state, kind, seat_after(state, state.turn, places))


@defines(Kind.DRAW_EVENT, _remaining_events, "event: {}", Stream.EVENTS)
def draw_event(state: State, setup: Setup, step: Step, drawn: int) -> None:
    state.event = drawn
    state.past_events |= 1 << drawn
    holder = state.building[SMALL_GODS]
    state.shield = holder if holder != NONE and has(working_powers(state, holder), SMALL_GODS) else NONE
    if drawn == Event.DRAGON:
        _push_rolls(state, Kind.ROLL_DRAGON, 1)
    elif drawn == Event.FLOOD:
        _push_for_each_player(state, Kind.FLEE_FLOOD)
        push_shield(state)
        _push_rolls(state, Kind.ROLL_FLOOD, 2)
    elif drawn == Event.FIRE:
        push(state, Kind.ROLL_FIRE, state.turn).areas = ALL_AREAS
    elif drawn == Event.FOG:
        _push_rolls(state, Kind.FOG, FOG_CARDS)
    elif drawn == Event.RIOTS:
        if BIT_COUNT[state.trouble] >= TROUBLE_FOR_RIOTS:
            end_on_points(state, setup, Ending.RIOTS)
    elif drawn == Event.EXPLOSION or drawn == Event.EARTHQUAKE:
        push(state, Kind.DEMOLISH, state.turn)
        push_shield(state)
        _push_rolls(state, Kind.ROLL_BUILDING, 1 if drawn == Event.EXPLOSION else 2)
    elif drawn == Event.MURDERS:
        _push_for_each_player(state, Kind.ROLL_VICTIM)
    elif drawn == Event.DEMONS or drawn == Event.TROLLS:
        push(state, Kind.ARRIVE, state.turn)
        push_shield(state)
        _push_rolls(state, Kind.ROLL_ARRIVAL, MAX_DEMONS if drawn == Event.DEMONS else MAX_TROLLS)
    elif drawn == Event.SUBSIDENCE:
        _collect_for_subsidence(state)
    else:
        _push_rolls(state, Kind.ROLL_JOHNSON, 1)


@rule
def _mark_building(state: State, area: int) -> None:
    state.marked_buildings |= built_up(state) & (1 << area)


@defines(Kind.ROLL_DRAGON, die_faces, ROLL_AREA, Stream.DICE)
def roll_dragon(state: State, step: Step, area: int) -> None:
    state.trouble &= ~(1 << area)
    _mark_building(state, area)
    for owner in range(NUM_OWNERS):
        state.marked[area, owner] = state.minions[area, owner]
    remove_marked(state, area)
    push(state, Kind.DEMOLISH, step.seat)
    push_shield(state)


@defines(Kind.ROLL_BUILDING, die_faces, ROLL_AREA, Stream.DICE)
def roll_building(state: State, step: Step, area: int) -> None:
    _mark_building(state, area)
    count_down(state, step)


@defines(Kind.DEMOLISH, just_yes)
def demolish(state: State, step: Step, action: int) -> None:
    for area in range(NUM_AREAS):
        if has(state.marked_buildings, area):
            take_building(state, area)
    state.marked_buildings = 0


@defines(Kind.ROLL_FIRE, die_faces, ROLL_AREA, Stream.DICE)
def roll_fire(state: State, step: Step, area: int) -> None:
    if has(step.areas & built_up(state), area):
        _mark_building(state, area)
        push(state, Kind.FIRE_SPREADS, step.seat).area = area
        push(state, Kind.DEMOLISH, step.seat)
        push_shield(state)


@defines(Kind.FIRE_SPREADS, just_yes)
def fire_spreads(state: State, step: Step, action: int) -> None:
    if state.building[step.area] == NONE:  # else it was shielded
        push(state, Kind.ROLL_FIRE, step.seat).areas = NEIGHBOURS[step.area]


@defines(Kind.ROLL_FLOOD, die_faces, ROLL_AREA, Stream.DICE)
def roll_flood(state: State, step: Step, area: int) -> None:
    if has(RIVER, area):
        state.flooded |= 1 << area
        for seat in range(state.num_players):
            state.marked[area, seat] = state.minions[area, seat]
    count_down(state, step)


@rule
def _flooded_minions(state: State, step: Step) -> None:
    for area in range(NUM_AREAS):
        if state.marked[area, step.seat]:
            offer_pieces(state, step.seat, state.flooded & (1 << area), 1 << step.seat)


@defines(Kind.FLEE_FLOOD, _flooded_minions, "move {} out of the flood")
def flee_flood(state: State, step: Step, action: int) -> None:
    area = piece_area(action)
    state.marked[area, step.seat] -= 1
    push_again(state, step)
    choose_destination(state, step.seat, action, NEIGHBOURS[area] & ~state.flooded)


@defines(Kind.FOG, top_cards, "the fog discards {}", Stream.DECK)
def fog(state: State, setup: Setup, step: Step, card: int) -> None:
    discard(state, card)
    count_down(state, step)
    end_if_deck_is_empty(state, setup)


@defines(Kind.ROLL_ARRIVAL, die_faces, ROLL_AREA, Stream.DICE)
def roll_arrival(state: State, step: Step, area: int) -> None:
    state.marked[area, arriving(state)] += 1
    count_down(state, step)


@rule
def _if_anyone_arrives(state: State, step: Step) -> None:
    if arriving(state) != NONE:
        offer(state, YES)


@defines(Kind.ARRIVE, _if_anyone_arrives)
def arrive(state: State, step: Step, action: int) -> None:
    owner = arriving(state)
    supply = MAX_DEMONS if owner == DEMON else MAX_TROLLS
    for area in range(NUM_AREAS):
        for _ in range(min(state.marked[area, owner], supply - state.on_board[owner])):
            add_minion(state, area, owner)
            if owner == DEMON:
                state.trouble |= 1 << area
    clear_marks(state)


@rule
def _collect_for_subsidence(state: State) -> None:
    for places in range(state.num_players - 1, -1, -1):
        seat = seat_after(state, state.turn, places)
        buildings = BIT_COUNT[state.estates[seat]]
        kept = min(buildings, state.money[seat] // SUBSIDENCE_PRICE)
        pay_bank(state, seat, kept * SUBSIDENCE_PRICE)
        if kept < buildings:
            push(state, Kind.SUBSIDE, seat).number = buildings - kept


@defines(Kind.SUBSIDE, own_buildings, "lose the building in {}")
def subside(state: State, step: Step, action: int) -> None:
    take_building(state, action - AREA)
    count_down(state, step)


@defines(Kind.ROLL_JOHNSON, die_faces, ROLL_AREA, Stream.DICE)
def roll_johnson(state: State, step: Step, area: int) -> None:
    holder = state.building[area]
    if holder != NONE:
        _mark_building(state, area)  # here the mark stands for the City Area card
        state.marked[area, holder] = min(1, state.minions[area, holder])
        remove_marked(state, area)
        push(state, Kind.RETIRE, step.seat)
        push_shield(state)


@defines(Kind.RETIRE, just_yes)
def retire(state: State, step: Step, action: int) -> None:
    state.retired |= state.marked_buildings
    state.marked_buildings = 0
