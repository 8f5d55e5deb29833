"""Playing chance and the bots in hosted games."""

import asyncio
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from typing import Any

import numpy as np
from fastapi import HTTPException

from morpork._server.advice import advice_of, blaming, thoughts_in
from morpork._server.models.replies import Thoughts
from morpork._server.positions import turn_of
from morpork._server.roster import Bot
from morpork._server.session import Session
from morpork._server.store import Notes
from morpork._server.workers import Limit, Workers
from morpork.agents import Agent
from morpork.envs import Game, GameBatch
from morpork.envs.internal import ask_in_record, ask_many, follows_games, resampled

Moves = list[int]  # a bot's next action, and any that it has planned to follow
NewGenerator = Callable[[], np.random.Generator]
_Request = tuple[Game, asyncio.Future[Moves]]
_Queue = tuple[Bot, str]  # with the rules of its games

_BOT_GAMES_AT_ONCE = 4
MAX_WAITING_BOT_GAMES = 100
# Reading a request, storing it and answering each take a round of the event loop. A batch that waited for
# none would be run between any two of them, and stay small.
_ROUNDS_TO_GATHER = 3
_MAX_BATCH = 16  # a larger one saves little, and would leave the other cores idle
_FOR_CHANCE, _FOR_BOTS = range(2)


def _seeded(session: Session, purpose: int) -> np.random.Generator | None:
    """It follows from the seed and the number of decisions, so a restart changes nothing."""
    seed = session.terms.seed
    return None if seed is None else np.random.default_rng([purpose, session.decisions.total(), seed])


class BotPlayer:
    """A quick bot decides for many games at once. Any other, or one in a seeded game, decides for one."""

    def __init__(self, workers: Workers, new_generator: NewGenerator) -> None:
        self._workers = workers
        self._new_generator = new_generator
        self._bot_games = Limit(_BOT_GAMES_AT_ONCE, MAX_WAITING_BOT_GAMES, "games of bots alone")
        self._shared: dict[Bot, Agent] = {}
        self._asked: dict[_Queue, list[_Request]] = {}
        self._answerers: Counter[_Queue] = Counter()
        self._tasks: set[asyncio.Task[None]] = set()

    async def play_on(self, session: Session, bots: Mapping[int, Bot]) -> Notes:
        """Until a person must decide or the game ends."""
        await self._workers.wait_for(*bots.values())
        notes: dict[tuple[int, int], Any] = {}
        record, rng, has_people = session.record, None, bool(session.seating.people)
        async with nullcontext() if has_people else self._bot_games.place():
            while True:
                if record.game.is_chance:
                    # Fresh for each request, so that no run of rolls can be studied to foresee the next.
                    rng = _seeded(session, _FOR_CHANCE) or rng or self._new_generator()
                    record.resolve_chance(rng)
                seat = record.game.to_move
                if seat not in bots:
                    session.note_news()
                    if session.is_over:
                        session.seat_ids.end_games()
                        session.agents.clear()
                    return notes
                bot, (turn, active) = bots[seat], turn_of(record.game)
                opens_turn = seat == active and (turn, seat) not in notes
                thoughts: Thoughts | str
                if bot.may_be_slow or session.terms.seed is not None:
                    lane = self._workers.slow_bots if bot.may_be_slow else self._workers.hosted
                    lane = lane if has_people else self._workers.background
                    action, thoughts = await lane.run(self._think, bot, session, opens_turn)
                else:
                    if not session.plans.get(seat):
                        session.plans[seat] = await self._ask_in_batch(bot, session)
                    action, thoughts = session.plans[seat][0], bot.source
                if opens_turn:
                    notes[turn, seat] = thoughts
                with blaming(bot):
                    session.apply(action)

    def _load(self, bot: Bot, rng: np.random.Generator | None = None) -> Agent:
        return bot.load(int((rng or self._new_generator()).integers(2**63)))

    def _think(self, bot: Bot, session: Session, wants_thoughts: bool) -> tuple[int, Thoughts]:
        game, seat = session.record.game, session.record.game.to_move
        rng = _seeded(session, _FOR_BOTS)
        with blaming(bot):
            if seat not in session.agents:
                session.agents[seat] = self._load(bot, _seeded(session, _FOR_BOTS))
            agent = session.agents[seat]
            if rng and hasattr(agent, "reseed"):
                agent.reseed(int(rng.integers(2**63)))
            if follows_games(agent) or not wants_thoughts:
                action = ask_in_record(agent, session.record, session.seat_ids)
                return action, Thoughts(beliefs=None, win_estimate=None)
            advice = advice_of(agent, game)
            return advice["action"]["id"], thoughts_in(advice)

    def _ask_in_batch(self, bot: Bot, session: Session) -> asyncio.Future[Moves]:
        answer: asyncio.Future[Moves] = asyncio.get_running_loop().create_future()
        queue = bot, session.rules_key
        self._asked.setdefault(queue, []).append((session.record.game, answer))
        if self._answerers[queue] < (self._workers.planning.threads if bot.plans else 1):
            self._answerers[queue] += 1
            task = asyncio.create_task(self._answer_batches(queue))
            self._tasks.add(task)
            task.add_done_callback(self._tasks.remove)
        return answer

    async def _answer_batches(self, queue: _Queue) -> None:
        while queue in self._asked:
            for _ in range(_ROUNDS_TO_GATHER):
                await asyncio.sleep(0)
            asked = [request for request in self._asked.pop(queue, []) if not request[1].cancelled()]
            if later := asked[_MAX_BATCH:]:
                self._asked[queue] = later
            if asked:
                await self._answer(queue[0], asked[:_MAX_BATCH])
        self._answerers -= Counter([queue])

    async def _answer(self, bot: Bot, requests: list[_Request]) -> None:
        games = [game for game, _ in requests]
        try:
            # The others stay on the event loop: in a thread, each small operation would wait for the GIL.
            plans = (
                await self._workers.planning.run(self._ask, bot, games)
                if bot.plans
                else self._ask(bot, games)
            )
        except HTTPException as failure:
            if len(requests) > 1:  # one game's scenario may be to blame
                for request in requests:
                    await self._answer(bot, [request])
            elif not requests[0][1].cancelled():
                requests[0][1].set_exception(failure)
        else:
            for (_, answer), moves in zip(requests, plans, strict=True):
                if not answer.cancelled():
                    answer.set_result(moves)

    def _ask(self, bot: Bot, games: list[Game]) -> list[Moves]:
        with blaming(bot):
            if bot not in self._shared:
                self._shared[bot] = self._load(bot)
            agent: Any = self._shared[bot]
            if bot.plans:
                return agent.plan_games(resampled(GameBatch.from_games(games)))
            return ask_many(agent, games)[:, None].tolist()
