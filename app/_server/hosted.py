"""The routes for games that the server keeps."""

import asyncio
from collections.abc import Callable, Coroutine
from functools import partial
from typing import Annotated, Any
from weakref import WeakValueDictionary

from fastapi import APIRouter, Depends, HTTPException, Query, Request, Response
from fastapi.routing import APIRoute
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from pydantic import TypeAdapter, ValidationError

from morpork import agents
from morpork._server.advice import hint
from morpork._server.encoding import encoded
from morpork._server.keys import RequestKey
from morpork._server.models import replies, requests
from morpork._server.reviewing import Reviewer
from morpork._server.roster import adviser
from morpork._server.sessions import Sessions
from morpork._server.store import Access, Store, no_access
from morpork._server.waiting import MAX_WAIT_SECONDS, unless_gone
from morpork._server.workers import Workers

_bearer_of = HTTPBearer(auto_error=False)
_Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer_of)]
_LogFrom = Annotated[int, Query(ge=0, description="Leave out so many of the log's first entries.")]
_After = Annotated[str | None, Query(description="A state's `tag`: wait until it has changed.")]
_Wait = Annotated[float, Query(ge=0, le=MAX_WAIT_SECONDS, description="For at most so many seconds.")]
_LOG_FROM = TypeAdapter(_LogFrom)


