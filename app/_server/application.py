"""The routes, the page and the guards as one ASGI application."""

from collections.abc import Collection
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from fastapi import APIRouter, FastAPI, HTTPException, Query, Response
from fastapi.middleware.cors import CORSMiddleware
from fastapi.middleware.gzip import GZipMiddleware
from fastapi.responses import FileResponse

from morpork._server.advice import IdleAgents
from morpork._server.bots import BotPlayer, NewGenerator
from morpork._server.encoding import encoded
from morpork._server.errors import explain_failures
from morpork._server.facts import board_game_facts, shipped_rulesets
from morpork._server.guard import Guard
from morpork._server.hosted import hosted_routes
from morpork._server.models.facts import Facts
from morpork._server.models.replies import Agents, Health, Problem
from morpork._server.models.requests import FactsRequest
from morpork._server.reviewing import Reviewer
from morpork._server.roster import Roster
from morpork._server.sessions import MAX_GAMES, PATIENCE_SECONDS, Sessions
from morpork._server.stateless import stateless_routes
from morpork._server.store import Store
from morpork._server.workers import Workers
from morpork.common import shipped
from morpork.envs.internal import MAX_SEATS
from morpork.envs.internal.board_game import RulesetFile, load_ruleset

_PAGE = Path(__file__).with_name("page")
# Not left to `mimetypes`, which on Windows takes a registry's word that a script is plain text.
_MEDIA_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_COMPRESSION = 3  # of 9. More would save few bytes, at a cost to every move
_PROBLEMS: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": Problem, "description": "Refused; `detail` names the cause."},
    "5XX": {"model": Problem, "description": "The server or an agent failed; `detail` says which."},
}


def create_app(
    store: Store,
    roster: Roster,
    workers: Workers,
    *,
    origins: Collection[str] = (),
    hosts: Collection[str] | None = None,
    patience: float = PATIENCE_SECONDS,
    max_games: int = MAX_GAMES,
    new_generator: NewGenerator = np.random.default_rng,
) -> FastAPI:
    """`new_generator` gives all chance. The default is seeded by the operating system, anew for each call."""
    app = FastAPI(
        title="Morpork",
        summary="Opponents for two Discworld games.",
        version=version("morpork"),
        docs_url=None,  # both of FastAPI's own pages fetch their scripts from elsewhere
        redoc_url=None,
        servers=[{"url": "."}],  # wherever a proxy has put this description
        redirect_slashes=False,  # it would name an address behind the proxy. The guard drops the slash
        separate_input_output_schemas=False,  # so that a view or a record can be sent back as it came
        generate_unique_id_function=lambda route: route.name,
    )
    sessions = Sessions(store, roster, workers, BotPlayer(workers, new_generator), patience, max_games)
    idle = IdleAgents()
    reviewer = Reviewer(roster, workers, idle)
    app.state.waiters = sessions.waiters
    for router in (
        hosted_routes(sessions, store, workers, reviewer),
        stateless_routes(roster, workers, idle, reviewer),
        _look_up_routes(roster, workers, sessions, store),
    ):
        app.include_router(router, prefix="/v1", responses=_PROBLEMS)
    app.include_router(_page_routes())
    explain_failures(app)
    app.add_middleware(GZipMiddleware, compresslevel=_COMPRESSION)
    app.add_middleware(Guard, hosts=hosts)
    if origins:  # outside the guard, so that such a page can read its refusals too
        app.add_middleware(
            CORSMiddleware,
            allow_origins=list(origins),
            allow_methods=["GET", "POST", "DELETE"],
            allow_headers=["Authorization", "Idempotency-Key"],
        )
    return app


def _look_up_routes(roster: Roster, workers: Workers, sessions: Sessions, store: Store) -> APIRouter:
    router = APIRouter(tags=["look-up"])

    @router.get("/health")
    async def get_health() -> Health:
        """Answers at once."""
        return Health(
            warm=workers.are_warm(*roster.kept_warm),
            games=sessions.counts(),
            waiting=sessions.waiters.count(),
            database_megabytes=store.megabytes(),
        )

    @router.get("/agents")
    async def list_agents() -> Agents:
        """The agents that the server was started with, for each game."""
        return Agents(
            ankh_morpork=list(roster.names["ankh_morpork"]), narrative=list(roster.names["narrative"])
        )

    @router.get("/ankh_morpork/rulesets", response_model=dict[str, RulesetFile])
    async def list_rulesets() -> Response:
        """The shipped house rules by name, with every key filled in."""
        return encoded(shipped_rulesets())

    @router.get("/ankh_morpork/facts", response_model=Facts)
    async def get_facts(
        rules: str = "standard", num_players: Annotated[int, Query(ge=2, le=MAX_SEATS)] = MAX_SEATS
    ) -> Response:
        """The board game's cards, areas, personalities and events in plain words, and its map."""
        return encoded(board_game_facts(load_ruleset(shipped("ruleset").spelled(rules)), num_players))

    @router.post("/ankh_morpork/facts", response_model=Facts)
    async def get_facts_under(request: FactsRequest) -> Response:
        """The same under any house rules, such as those of a view."""
        return encoded(board_game_facts(load_ruleset(request.rules), request.num_players))

    return router


def _page_routes() -> APIRouter:
    router = APIRouter(include_in_schema=False)

    @router.get("/")
    async def front_page() -> FileResponse:
        return await page_file("index.html")

    @router.get("/page/{name}")
    async def page_file(name: str) -> FileResponse:
        for file in _PAGE.iterdir():  # so that no request's text is ever made into a path
            if file.name == name:
                return FileResponse(file, media_type=_MEDIA_TYPES.get(file.suffix))
        raise HTTPException(404, "the page has no such file")

    return router
