"""The server's plain HTTP."""

import io
import json
import zipfile

import pytest

from leywarden import module_files
from support.sockets import cast

UPGRADE = (
    "Upgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
    "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n"
)


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST:8765", "127.0.0.1:1", "[::1]:8765"])
async def test_loopback_names_are_served(site, host):
    assert (await site.http("/healthz", host=host))[::2] == (200, b"ok\n")


@pytest.mark.parametrize(
    ("host", "status"),
    [("page.test", 403), ("localhost.page.test", 403), ("127.0.0.1.page.test", 403), ("", 400), ("localhost/x", 400)],
)
async def test_other_names_get_neither_files_nor_a_websocket(site, host, status):
    assert (await site.http("/module.json", host=host))[0] == status
    assert (await site.http("/ws", host=host, headers=UPGRADE))[0] == status


async def test_the_manifest_and_the_zip_install_the_module(site):
    manifest = json.loads((await site.http("/module.json"))[2])
    archive = zipfile.ZipFile(io.BytesIO((await site.http("/module.zip"))[2]))

    assert manifest["download"] == f"http://localhost:{site.port}/module.zip"
    assert json.loads(archive.read("module.json")) == manifest
    assert {*manifest["esmodules"], *(each["path"] for each in manifest["languages"])} <= set(archive.namelist())


async def test_a_public_url_is_answered_to_and_goes_into_the_manifest(unstarted):
    site = await unstarted.start(public_url="https://magic.example.org/game")

    for host in ("magic.example.org", "localhost"):
        manifest = json.loads((await site.http("/module.json", host=host))[2])
        assert manifest["manifest"] == "https://magic.example.org/game/module.json"
    assert (await site.http("/healthz", host="example.org"))[0] == 403
    assert site.server.practice_link.startswith("https://magic.example.org/game/#code=")


@pytest.mark.parametrize("path", ["/", "/healthz", "/module.json", "/module.zip", "/missing"])
async def test_head_gives_the_headers_of_get_and_no_body(site, path):
    status, headers, body = await site.http(path)
    head = await site.http(path, "HEAD")

    assert (head[0], head[2]) == (status, b"")
    assert head[1]["Content-Length"] == headers["Content-Length"] == str(len(body))
    assert head[1]["Connection"] == headers["Connection"] == "close"


async def test_a_refused_head_has_no_body_either(site):
    assert (await site.http("/", "HEAD", host="page.test"))[::2] == (403, b"")


async def test_scripts_have_their_type_and_pages_cannot_be_framed(site):
    name = next(name for name in module_files.files() if name.endswith(".mjs"))
    status, headers, _ = await site.http(f"/module/{name}?v=1")

    assert (status, headers["Content-Type"]) == (200, "text/javascript; charset=utf-8")
    assert "frame-ancestors 'none'" in (await site.http("/"))[1]["Content-Security-Policy"]


@pytest.mark.parametrize(
    "path",
    [
        "/module/../pyproject.toml",
        "/module/%2e%2e/pyproject.toml",
        "/module/..\\pyproject.toml",
        "/module/",
        "/module/lang",
    ],
)
async def test_nothing_outside_the_module_is_served(site, path):
    assert (await site.http(path))[0] == 404


async def test_the_ledger_is_not_served(site):
    assert (await site.http(f"/module/{site.data}/ledger.sqlite"))[0] == 404


async def test_only_get_and_head_are_allowed(site):
    assert (await site.http("/healthz", "DELETE"))[0] == 405


async def test_metrics_count_rulings_errors_and_connections(site, gm):
    await gm.play(cast())
    await gm.submit(cast(), "nobody")

    lines = set((await site.http("/metrics"))[2].decode().splitlines())

    assert lines >= {
        "leywarden_rulings_total 3.0",
        'leywarden_errors_total{code="not-enrolled"} 1.0',
        "leywarden_connections 1.0",
        "leywarden_tables_loaded 1.0",
    }
