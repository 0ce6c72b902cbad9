import pytest

from support.sockets import Site


@pytest.fixture
async def unstarted(tmp_path):
    site = Site(tmp_path / "data")
    yield site
    await site.stop()


@pytest.fixture
async def site(unstarted):
    return await unstarted.start()


@pytest.fixture
async def gm(site):
    return await site.table()
