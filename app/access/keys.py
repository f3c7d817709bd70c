"""The secrets that tell the owner from a visitor, and a guest with the password from a stranger."""

import hashlib
import hmac
import os
import secrets
from dataclasses import dataclass, field
from typing import Self

from filelock import FileLock

from app.settings import Settings
from engine.home import home

VISITOR_COOKIE = "slicescope-visitor"
_SECRET_BYTES = 24


@dataclass(frozen=True)
class Keys:
    token: str = field(repr=False)
    password: str | None = field(default=None, repr=False)

    @classmethod
    def of(cls, settings: Settings) -> Self:
        return cls(settings.token or _stored_token(), settings.password)

    def sign(self, text: str) -> str:
        return hmac.digest(self.token.encode(), text.encode(errors="replace"), "sha256").hex()

    @property
    def owner_cookie(self) -> tuple[str, str]:
        return self._cookie("owner", "")

    @property
    def password_cookie(self) -> tuple[str, str]:
        """A new password shuts out those who gave the old one."""
        return self._cookie("guest", self.password or "")

    def _cookie(self, role: str, secret: str) -> tuple[str, str]:
        """Its name and value. Browsers share cookies between the ports of a host, so each server has its own name."""
        return f"slicescope-{role}-{self.sign('name')[:8]}", self.sign(f"{role}:{secret}")


def matches(given: str | None, secret: str | None) -> bool:
    return bool(given and secret and hmac.compare_digest(given.encode(errors="replace"), secret.encode()))


def new_secret() -> str:
    return secrets.token_hex(_SECRET_BYTES)


def visitor_name(cookie: str) -> str | None:
    """The name of the cookie's workspace. Whoever sees the name on disk cannot make the cookie from it."""
    return hashlib.sha256(cookie.encode()).hexdigest()[:32] if len(cookie) == 2 * _SECRET_BYTES else None


def _stored_token() -> str:
    """Made at the first start, so that the owner's browser is still known after a restart."""
    path = home() / "token"
    with FileLock(home() / ".token.lock"):
        if not (path.exists() and path.read_text().strip()):
            with open(path, "w", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
                file.write(new_secret())
        return path.read_text().strip()
