"""The routes, the page and the guards as one ASGI application."""

from collections.abc import Collection
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from fastapi import APIRouter, FastAPI, HTTPException
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import FileResponse

from morpork._server.errors import explain_bad_input
from morpork._server.facts import board_game_facts
from morpork._server.guard import Guard
from morpork._server.hall import Hall
from morpork._server.hosted import hosted_routes
from morpork._server.models import Agents, Facts, Health, Problem
from morpork._server.roster import Roster
from morpork._server.stateless import stateless_routes
from morpork._server.store import Store
from morpork._server.table import NewGenerator
from morpork._server.workers import Workers

_PAGE = Path(__file__).with_name("page")
# Not left to `mimetypes`, which on Windows takes a registry's word that a script is plain text.
_MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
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
    new_generator: NewGenerator = np.random.default_rng,
) -> FastAPI:
    """`new_generator` gives all chance. The default is seeded by the operating system, anew for each call."""
    app = FastAPI(
        title="Morpork",
        summary="Opponents for two Discworld games.",
        version=version("morpork"),
        docs_url=None,  # both of FastAPI's own pages fetch their scripts from elsewhere
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    for router in (
        _look_up_routes(roster, workers),
        stateless_routes(roster, workers),
        hosted_routes(Hall(store, roster, workers, new_generator), store, workers),
    ):
        app.include_router(router, prefix="/v1", responses=_PROBLEMS)
    app.include_router(_page_routes())
    explain_bad_input(app)
    app.add_middleware(Guard, hosts=hosts)
    if origins:  # outside the guard, so that such a page can read its refusals too
        app.add_middleware(
            CORSMiddleware,
            allow_origins=list(origins),
            allow_methods=["GET", "POST", "DELETE"],
            allow_headers=["Authorization"],
        )
    return app


def _look_up_routes(roster: Roster, workers: Workers) -> APIRouter:
    router = APIRouter(tags=["look-up"])

    @router.get("/health")
    async def get_health() -> Health:
        """Answers at once."""
        return Health(warm=workers.are_warm(*roster.bots))

    @router.get("/agents")
    async def list_agents() -> Agents:
        """The agents that the server was started with, for each game."""
        return Agents.model_validate(roster.names)

    @router.get("/ankh_morpork/facts")
    async def get_facts() -> Facts:
        """The board game's cards, areas, personalities and events in plain words, and its map."""
        return board_game_facts()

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
