"""The page, its files, and the headers that hold it to this server."""

from pathlib import Path
from string import Template

import textual_serve
from aiohttp import web

FOLDER = Path(__file__).parent
TERMINAL = Path(textual_serve.__file__).parent / "static"
FILES = {
    path.name: path
    for path in (*FOLDER.iterdir(), TERMINAL / "js/textual.js", TERMINAL / "css/xterm.css")
    if path.suffix in (".css", ".js")
}

POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "connect-src 'self'",
    "style-src 'self' 'unsafe-inline'",  # the terminal writes its own styles
    "img-src data:",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
)
HEADERS = {
    "Content-Security-Policy": "; ".join(POLICY),
    "Referrer-Policy": "no-referrer",  # the address holds the token
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "private, no-cache",
}


def page_response(*, light: bool) -> web.Response:
    template = Template((FOLDER / "page.html").read_text(encoding="utf-8"))
    text = template.substitute(theme="light" if light else "dark")
    return web.Response(text=text, content_type="text/html")


async def send_file(request: web.Request) -> web.FileResponse:
    if path := FILES.get(request.match_info["name"]):
        return web.FileResponse(path)
    raise web.HTTPNotFound


async def add_headers(_: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(HEADERS)
