"""Real games of the board game with the deal and the moves written out, for a server to go on with.

    script = Script([["Groat"], ["Hex"]], starting_money=20).do("play Groat", "place a minion in Longwall")

Hands are filled with cards that need no reply. Other keywords are house rules.
"""

import numpy as np

from morpork.envs import Record
from morpork.envs._ankh_morpork.vocabulary import CARDS
from support.ankh_morpork_position import PRINTED, Table

# None of them can win by accident in a few quiet turns.
PERSONALITIES = ["Lord Vetinari", "Lord Rust", "Lord Selachii", "Lord de Worde"]


class Script(Table):
    def __init__(self, hands, dealt=PERSONALITIES, **rules):
        players = len(hands)
        self.record = Record(num_players=players, personalities=dealt[:players], rules=rules or None)
        self.seats = range(players)
        self._views = {}
        self._wanted = [list(hand) for hand in hands]
        self.draw()

    @property
    def game(self):
        return self.record.game

    def apply(self, option):
        self.record.apply(option)

    def do(self, *names):
        return super().do(*names).draw()

    def draw(self):
        """Each seat draws what is left of its written hand, and then cards that nobody is waiting for."""
        while self.game.is_chance:
            options = self._named_options()
            if not all(" draws " in name for name in options):
                return self
            dealt = (f"player_{seat} draws {hand[0]}" for seat, hand in enumerate(self._wanted) if hand)
            option = next((options[name] for name in dealt if name in options), None)
            option = min(options.values(), key=self._unwelcome) if option is None else option
            self._wanted = [[card for card in hand if card != CARDS[option]] for hand in self._wanted]
            self.apply(option)
        return self

    def _unwelcome(self, card):
        return any(CARDS[card] in hand for hand in self._wanted), PRINTED[CARDS[card]][
            "symbols"
        ] == "interrupt"

    def idle(self):
        """The active seat plays a card and does nothing with it."""
        turn, rng = self.view()["this_turn"]["number"], np.random.default_rng(0)
        while not self.game.is_terminal and self.view()["this_turn"]["number"] == turn:
            self.apply(self.game.legal_actions()[0])
            self.draw().record.resolve_chance(rng)
        return self
