"""The floor: a bare websockets server that answers each message with 1 KB of it, to everyone on the same path."""

import sys
from collections import defaultdict

import uvloop
from websockets import ConnectionClosed
from websockets.asyncio.server import ServerConnection, broadcast, serve

REPLY_BYTES = 1024
rooms: defaultdict[str, set[ServerConnection]] = defaultdict(set)


async def echo(socket: ServerConnection) -> None:
    assert socket.request
    room = rooms[socket.request.path]
    room.add(socket)
    try:
        while True:
            broadcast(room, (await socket.recv(decode=False))[:REPLY_BYTES], text=True)
    except ConnectionClosed:
        room.remove(socket)


async def main() -> None:
    async with serve(echo, "127.0.0.1", int(sys.argv[1]), compression=None, backlog=1024) as server:
        await server.serve_forever()


uvloop.run(main())
