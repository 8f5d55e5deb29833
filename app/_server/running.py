"""Starting the server."""

import gc
import ipaddress
import os
import socket
import sys
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from urllib.parse import urlsplit

import uvicorn

from morpork._server.application import create_app
from morpork._server.roster import Roster, adviser
from morpork._server.sessions import MAX_GAMES, PATIENCE_SECONDS
from morpork._server.store import MAX_MEGABYTES, Store
from morpork._server.waiting import Waiters
from morpork._server.workers import Need, Workers
from morpork.common import InputError, MorporkError, quoted

_WARM_FIRST = "medium"  # which the page offers by default
# A request hands the interpreter over many times, and each time waits this long for a search to yield it.
_SWITCH_SECONDS = 0.0005
_OBJECTS_TO_COLLECT = 20_000  # Python's own 700 would have it look through the games' logs over and over
_SHUTDOWN_SECONDS = 10
# A proxy reuses an idle connection for a minute or two, and answers 502 if we close it just then.
_KEEP_ALIVE_SECONDS = 130


def serve(
    host: str,
    port: int,
    offers: Sequence[str],
    origins: Sequence[str],
    database: Path,
    max_games: int = MAX_GAMES,
    max_finished: int | None = None,
    max_megabytes: int = MAX_MEGABYTES,
    patience: float = PATIENCE_SECONDS,
) -> None:
    origins = [_checked_origin(origin) for origin in origins]
    roster, workers = Roster(offers), Workers()
    with (
        _listen(host, port) as listener,
        closing(Store(database, max_finished or max_games, max_megabytes)) as store,
    ):
        address, port = listener.getsockname()[:2]
        hosts = None
        if ipaddress.ip_address(address).is_loopback:
            names = ["localhost", address, host, *(urlsplit(each).hostname or "" for each in origins)]
            hosts = set(map(_in_url, names))
        app = create_app(
            store, roster, workers, origins=origins, hosts=hosts, patience=patience, max_games=max_games
        )
        _warm_up(roster, workers)
        sys.setswitchinterval(_SWITCH_SECONDS)
        gc.set_threshold(_OBJECTS_TO_COLLECT)
        url = _own_url(address, port)
        print(f"Morpork is at {url} (Ctrl+C stops it; games are kept in {database})", flush=True)
        config = uvicorn.Config(
            app,
            log_level="warning",
            access_log=False,
            lifespan="off",
            ws="none",
            proxy_headers=False,
            timeout_keep_alive=_KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
        )
        _Server(config, app.state.waiters, store).run([listener])


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, waiters: Waiters, store: Store) -> None:
        super().__init__(config)
        self._waiters = waiters
        self._store = store

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._waiters.close()
        await super().shutdown(sockets)
        self._store.close()  # now, since uvicorn then raises its signal again, and SIGTERM runs no clean-up


def _in_url(host: str) -> str:
    return f"[{host}]" if ":" in host else host


def _own_url(address: str, port: int) -> str:
    """Windows cannot connect to 0.0.0.0 or ::, which stand for every address."""
    bound = ipaddress.ip_address(address)
    if bound.is_unspecified:
        address = "127.0.0.1" if bound.version == 4 else "::1"
    return f"http://{_in_url(address)}:{port}/"


def _checked_origin(origin: str) -> str:
    """As a browser sends it."""
    try:
        parts = urlsplit(origin.strip().lower())
        is_origin = parts.scheme and parts.hostname and parts.path in ("", "/") and "*" not in origin
        is_default_port = (parts.scheme, parts.port) in (("http", 80), ("https", 443))
    except ValueError:
        is_origin = False
    if not is_origin:
        raise InputError(
            f"an origin is a scheme and a host, such as http://localhost:5173, not {quoted(origin)}"
        )
    return f"{parts.scheme}://{parts.netloc.rpartition(':')[0] if is_default_port else parts.netloc}"


def _listen(host: str, port: int) -> socket.socket:
    """Not left to uvicorn, so that a port in use is our own error, and a free one is known to print."""
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise MorporkError(f"cannot listen on {host}, port {port}: {error.strerror}") from None
    # asyncio sets this only on sockets that it made. Without it, each reply waits 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _keep_pytorch_to_one_thread() -> None:
    """Without loading it. Requests run side by side, and each is one small pass of a network."""
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(1)
    else:
        os.environ["OMP_NUM_THREADS"] = "1"


def _warm_up(roster: Roster, workers: Workers) -> None:
    _keep_pytorch_to_one_thread()
    early = [bot for bot in roster.kept_warm if (bot.game, bot.name) == ("ankh_morpork", _WARM_FIRST)]
    needs: list[Need] = ["ankh_morpork", *early, adviser("ankh_morpork"), *roster.kept_warm]
    # Or each full collection would stop the server to look through Numba.
    workers.warm_in_background(needs, last=gc.freeze)
