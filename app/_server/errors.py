"""Every failure is answered with {"detail": text}, and none shows or logs a game's secrets."""

import logging
import traceback
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse

from morpork.common import InputError, problems_in_words

_FRAMES_LOGGED = 6

_log = logging.getLogger("morpork")


def problem(status: int, detail: str) -> JSONResponse:
    return JSONResponse({"detail": detail}, status)


def log_failure(what: str, error: BaseException) -> None:
    """Leaves out the error's message, which may quote a hand or a personality."""
    frames = "".join(traceback.format_tb(error.__traceback__, -_FRAMES_LOGGED))
    _log.error("morpork: %s failed with %s at:\n%s", what, type(error).__name__, frames.rstrip())


async def _bad_input(request: Request, error: Exception) -> JSONResponse:
    return problem(422, str(error))


def lacking(what: str, error: Any) -> str:
    return f"{what} needs the Python package {error.name!r}, which this server lacks"


async def _missing_package(request: Request, error: Exception) -> JSONResponse:
    return problem(503, lacking("this", error))


async def _bad_body(request: Request, error: Any) -> JSONResponse:
    # FastAPI's own reply would send the whole input back. A field's place begins with "body".
    problems = [each | {"loc": each["loc"][1:] or each["loc"]} for each in error.errors()]
    return problem(422, problems_in_words(problems))


def explain_failures(app: FastAPI) -> None:
    app.add_exception_handler(InputError, _bad_input)
    app.add_exception_handler(RequestValidationError, _bad_body)
    app.add_exception_handler(ModuleNotFoundError, _missing_package)
