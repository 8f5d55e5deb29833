"""The board game's cards and personalities that a seat cannot place, and where they may be."""

from collections.abc import Iterator
from itertools import permutations

from morpork.envs.internal import MAX_SEATS, Setup, State, members
from morpork.envs.internal.board_engine import DECK, DISCARDS, HAND, IN_PLAY, LEFT_OUT, LOAN, has, move_card
from morpork.envs.internal.board_game import NUM_GREEN, NUM_PERSONALITIES, player_name


def _is_green(card: int) -> bool:
    return card < NUM_GREEN


class Unseen:
    """Of these cards, the seat knows only how many each place has, and how many of each colour are held."""

    def __init__(self, state: State, setup: Setup, seat: int) -> None:
        self._state = state
        self._setup = setup
        self._seat = seat
        self._rivals = [other for other in range(state.num_players) if other != seat]

    def held_by(self, holder: int) -> list[int]:
        if holder == self._seat:
            return []
        state = self._state
        is_unseen = (state.where == HAND + holder) & (state.known_to >> self._seat & 1 == 0)
        return is_unseen.nonzero()[0].tolist()

    def _held(self) -> list[int]:
        return [card for rival in self._rivals for card in self.held_by(rival)]

    def _in_deck(self) -> list[int]:
        return (self._state.where == DECK).nonzero()[0].tolist()

    def of_the_colours_of(self, cards: list[int]) -> list[int]:
        colours = set(map(_is_green, cards))
        return sorted(card for card in self._held() + self._in_deck() if _is_green(card) in colours)

    def may_be_held_by(self, holder: int) -> list[int]:
        return self.of_the_colours_of(self._held()) if self.held_by(holder) else []

    def put_in_deck(self, card: int) -> None:
        if self._state.where[card] != DECK:
            self._exchange(card, self._in_deck())

    def put_in_hand(self, card: int, holder: int) -> None:
        if self._state.where[card] == DECK:
            self._exchange(card, self._held())
        if self._state.where[card] != HAND + holder:
            self._swap(card, self.held_by(holder)[0])

    def _exchange(self, card: int, others: list[int]) -> None:
        """Keeps to one colour, since all know how many of each the deck holds."""
        self._swap(card, next(other for other in others if _is_green(other) == _is_green(card)))

    def _swap(self, card: int, other: int) -> None:
        place, other_place = self._state.where[[card, other]].tolist()
        move_card(self._state, card, other_place)
        move_card(self._state, other, place)

    def whereabouts(self, card: int) -> str:
        """As far as the seat knows."""
        place = int(self._state.where[card])
        if place == DECK or card in self._held():
            return f"a {'green' if _is_green(card) else 'brown'} card, and none of those can be there now"
        if place < HAND:
            return {DISCARDS: "in the discard pile", IN_PLAY: "in play", LEFT_OUT: "left out of this game"}[
                place
            ]
        holder = player_name((place - HAND) % MAX_SEATS)
        return f"in {holder}'s hand" if place < LOAN else f"lying in front of {holder}"

    def personalities(self) -> list[int]:
        """All that are in the game, but for the seat's own."""
        in_use = members(self._setup.personalities, range(NUM_PERSONALITIES))
        return [each for each in in_use if each != self._state.personality[self._seat]]

    def deals(self) -> Iterator[dict[int, int]]:
        """Each way to give the rivals personalities that fits what the seat knows."""
        if self._setup.open_personalities:
            yield {rival: int(self._state.personality[rival]) for rival in self._rivals}
            return
        excluded = (self._state.ruled_out | self._state.seen_unused[self._seat]).tolist()
        for personalities in permutations(self.personalities(), len(self._rivals)):
            deal = dict(zip(self._rivals, personalities, strict=True))
            if not any(has(excluded[rival], personality) for rival, personality in deal.items()):
                yield deal

    def may_be_unused(self, known_unused: list[int]) -> list[int]:
        """The personalities that could be unused as well as those."""
        deals = [deal.values() for deal in self.deals() if not set(deal.values()) & set(known_unused)]
        others = [each for each in self.personalities() if each not in known_unused]
        return [each for each in others if any(each not in deal for deal in deals)]
