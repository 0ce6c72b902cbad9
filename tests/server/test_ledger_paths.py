"""The URIs by which SQLite opens a ledger."""

import sqlite3
from pathlib import PurePosixPath, PureWindowsPath

import pytest

from leywarden.ledger.database import connect, file_uri


@pytest.mark.parametrize(
    ("path", "uri"),
    [
        (PureWindowsPath(r"\\nas\games\my ledger.sqlite"), "file:////nas/games/my%20ledger.sqlite"),
        (PureWindowsPath(r"C:\Users\Ann\ledger.sqlite"), "file:///C:/Users/Ann/ledger.sqlite"),
        (PurePosixPath("/srv/what?/ledger.sqlite"), "file:///srv/what%3F/ledger.sqlite"),
    ],
)
def test_a_uri_names_no_host(path, uri):
    assert file_uri(path) == uri


@pytest.mark.skipif("sys.platform == 'win32'", reason="It stands a local folder in for a share.")
def test_sqlite_opens_a_path_in_the_form_of_a_share(tmp_path):
    share = PureWindowsPath(f"/{tmp_path}/ledger.sqlite")
    with pytest.raises(sqlite3.OperationalError, match="authority"):
        connect(share.as_uri())
    connection = connect(file_uri(share))
    connection.execute("CREATE TABLE written (x)")
    connection.close()
    assert (tmp_path / "ledger.sqlite").stat().st_size > 0
