"""A game's history, worked out from an onlooker's log and the printed rules, with none of the engine."""

from itertools import groupby

import numpy as np

from morpork.envs import Record, layout
from morpork.envs.internal import play_deal, rules_class

BLOCKS = layout("ankh_morpork", "history")
WIDTH = max(block.stop for block in BLOCKS.values())
NAMES = rules_class("ankh_morpork").layout()["names"]
TROLL, DEMON = 4, 5
INTERRUPTS = {"stop_scroll", "stop_removal", "stop_move", "revive"}


class Table:
    """By absolute seat."""

    def __init__(self):
        self.minions, self.buildings, self.trouble = np.zeros((6, 12)), np.zeros((4, 12)), np.zeros(12)
        self.money, self.hand_size = np.zeros(4), np.zeros(4)

    def change(self, kind, amount, area=None, owner=None, player=None):
        place = area and NAMES["areas"].index(area)
        owner = {"troll": TROLL, "demon": DEMON}.get(owner, owner)
        if kind in ("piece", "building"):
            (self.minions if kind == "piece" else self.buildings)[owner, place] += amount
        elif kind == "trouble":
            self.trouble[place] += amount
        elif kind != "retired":
            (self.money if kind == "money" else self.hand_size)[player] += amount

    def counts(self):
        pieces, is_free = (
            np.vstack([self.minions[:4] + self.buildings, self.minions[TROLL]]),
            self.minions[DEMON] == 0,
        )
        controlled = [
            ((pieces[seat] > np.delete(pieces, seat, 0).max(0)) & is_free).sum() for seat in range(4)
        ]
        derived = {"occupied": ((self.minions[:4] > 0) & is_free).sum(1), "controlled": np.array(controlled)}
        return {name: each.copy() for name, each in (vars(self) | derived).items()}


def _doings(entries):
    done = {"cards": np.zeros(101), "powers": np.zeros(12), "events": np.zeros(12), "interrupts": np.zeros(4)}
    new_personality = deck = 0
    for entry in entries:
        kind, step = entry["kind"], entry.get("step")
        if step == "play" or step in INTERRUPTS:
            done["cards"][NAMES["cards"].index(entry["cards"][-1])] += 1
            done["interrupts"][entry["seat"]] += step in INTERRUPTS
        elif kind in ("power", "event"):
            name = {"power": "area", "event": "event"}[kind]
            done[f"{kind}s"][NAMES[f"{name}s"].index(entry[name])] += 1
        new_personality += kind == "personality"
        deck -= entry["amount"] if kind == "draw" and step != "draw_discard" else step == "fog"
    return done | {"new_personality": np.array([new_personality]), "deck": np.array([deck])}


def turns_in(record):
    """Each turn's seat, and its row but for `player`."""
    table, players, turns = Table(), record.game.num_players, []
    for number, group in groupby(record.log(), lambda entry: entry["turn"]):
        entries, before = list(group), table.counts()
        for change in (change for entry in entries for change in entry.get("changes", ())):
            table.change(**change)
        seat, row = (number - 1) % players, np.zeros(WIDTH, np.float32)
        counts = _doings(entries) | {name: each - before[name] for name, each in table.counts().items()}
        for name, each in counts.items():
            if len(each) in (4, 6):
                each[:players] = np.roll(each[:players], -seat, 0)
            row[BLOCKS[name]] = each.ravel() / {"money": 8, "hand_size": 4, "deck": 4}.get(name, 1)
        turns += [(seat, row.clip(-8, 8))] * (number > 0)
    return turns


class Onlooker:
    """Of a finished record. Decisions are numbered from 0, and the one after the last is the game's end."""

    def __init__(self, record):
        self.record, self._turns = record, turns_in(record)
        games = [*(game for game, _ in record.positions() if game.to_move >= 0), record.game]
        self.seats = [game.to_move for game in games[:-1]]
        self._finished = [game._states["turns_begun"].item() - 1 for game in games]

    @classmethod
    def of_deal(cls, seed, deal, actions, **options):
        record = Record(**options)
        play_deal(record, seed, deal, actions)
        return cls(record)

    def history(self, decision, seat, turns):
        rows = np.zeros((turns, WIDTH), np.float32)
        for row, (whose, counts) in zip(
            rows[::-1], self._turns[: self._finished[decision]][::-1], strict=False
        ):
            row[:] = counts
            row[BLOCKS["player"]][(whose - seat) % self.record.game.num_players] = 1
        return rows
