"""Atomic file writes that are safe under interrupts and under concurrent commands."""

import os
from itertools import count
from pathlib import Path

from filelock import BaseFileLock, FileLock


def lock_directory(directory: Path) -> BaseFileLock:
    """Create `directory` if needed, and return a reentrant lock that serialises the commands that write there."""
    directory.mkdir(parents=True, exist_ok=True)
    # The lock file outlives the lock, and every user who shares the directory must be able to open it for writing.
    return FileLock(directory.resolve() / ".rlsupport-shared.lock", mode=0o666, is_singleton=True)


def write_atomically(path: Path, content: bytes, *, replace: bool = False) -> bool:
    """Write `content` to `path` and return True. If `path` exists and `replace` is false, return False instead."""
    temporary_path = path.with_name(".rlsupport.part")  # a fixed name, so that the next write cleans up after a kill
    try:
        with lock_directory(path.parent):
            if os.path.lexists(path) and not replace:
                return False
            temporary_path.unlink(missing_ok=True)  # it may belong to another user
            try:
                with temporary_path.open("xb") as file:
                    file.write(content)
                    file.flush()
                    os.fsync(file.fileno())
                temporary_path.replace(path)
                return True
            finally:
                temporary_path.unlink(missing_ok=True)
    except OSError as error:
        raise OSError(f"cannot write {path}: {error.strerror}") from None


def write_numbered_files(directory: Path, stem: str, files: dict[str, bytes]) -> Path:
    """Write `files`, keyed by suffix, under the first of `stem`, `stem`-2, ... that all have free. Return that stem."""
    with lock_directory(directory):
        stems = (directory / (f"{stem}-{number}" if number > 1 else stem) for number in count(1))
        free_stem = next(path for path in stems if not any(os.path.lexists(f"{path}{suffix}") for suffix in files))
        for suffix, content in files.items():
            write_atomically(Path(f"{free_stem}{suffix}"), content)
    return free_stem
