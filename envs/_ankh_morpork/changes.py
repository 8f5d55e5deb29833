"""What each line of the log did to the table, so that a front end needs no rules of its own."""

from typing import Any

import numpy as np

from morpork.envs._ankh_morpork.engine.data import NUM_AREAS, NUM_OWNERS
from morpork.envs._ankh_morpork.engine.state import NONE
from morpork.envs._ankh_morpork.vocabulary import AREAS, piece
from morpork.envs._core.contract import MAX_SEATS, State
from morpork.envs._core.viewing import members


class Ledger:
    """The table as far as the log has told it. It starts empty, so the first changes are the set-up."""

    def __init__(self) -> None:
        self._minions = np.zeros((NUM_AREAS, NUM_OWNERS), np.int16)
        self._building = [NONE] * NUM_AREAS
        self._marks = {"trouble": 0, "retired": 0}
        self._holdings = {"money": [0] * MAX_SEATS, "hand": [0] * MAX_SEATS}

    def catch_up(self, state: State) -> list[dict[str, Any]]:
        changes: list[dict[str, Any]] = []
        if (minions := state.minions).tobytes() != self._minions.tobytes():
            changes += [
                {"kind": "piece", **piece(*divmod(place, NUM_OWNERS)), "amount": amount}
                for place, amount in enumerate((minions - self._minions).ravel().tolist())
                if amount
            ]
            self._minions = minions.copy()
        if (building := state.building.tolist()) != self._building:
            changes += [
                {"kind": "building", **piece(area, owner), "amount": amount}
                for area, (old, new) in enumerate(zip(self._building, building, strict=True))
                for owner, amount in ((old, -1), (new, 1))
                if old != new and owner != NONE
            ]
            self._building = building
        for kind, areas in (("trouble", state.trouble), ("retired", state.retired)):
            if (old := self._marks[kind]) != areas:
                changes += [
                    {"kind": kind, "area": name, "amount": -1} for name in members(old & ~areas, AREAS)
                ]
                changes += [
                    {"kind": kind, "area": name, "amount": 1} for name in members(areas & ~old, AREAS)
                ]
                self._marks[kind] = areas
        for kind, held in (("money", state.money.tolist()), ("hand", state.hand_size.tolist())):
            if (before := self._holdings[kind]) != held:
                changes += [
                    {"kind": kind, "player": seat, "amount": new - old}
                    for seat, (old, new) in enumerate(zip(before, held, strict=True))
                    if new != old
                ]
                self._holdings[kind] = held
        return changes
