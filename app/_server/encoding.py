"""Replies that FastAPI need not check or convert."""

from typing import Any

from fastapi import Response
from pydantic_core import to_json


def encoded(body: Any) -> Response:
    """From data that is ready for JSON, or from bytes that are JSON already."""
    content = body if isinstance(body, bytes) else to_json(body, inf_nan_mode="null")
    return Response(content, media_type="application/json")
