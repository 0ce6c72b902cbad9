"""The server's plain HTTP: the console page, the module's files, health and metrics."""

import asyncio
import re
from functools import lru_cache
from http import HTTPStatus
from urllib.parse import urlsplit

from websockets import Headers, Request, Response
from websockets.asyncio.server import ServerConnection

from leywarden import metrics, module_files
from leywarden.addresses import is_loopback
from leywarden.live.hub import Hub

_TEXT = "text/plain; charset=utf-8"
# Not from `mimetypes`, which on Windows may call a script plain text.
_TYPES = {
    ".html": "text/html; charset=utf-8",
    ".mjs": "text/javascript; charset=utf-8",
    ".css": "text/css; charset=utf-8",
    ".json": "application/json",
    ".svg": "image/svg+xml",
}
_POLICY = "default-src 'self'; img-src 'self' data:; base-uri 'none'; frame-ancestors 'none'"
_HOST = re.compile(r"(?P<name>[\w.-]+|\[[\da-fA-F:]+\])(:\d+)?", re.ASCII)
_archive = lru_cache(maxsize=4)(module_files.archive)


class Web:
    def __init__(self, hub: Hub, host: str, public_url: str) -> None:
        self._hub = hub
        self._loopback = is_loopback(host)
        self._public_url = public_url
        self._public_host = urlsplit(public_url).hostname

    async def __call__(self, _: ServerConnection, request: Request) -> Response | None:
        """None lets the request go on to become a websocket."""
        response = await self._respond(request)
        if response and request.method == "HEAD":
            response.body = b""
        return response

    async def _respond(self, request: Request) -> Response | None:
        hosts = request.headers.get_all("Host")
        host = _HOST.fullmatch(hosts[0]) if len(hosts) == 1 else None
        if host is None or len(request.headers.get_all("Origin")) > 1:
            return _response(HTTPStatus.BAD_REQUEST, b"The request needs one valid Host and at most one Origin.\n")
        name = host["name"].strip("[]").lower()
        # This stops DNS rebinding: a page can point its own name at this machine, but still sends that name as Host.
        if self._loopback and not is_loopback(name) and name != self._public_host:
            advice = b"This server answers to localhost only. Behind a proxy, start it with --public-url.\n"
            return _response(HTTPStatus.FORBIDDEN, advice)
        path = request.path.partition("?")[0]
        if path == "/ws" or (path == "/" and "Upgrade" in request.headers):
            return None
        if request.method not in ("GET", "HEAD"):
            return _response(HTTPStatus.METHOD_NOT_ALLOWED, b"Only GET and HEAD.\n")
        return await self._get(path, self._public_url or f"http://{host[0]}")

    async def _get(self, path: str, base_url: str) -> Response:
        hub = self._hub
        match path:
            case "/healthz":
                return _response(HTTPStatus.OK, b"ok\n")
            case "/metrics":
                commits = hub.ledger.writer.commits
                shown = metrics.exposition(
                    hub.counts, commits=commits, connections=len(hub.clients), tables=len(hub.rooms)
                )
                return _response(HTTPStatus.OK, *shown)
            case "/module.json":
                return _response(HTTPStatus.OK, module_files.manifest(base_url), _TYPES[".json"])
            case "/module.zip":
                return _response(HTTPStatus.OK, await asyncio.to_thread(_archive, base_url), "application/zip")
        name = "console/index.html" if path == "/" else path.removeprefix("/module/")
        if file := module_files.files().get(name):
            return _response(HTTPStatus.OK, file.read_bytes(), _TYPES.get(file.suffix, _TEXT))
        return _response(HTTPStatus.NOT_FOUND, b"Not found.\n")


def _response(status: HTTPStatus, body: bytes, content_type: str = _TEXT) -> Response:
    headers = {
        "Content-Type": content_type,
        "Content-Length": str(len(body)),
        "Content-Security-Policy": _POLICY,
        "X-Content-Type-Options": "nosniff",
        "Cache-Control": "no-cache",
        "Connection": "close",
    }
    return Response(status, status.phrase, Headers(headers), body)
