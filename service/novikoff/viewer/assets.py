"""The page's files, read once, compressed, and tagged so that a browser can keep them."""

import gzip
import hashlib
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

# The system's own table is wrong about scripts on some Windows machines.
_MEDIA_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}


@dataclass(frozen=True)
class Asset:
    content: bytes
    media_type: str

    @cached_property
    def gzipped(self) -> bytes:
        return gzip.compress(self.content, compresslevel=5, mtime=0)

    @cached_property
    def tag(self) -> str:
        return hashlib.sha256(self.content).hexdigest()[:32]


def find(name: str) -> Asset | None:
    path = _paths().get(name)
    return _read(path, path.stat().st_mtime_ns) if path else None


@cache
def _paths() -> dict[str, Path]:
    folder = Path(__file__).with_name("static")
    own = (path for path in folder.rglob("*") if path.suffix in _MEDIA_TYPES)
    return {path.relative_to(folder).as_posix(): path for path in own}


@cache
def _read(path: Path, _modified: int) -> Asset:
    return Asset(path.read_bytes(), _MEDIA_TYPES[path.suffix])
