"""One hosted game in memory. It is for one thread at a time."""

from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from fastapi import HTTPException

from morpork._server.advice import advice_of, blaming
from morpork._server.models import Seat, SeatState, Submission, Thoughts
from morpork._server.review import turn_of
from morpork._server.roster import Bot
from morpork._server.store import Notes
from morpork.agents import Agent
from morpork.envs import Record
from morpork.envs._core.asking import ask_one
from morpork.envs._core.rules import View

NewGenerator = Callable[[], np.random.Generator]


class Table:
    def __init__(self, game_id: str, seats: list[Seat], record: Record, revision: int) -> None:
        self.id = game_id
        self.seats = seats
        self.record = record
        self.revision = revision
        # Each seat is told only its own count. A total would rise when a rival declined an interrupt.
        self._decisions = Counter(game.to_move for game, _ in record.positions())
        self._agents: dict[int, Agent] = {}  # one a seat, since an agent may remember what it has seen

    def state(self, seat: int) -> SeatState:
        return SeatState.model_validate(
            {
                "id": self.id,
                "seat": seat,
                "seats": self.seats,
                "view": self.record.game.view(seat),
                "log": self.record.log(seat),
                "decision": self._decisions[seat],
            }
        )

    def deciding_view(self, seat: int) -> View:
        self._require_turn(seat)
        return self.record.game.view(seat)

    def finished_record(self) -> Record:
        if not self.record.game.is_terminal:
            raise HTTPException(409, "this shows every seat's secrets, so it waits until the game is over")
        return self.record

    def check(self, seat: int, submission: Submission) -> None:
        """Refuses a submission that cannot be applied."""
        due = self._decisions[seat]
        if submission.decision != due:
            raise HTTPException(409, f"stale or repeated: this seat's next decision is number {due}")
        self._require_turn(seat)
        self.record.game.clone().apply(submission.action)

    def _require_turn(self, seat: int) -> None:
        if self.record.game.is_terminal:
            raise HTTPException(409, "the game is over")
        if self.record.game.to_move != seat:  # whom it waits for could tell who holds an interrupt
            raise HTTPException(409, "this seat has nothing to decide now")

    def apply(self, action: int) -> None:
        self._decisions[self.record.game.to_move] += 1
        self.record.apply(action)

    def play_on(self, bots: Mapping[int, Bot], new_generator: NewGenerator) -> Notes:
        """Plays chance and the bots until a person must decide or the game ends."""
        notes: dict[tuple[int, int], Any] = {}
        while True:
            if self.record.game.is_chance:
                # A fresh generator each time, so that no run of rolls can be studied to foresee the next.
                self.record.resolve_chance(new_generator())
            game = self.record.game
            seat = game.to_move
            if seat not in bots:
                return notes
            turn, active = turn_of(game)
            with blaming(bots[seat]):
                if seat not in self._agents:
                    self._agents[seat] = bots[seat].load(int(new_generator().integers(2**63)))
                if seat == active and (turn, seat) not in notes:
                    advice = advice_of(self._agents[seat], game.view(seat))
                    thoughts = Thoughts(beliefs=advice.beliefs, win_estimate=advice.win_estimate)
                    notes[turn, seat] = thoughts.model_dump()
                    self.apply(advice.action.id)
                else:
                    self.apply(ask_one(self._agents[seat], game))
