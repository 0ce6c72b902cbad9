"""Where a connection comes from. Behind a proxy every peer is loopback, so none of this is proof by itself."""

import ipaddress

from websockets.asyncio.server import ServerConnection

_PROXY_HEADERS = ("Forwarded", "Via", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto", "X-Real-IP")


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def is_proxied(socket: ServerConnection) -> bool:
    """Whether a proxy says that it passed the request on. Not every proxy does."""
    return socket.request is not None and any(name in socket.request.headers for name in _PROXY_HEADERS)


def is_own_page(socket: ServerConnection) -> bool:
    """Whether it claims to be the server's own page, open on the server's computer. A web page cannot feign that."""
    assert socket.request
    host, origin = socket.request.headers["Host"], socket.request.headers.get("Origin")
    name = host if host.endswith("]") else host.rsplit(":", 1)[0]
    local = is_loopback(name) and is_loopback(socket.remote_address[0])
    return local and origin == f"http://{host}" and not is_proxied(socket)
