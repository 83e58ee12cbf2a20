"""Compiled code on disk. Numba's own cache misses edits to a callee in another file, and raises on a damaged file."""

import os
import pickle
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any
from uuid import uuid4

import numba
import numpy as np
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys
from platformdirs import user_cache_path


def compute_digest(*values: object) -> str:
    return sha256(repr(values).encode()).hexdigest()[:24]


def compute_source_digest() -> str:
    """Return a digest of the libraries' versions and of the modules that hold compiled code, as they are on disk."""
    sources = [path.read_bytes() for path in sorted(Path(__file__).parents[1].rglob("*.py"))]
    return compute_digest(numba.__version__, np.__version__, [source for source in sources if b"_compiler" in source])


CACHE_DIRECTORY = Path(os.getenv("NUMBA_CACHE_DIR") or user_cache_path(), "rlsupport", compute_source_digest())


class DiskCache(NullCache):
    """One file for each key, signature and CPU. Any failure to read or write it is a cache miss."""

    def __init__(self, key: str) -> None:
        self.key = key

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        with suppress(Exception):
            content = self._get_path(signature, context.codegen()).read_bytes()
            if sha256(content[32:]).digest() == content[:32]:
                return CompileResult._rebuild(context, *pickle.loads(content[32:]))
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        temporary_path = CACHE_DIRECTORY / uuid4().hex
        with suppress(Exception):
            if not result.library.has_dynamic_globals:  # such code holds addresses in this process
                content = numba.core.serialize.dumps(result._reduce())
                CACHE_DIRECTORY.mkdir(parents=True, exist_ok=True)
                temporary_path.write_bytes(sha256(content).digest() + content)
                temporary_path.replace(self._get_path(signature, result.codegen))
        with suppress(OSError):
            temporary_path.unlink()

    def _get_path(self, signature: Any, codegen: Any) -> Path:
        if compute_source_digest() != CACHE_DIRECTORY.name:
            raise OSError("the package was edited after it was imported, so its code may match neither version")
        return CACHE_DIRECTORY / compute_digest(self.key, str(signature), codegen.magic_tuple())