def hosted_routes(sessions: Sessions, store: Store, workers: Workers, reviewer: Reviewer) -> APIRouter:
    router = APIRouter(prefix="/games", tags=["hosted"])
    hinting: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def access_of_token(id: str, bearer: _Bearer) -> Access:
        if access := bearer and store.access(id, bearer.credentials):
            return access
        raise no_access()

    async def seat_of_token(id: str, bearer: _Bearer) -> int:
        seat = (await access_of_token(id, bearer)).seat
        if seat is None:
            raise HTTPException(403, "this needs a seat's token; a spectator's shows public facts only")
        return seat

    AnyToken = Annotated[Access, Depends(access_of_token)]
    OwnSeat = Annotated[int, Depends(seat_of_token)]

    @router.post("", status_code=201)
    async def create_game(
        request: requests.NewGame, key: RequestKey, connection: Request
    ) -> replies.CreatedGame:
        """Deals, and plays on until a person must decide. The tokens are shown again only to the same request
        with the same `Idempotency-Key`.

        A game of bots alone is played to its end at once.
        """

        async def create() -> replies.CreatedGame:
            record = None if request.record is None else await reviewer.uploaded(request.record)
            if record:
                request.check_record(record)
            return await sessions.create(request, record, key)

        return await unless_gone(connection, create())

    async def submit_action(
        id: str, seat: OwnSeat, submission: requests.Submission, log_from: _LogFrom = 0
    ) -> Response:
        """Takes the action, and plays on until a person must decide or the game ends.

        The move and the bots' replies are stored whole or not at all. It is safe to send again: if it was
        taken, the answer is a 409.
        """
        return encoded(await sessions.submit(id, seat, submission, log_from))

    class MoveRoute(APIRoute):
        """Reads a well-formed move itself, since FastAPI's solving of parameters is a tenth of its cost."""

        def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
            refuse = super().get_route_handler()

            async def handle(request: Request) -> Response:
                try:
                    submission = requests.Submission.model_validate_json(await request.body())
                    log_from = _LOG_FROM.validate_python(request.query_params.get("log_from", 0))
                except ValidationError:
                    return await refuse(request)
                game_id = request.path_params["id"]
                seat = await seat_of_token(game_id, await _bearer_of(request))
                return await submit_action(game_id, seat, submission, log_from)

            return handle

    router.add_api_route(
        "/{id}/actions",
        submit_action,
        methods=["POST"],
        response_model=replies.SeatState,
        route_class_override=MoveRoute,
    )

    @router.get("/{id}", response_model=replies.SeatState)
    async def get_game(
        access: AnyToken, connection: Request, after: _After = None, wait: _Wait = 25, log_from: _LogFrom = 0
    ) -> Response:
        """What the token's seat knows, or for a spectator the public facts.

        With `after`, a wait that runs out returns the same state. A change that the token cannot see ends no
        wait. A seat's token may have 8 clients waiting, a spectator's 100, and the server 1,000.
        """
        look = partial(sessions.state, access, log_from)
        if after is None:
            return encoded((await look()).body)
        return encoded(await unless_gone(connection, sessions.waiters.next_state(access, after, wait, look)))

    @router.delete("/{id}", status_code=204)
    async def leave_game(access: AnyToken) -> None:
        """Gives up the token. A bot takes the seat over, and the game is deleted with its last person.

        If only replaced people are left, they get their seats back.
        """
        await sessions.leave(access)

    @router.post("/{id}/players", status_code=201)
    async def join_game(
        id: str, access: AnyToken, newcomer: requests.Newcomer, key: RequestKey
    ) -> replies.Joined:
        """With the invitation: takes the first open seat.

        A name that another seat has, in any letter case, is a 409.
        """
        if not access.may_join:
            raise HTTPException(403, "this needs the game's invitation")
        return await sessions.join(id, newcomer.name, key)

    @router.post("/{id}/replacements", response_model=replies.SeatState)
    async def replace_player(id: str, seat: OwnSeat, replacement: requests.Replacement) -> Response:
        """Gives a silent person's seat, or an open one, to a bot.

        Any person may, once their state has `may_replace`: the public log has not grown for `patience`
        seconds, and it is not their own decision. The host may fill an open seat at any time. A replaced
        person's token still reads the seat, and can take it back.
        """
        return encoded(await sessions.replace(id, seat, replacement))

    @router.delete("/{id}/replacements", response_model=replies.SeatState)
    async def take_seat_back(id: str, seat: OwnSeat) -> Response:
        """Takes the token's seat back from the bot that stands in. The bot's moves stand."""
        return encoded(await sessions.take_back(id, seat))

    @router.post("/{id}/spectators", status_code=201)
    async def add_spectator(id: str, seat: OwnSeat, key: RequestKey) -> replies.Spectator:
        """A new token that shows public facts only.

        A game may have 20. Moves, hints, beliefs, reviews and the record are a 403 for such a token.
        """
        return replies.Spectator(token=await sessions.add_spectator(id, key))

    @router.get("/{id}/hint")
    async def get_hint(
        id: str, seat: OwnSeat, connection: Request, decision: int | None = None
    ) -> replies.Advice:
        """A strong agent's move, from this seat's view alone. With `decision`, only if that is still due.

        It comes from `champion`, or in the narrative game from `heuristic`. A position always gets the same
        hint, and a review never blames it.
        """
        async with sessions.opened(id) as session:
            game, bot = session.deciding_game(seat, decision), adviser(session.game_name)

        async def in_turn() -> replies.Advice:
            await workers.wait_for(bot)
            async with hinting.setdefault(id, asyncio.Lock()):  # so that one game cannot fill the queue
                return await workers.hints.run(hint, bot, game)

        return await unless_gone(connection, in_turn())

    @router.get("/{id}/beliefs")
    async def get_beliefs(id: str, seat: OwnSeat) -> replies.Guesses:
        """A guess at each seat's personality, from this seat's view alone."""
        async with sessions.opened(id) as session:
            view = session.record.game.view(seat)
        if view["game"] != "ankh_morpork":
            raise HTTPException(409, "only the board game has personalities to guess")
        return replies.Guesses(beliefs=await workers.hosted.run(agents.beliefs, view))

    @router.get("/{id}/review", response_model=replies.Review)
    async def get_review(id: str, seat: OwnSeat, connection: Request) -> Response:
        """Once the game is over: each turn's position, the true personalities, and what the bots thought."""
        async with sessions.opened(id) as session:
            record = session.finished_record()
        review = reviewer.turns(record, session.seating.seats, store.notes(id))
        return encoded(await unless_gone(connection, review))

    @router.get("/{id}/review/decisions", response_model=replies.SeatReview)
    async def get_reviewed_decisions(id: str, seat: OwnSeat, connection: Request) -> Response:
        """Once a board game is over: what each of this seat's decisions cost it. It takes some seconds."""
        async with sessions.opened(id) as session:
            record = session.finished_record()
        if session.game_name != "ankh_morpork":
            raise HTTPException(409, "only the board game has a chance to win to review")
        return encoded(await unless_gone(connection, reviewer.hosted_decisions(record, seat)))

    @router.get("/{id}/record", response_model=replies.GameRecord)
    async def get_record(id: str, seat: OwnSeat) -> Response:
        """Once the game is over: the record that `morpork replay` reads."""
        async with sessions.opened(id) as session:
            return encoded(session.finished_record().to_json())

    return router
