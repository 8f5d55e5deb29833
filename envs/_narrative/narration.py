"""The log of an adventure: the story's sentences, the scores, and for each seat its own goal."""

from typing import Any

import numpy as np

from morpork.envs._core.narrator import Entry, Narrator, with_players
from morpork.envs._narrative import story
from morpork.envs._narrative.adventure import Adventure
from morpork.envs._narrative.engine import events, flow, layout
from morpork.envs._narrative.entries import event_data
from morpork.envs._narrative.view import ENDINGS, adventurer, fields, goal_of


class StoryNarrator(Narrator):
    def __init__(self, adventure: Adventure, states: np.ndarray) -> None:
        super().__init__(states)
        self._adventure = adventure
        self._state, self._setup = states[0], adventure.setup[0]
        self._seats = range(self._state.num_players)
        self._scene = 0  # counted from 1; 0 while the party is made
        self._introduced = self._events_told = 0
        self._goals: list[str | None] = [None for _ in self._seats]
        self._scores = [0.0 for _ in self._seats]
        self._tell_news()

    def follow(self, option: int) -> None:
        """The loop of `flow.apply`. Called from Python, the engine's rules run as Python."""
        while True:
            flow.step(self._state, self._setup, option)
            self._tell_news()
            if not flow.is_forced(self._state, self._setup):
                return
            option = self._state.options[0]

    def _say(self, seat: int | None, text: str, **data: Any) -> None:
        begins_turn = data["kind"] == "scene"
        self.entries.append(Entry(self._scene, seat, story.on_one_line(text), {}, begins_turn, data))

    def _tell_event(self, event: int, seat: int, first: int, second: int) -> None:
        text = story.sentence(self._adventure, event, seat, first, second)
        data = event_data(self._adventure, event, first, second)
        self._say(None if event == events.SCENE else seat, text, **data)

    def _tell_news(self) -> None:
        state, plot = self._state, self._state.plot
        made = plot.actor if plot.phase <= layout.CHOOSE_VICES else state.num_players
        for seat in range(self._introduced, made):
            (hero,) = fields(self.states["party"][0, seat : seat + 1])
            self._say(
                seat, story.sheet(self._adventure, seat, adventurer(self._adventure, hero)), kind="sheet"
            )
        self._introduced = made
        if state.num_events < self._events_told:  # the list was full, and has dropped its first half
            self._events_told -= layout.MAX_EVENTS // 2
        happened = state.events[self._events_told : state.num_events].tolist()
        self._events_told = int(state.num_events)
        for event in happened:
            if event[0] != events.SCENE:
                self._tell_event(*event)
        self._tell_scores()
        self._tell_goals()
        for event in happened:
            if event[0] == events.SCENE:  # the last thing that a step can lead to
                self.turn_ends[self._scene] = self._snapshot()
                self._scene = event[3] + 1
                self._tell_event(*event)
        if plot.phase == layout.THE_END:
            self._say(None, story.LAST_WORDS[ENDINGS[state.ending]], kind="ending")

    def _tell_scores(self) -> None:
        scores = self._state.returns[: len(self._seats)].tolist()
        if scores != self._scores:
            self._scores = scores
            self._say(None, story.scoreboard(scores), kind="scores", scores=scores)

    def _tell_goals(self) -> None:
        for seat in self._seats:
            goal = goal_of(self._adventure, self.states, seat)
            if goal and goal != self._goals[seat]:
                secret = with_players(f"In private, {self._adventure.who(seat)} is after {goal}.")
                data = {"kind": "secret_goal", "choice": goal}
                self.entries.append(Entry(self._scene, seat, None, {seat: secret}, False, data))
            self._goals[seat] = goal
