"""Cards that pass between players."""

from morpork.envs._ankh_morpork.engine.actions import CARD, PAY, chosen_player
from morpork.envs._ankh_morpork.engine.data import NUM_CARDS
from morpork.envs._ankh_morpork.engine.effects.cards import discard_one
from morpork.envs._ankh_morpork.engine.hands import hand_over, holds, move_card
from morpork.envs._ankh_morpork.engine.kinds import Kind
from morpork.envs._ankh_morpork.engine.offers import (
    just_yes,
    offer,
    offer_hand,
    other_players,
    own_cards,
)
from morpork.envs._ankh_morpork.engine.replies import aim
from morpork.envs._ankh_morpork.engine.state import (
    HAND,
    Step,
    count_down,
    pay_player,
    push,
    push_again,
    seat_after,
)
from morpork.envs._ankh_morpork.engine.steps import Stream, defines
from morpork.envs._core.contract import State
from morpork.envs._core.jit import rule


@defines(Kind.COLLECT_ALMS, just_yes, "collect $1 or a card from each other player")
def collect_alms(state: State, step: Step, action: int) -> None:
    for places in range(state.num_players - 1, 0, -1):
        aim(state, Kind.GIVE_ALMS, seat_after(state, step.seat, places), step.seat, 1)


@rule
def _money_or_card(state: State, step: Step) -> None:
    own_cards(state, step)
    if state.money[step.seat] >= step.number:
        offer(state, PAY)


@defines(Kind.GIVE_ALMS, _money_or_card, "give {} to {target}")
def give_alms(state: State, step: Step, action: int) -> None:
    if action == PAY:
        pay_player(state, step.seat, step.target, step.number)
    else:
        hand_over(state, action - CARD, step.seat, step.target)


@defines(Kind.DEMAND_CARDS, other_players, "demand {number} cards from {}")
def demand_cards(state: State, step: Step, action: int) -> None:
    aim(state, Kind.GIVE_CARDS, chosen_player(state, step.seat, action), step.seat, step.number)


@defines(Kind.GIVE_CARDS, own_cards, "give {} to {target}")
def give_cards(state: State, step: Step, action: int) -> None:
    hand_over(state, action - CARD, step.seat, step.target)
    count_down(state, step)


@rule
def _buyers(state: State, step: Step) -> None:
    if state.hand_size[step.seat]:
        other_players(state, step)


@defines(Kind.SELL_CARD, _buyers, "sell a card to {} for ${number}")
def sell_card(state: State, step: Step, action: int) -> None:
    aim(state, Kind.GIVE_SOLD_CARD, step.seat, chosen_player(state, step.seat, action), step.number)


@defines(Kind.GIVE_SOLD_CARD, own_cards, "give {} to {target}")
def give_sold_card(state: State, step: Step, action: int) -> None:
    hand_over(state, action - CARD, step.seat, step.target)
    pay_player(state, step.target, step.seat, step.number)


@defines(Kind.STEAL_CARD, other_players, "steal a card from {}")
def steal_card(state: State, step: Step, action: int) -> None:
    aim(state, Kind.SHOW_CARD, step.seat, chosen_player(state, step.seat, action), 0)


@rule
def _unshown_cards(state: State, step: Step) -> None:
    for card in range(NUM_CARDS):
        if holds(state, step.target, card) and (step.kind == Kind.SHOW_CARD or card != step.card):
            offer(state, card)


@defines(Kind.SHOW_CARD, _unshown_cards, "{target} shows {}", Stream.PICKS)
@defines(Kind.SHOW_SECOND_CARD, _unshown_cards, "{target} shows {}", Stream.PICKS)
def show_card(state: State, step: Step, card: int) -> None:
    state.known_to[card] |= 1 << step.seat
    is_first = step.kind == Kind.SHOW_CARD
    following = push_again(state, step)
    following.kind = (
        Kind.SHOW_SECOND_CARD if is_first and state.hand_size[step.target] > 1 else Kind.KEEP_CARD
    )
    following.other_card = card
    if is_first:
        following.card = card


@rule
def _shown_cards(state: State, step: Step) -> None:
    for card in range(NUM_CARDS):
        if (card == step.card or card == step.other_card) and holds(state, step.target, card):
            offer(state, CARD + card)


@defines(Kind.KEEP_CARD, _shown_cards, "keep {}")
def keep_card(state: State, step: Step, action: int) -> None:
    hand_over(state, action - CARD, step.target, step.seat)


@defines(Kind.RAID_HAND, other_players, "see the hand of {}")
def raid_hand(state: State, step: Step, action: int) -> None:
    aim(state, Kind.SHOW_HAND, step.seat, chosen_player(state, step.seat, action), 0)


@defines(Kind.SHOW_HAND, just_yes)
def show_hand(state: State, step: Step, action: int) -> None:
    for card in range(NUM_CARDS):
        if holds(state, step.target, card):
            state.known_to[card] |= 1 << step.seat
    push(state, Kind.DISCARD_THEIRS, step.seat).target = step.target


@rule
def _their_cards(state: State, step: Step) -> None:
    offer_hand(state, step.target)


defines(Kind.DISCARD_THEIRS, _their_cards, "make {target} discard {}")(discard_one)


@defines(Kind.SWAP_HANDS, other_players, "exchange hands with {}")
def swap_hands(state: State, step: Step, action: int) -> None:
    aim(state, Kind.EXCHANGE_HANDS, step.seat, chosen_player(state, step.seat, action), 0)


@defines(Kind.EXCHANGE_HANDS, just_yes)
def exchange_hands(state: State, step: Step, action: int) -> None:
    for card in range(NUM_CARDS):
        holder = state.where[card] - HAND
        if holder == step.seat or holder == step.target:
            known_to = state.known_to[card]  # all see the hands go, so what they knew still holds
            move_card(state, card, HAND + step.seat + step.target - holder)
            state.known_to[card] = known_to | 1 << holder
