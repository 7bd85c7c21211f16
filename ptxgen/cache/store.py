"""A folder of values, each in a file that is named after its key and starts with a checksum."""

from __future__ import annotations

import hashlib
import os
import pickle
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from ptxgen import atomic

MAX_BYTES = 256 * 2**20  # about five renders of all bundled specs
_CHECKSUM_BYTES = hashlib.sha256().digest_size
_OWN_NAME = re.compile(rf"[0-9a-f]{{64}}|\.[0-9a-f]{{64}}\.[0-9]+{atomic.UNFINISHED}")


class Store:
    """Never fails: an entry that is damaged, or that cannot be read or written, is one that is not there."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def get(self, key: str) -> Any:
        """The value, or None."""
        try:
            content = memoryview((self.folder / key).read_bytes())
        except OSError:
            return None
        if _checksum(key, content[_CHECKSUM_BYTES:]) != content[:_CHECKSUM_BYTES]:
            return None
        with suppress(OSError):
            os.utime(self.folder / key)  # `trim` goes by the time of last use
        return pickle.loads(content[_CHECKSUM_BYTES:])

    def put(self, key: str, value: object) -> None:
        payload = pickle.dumps(value)
        if len(payload) > MAX_BYTES // 8:  # it would push out most of the others
            return
        with suppress(OSError):
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            atomic.write({self.folder / key: _checksum(key, payload) + payload})

    def trim(self, max_bytes: int = MAX_BYTES) -> None:
        """Removes the entries that were used longest ago, until the rest fit."""
        with suppress(OSError):
            entries = [entry for entry in os.scandir(self.folder) if _OWN_NAME.fullmatch(entry.name)]
            kept_bytes = 0
            for entry in sorted(entries, key=lambda entry: entry.stat().st_mtime_ns, reverse=True):
                kept_bytes += max(entry.stat().st_size, 2**15)  # so that their number has a bound too
                if kept_bytes > max_bytes:
                    Path(entry).unlink(missing_ok=True)


def _checksum(key: str, payload: bytes | memoryview) -> bytes:
    """Covers the key, so that a sound file under another's name is damage too."""
    digest = hashlib.sha256(key.encode())
    digest.update(payload)
    return digest.digest()
