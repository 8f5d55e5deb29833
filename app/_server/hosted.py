"""The routes for games that the server keeps."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from morpork import agents
from morpork._server.advice import advise_caller
from morpork._server.hall import Hall
from morpork._server.models import Advice, CreatedGame, Guesses, NewGame, Review, SeatState, Submission
from morpork._server.review import review
from morpork._server.roster import adviser
from morpork._server.store import Store, no_access
from morpork._server.workers import Workers

_Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]


def hosted_routes(hall: Hall, store: Store, workers: Workers) -> APIRouter:
    router = APIRouter(prefix="/games", tags=["hosted"])

    async def seat_of_token(id: str, bearer: _Bearer) -> int:
        if bearer is None:
            raise no_access()
        return await workers.run(store.seat_of, id, bearer.credentials)

    OwnSeat = Annotated[int, Depends(seat_of_token)]

    @router.post("", status_code=201)
    async def create_game(request: NewGame) -> CreatedGame:
        """Deals, and plays on until a person must decide. The tokens are never shown again."""
        return await hall.create(request)

    @router.get("/{id}")
    async def get_game(id: str, seat: OwnSeat) -> SeatState:
        """What the token's seat knows."""
        async with hall.table(id) as table:
            return await workers.run(table.state, seat)

    @router.post("/{id}/actions")
    async def submit_action(id: str, seat: OwnSeat, submission: Submission) -> SeatState:
        """Takes the action, and plays on until a person must decide or the game ends."""
        return await hall.submit(id, seat, submission)

    @router.delete("/{id}", status_code=204)
    async def leave_game(id: str, seat: OwnSeat) -> None:
        """Gives up the token. When nobody holds one any longer, the game is deleted."""
        await workers.run(store.leave, id, seat)

    @router.get("/{id}/hint")
    async def get_hint(id: str, seat: OwnSeat) -> Advice:
        """A strong agent's move, from this seat's view alone."""
        async with hall.table(id) as table:
            view = await workers.run(table.deciding_view, seat)
        bot = adviser(view["game"])
        await workers.wait_for(bot)
        return await workers.run(advise_caller, bot, view, bots=[bot])

    @router.get("/{id}/beliefs")
    async def get_beliefs(id: str, seat: OwnSeat) -> Guesses:
        """A guess at each seat's personality, from this seat's view alone."""
        async with hall.table(id) as table:
            view = await workers.run(table.record.game.view, seat)
        if view["game"] != "ankh_morpork":
            raise HTTPException(409, "only the board game has personalities to guess")
        return Guesses(beliefs=await workers.run(agents.beliefs, view))

    @router.get("/{id}/review")
    async def get_review(id: str, seat: OwnSeat) -> Review:
        """Once the game is over: each turn's position, the true personalities, and what the bots thought."""
        async with hall.table(id) as table:
            return await workers.run(lambda: review(table.finished_record(), table.seats, store.notes(id)))

    @router.get("/{id}/record")
    async def get_record(id: str, seat: OwnSeat) -> dict[str, Any]:
        """Once the game is over: the record that `morpork replay` reads."""
        async with hall.table(id) as table:
            return await workers.run(table.finished_record().to_json)

    return router
