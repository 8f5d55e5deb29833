"""The ids and tokens of what a request creates. They follow from its key, so a repeat gets the same ones."""

import base64
import hmac
import secrets
from typing import Annotated

from fastapi import Depends, Header

_GivenKey = Annotated[
    str | None,
    Header(
        min_length=16,
        max_length=200,
        description="A random secret, such as a UUID. With the same one, a request is safe to send again.",
    ),
]


class Key:
    """Nothing of it is stored, but for the digests of its tokens."""

    def __init__(self, secret: bytes) -> None:
        self._secret = secret

    def of(self, purpose: str) -> "Key":
        return Key(hmac.digest(self._secret, purpose.encode(), "sha256"))

    def id(self) -> str:
        return self.of("id")._secret[:8].hex()

    def token(self, purpose: str) -> str:
        return base64.urlsafe_b64encode(self.of(purpose)._secret[:24]).decode()


async def _key_of_request(idempotency_key: _GivenKey = None) -> Key:
    return Key(idempotency_key.encode() if idempotency_key else secrets.token_bytes())


RequestKey = Annotated[Key, Depends(_key_of_request)]
