"""Which requests the server answers: their token, their host and their origin."""

import secrets
from dataclasses import dataclass
from typing import Self

from aiohttp import hdrs, web
from aiohttp.typedefs import Handler
from yarl import URL

from .addresses import is_loopback

# 80 bits that can be typed from a projector: one case, and no l, o, 0 or 1.
TOKEN_ALPHABET, TOKEN_LENGTH = "abcdefghijkmnpqrstuvwxyz23456789", 16


@dataclass(frozen=True)
class Access:
    """The token is the first part of every path, so a relative link carries it."""

    on_loopback: bool
    public_url: URL | None
    token: str

    @classmethod
    def create(cls, on_loopback: bool, public_url: URL | None) -> Self:
        """Draw a token, unless only this machine can connect."""
        length = 0 if on_loopback and not public_url else TOKEN_LENGTH
        token = "".join(secrets.choice(TOKEN_ALPHABET) for _ in range(length))
        return cls(on_loopback, public_url, token)

    def link(self, url: URL) -> str:
        return f"{str(url).rstrip('/')}/{self.token}/" if self.token else f"{url}/"

    @web.middleware
    async def guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        """Refuse a request for another host, or without the token."""
        if self.on_loopback and not self._is_own_host(request.headers.get(hdrs.HOST, "")):
            raise web.HTTPForbidden(
                text="This server answers only as localhost. Behind a proxy, give it --public-url."
            )
        given = request.rel_url.raw_path.removeprefix("/").partition("/")[0]
        if self.token and not secrets.compare_digest(
            given.encode(errors="replace"), self.token.encode()
        ):
            raise web.HTTPForbidden(
                text="This link is incomplete or out of date. Ask for the one that "
                "fitscope serve printed."
            )
        return await handler(request)

    def check_origin(self, request: web.Request) -> None:
        """Refuse another site's page, since browsers let any page open a WebSocket."""
        own = [f"http://{request.host}".lower()]
        if self.public_url:
            own.append(str(self.public_url.origin()))
        if request.headers.get(hdrs.ORIGIN, "").lower() not in own:
            raise web.HTTPForbidden(text="Only this server's own page may connect.")

    def _is_own_host(self, header: str) -> bool:
        """Another site can point its name at 127.0.0.1, and is then its own origin."""
        try:
            host = URL(f"http://{header}").raw_host or ""
        except ValueError:
            return False
        return is_loopback(host) or bool(self.public_url and host == self.public_url.raw_host)
