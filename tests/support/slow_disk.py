"""A disk whose fsync a test can hold up. It stands under the real SQLite, as the file system that SQLite calls."""

import _sqlite3
import threading
from contextlib import contextmanager
from ctypes import CDLL, CFUNCTYPE, POINTER, Structure, addressof, byref, c_char_p, c_int, c_void_p, cast

SQLITE = CDLL(getattr(_sqlite3, "__file__", None))
Sync = CFUNCTYPE(c_int, c_void_p, c_int)
Open = CFUNCTYPE(c_int, c_void_p, c_void_p, c_void_p, c_int, c_void_p)
_kept = []  # SQLite points into these for as long as any file that it opened through them is open


class Methods(Structure):
    """sqlite3_io_methods, version 3."""

    _fields_ = (("version", c_int), ("before", c_void_p * 4), ("sync", Sync), ("after", c_void_p * 13))


class FileSystem(Structure):
    """sqlite3_vfs, version 3."""

    _fields_ = (
        ("sizes", c_int * 3),
        ("next", c_void_p),
        ("name", c_char_p),
        ("data", c_void_p),
        ("open", Open),
        ("rest", c_void_p * 15),
    )


class SlowDisk:
    def __init__(self):
        self.is_syncing = False
        self._free = threading.Event()
        self._free.set()
        _kept.append(self)

    @contextmanager
    def installed(self):
        """Files that SQLite opens meanwhile are on this disk."""
        SQLITE.sqlite3_vfs_find.restype = POINTER(FileSystem)
        self._real = SQLITE.sqlite3_vfs_find(None)
        own = self._own = FileSystem.from_buffer_copy(self._real.contents)
        own.name, own.open = b"slow-disk", Open(self._open)
        SQLITE.sqlite3_vfs_register(byref(own), 1)
        try:
            yield self
        finally:
            SQLITE.sqlite3_vfs_unregister(byref(own))
            SQLITE.sqlite3_vfs_register(self._real, 1)

    @contextmanager
    def held(self):
        """No fsync returns meanwhile."""
        self._free.clear()
        try:
            yield
        finally:
            self._free.set()

    def _open(self, _own, name, file, flags, out):
        status = self._real.contents.open(self._real, name, file, flags, out)
        pointer = cast(file, POINTER(c_void_p))
        if not status:
            real = Methods.from_address(pointer[0])
            methods = Methods.from_buffer_copy(real)
            methods.sync = Sync(lambda *args: self._wait() or real.sync(*args))
            _kept.append(methods)
            pointer[0] = addressof(methods)
        return status

    def _wait(self):
        self.is_syncing = not self._free.is_set()
        self._free.wait()
        self.is_syncing = False
