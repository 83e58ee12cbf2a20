"""The output directory of `rlsupport reproduce`. A manifest of hashes limits replacement to the command's own files."""

import json
from collections.abc import Iterable, Mapping
from hashlib import sha256
from pathlib import Path

from rlsupport._utils.files import lock_directory, write_atomically

MANIFEST = ".rlsupport.json"  # maps a file name to its SHA-256, or to the old and new ones during a replacement


def verify_manifest(directory: Path, required_names: Iterable[str] = ()) -> dict[str, str]:
    """Return the hash of each unmodified file. Raise ValueError if any other file has one of `required_names`."""
    manifest_path = directory / MANIFEST
    with lock_directory(directory):
        try:
            manifest = json.loads(manifest_path.read_bytes()) if manifest_path.exists() else {}
            paths = {name: directory / name for name in manifest}
            digests = {name: sha256(path.read_bytes()).hexdigest() for name, path in paths.items() if path.is_file()}
            unmodified = {name: digest for name, digest in digests.items() if digest in manifest[name]}
        except ValueError, TypeError:
            raise ValueError(f"{manifest_path} is not a valid manifest; choose another --out") from None
        for name in required_names:
            if name not in unmodified and (directory / name).exists():
                raise ValueError(f"{directory / name} does not match the manifest, so it is kept; move it or set --out")
        return unmodified


def save_results(directory: Path, files: Mapping[str, bytes]) -> None:
    """Write `files`. The manifest first lists the old and the new hashes, so that it is valid after any interrupt."""
    with lock_directory(directory):
        old_digests = verify_manifest(directory, files)
        new_digests = {name: sha256(content).hexdigest() for name, content in files.items()}
        both_digests = {name: f"{old_digests.get(name, '')} {digest}" for name, digest in new_digests.items()}
        _write_manifest(directory, old_digests | both_digests)
        for name, content in files.items():
            write_atomically(directory / name, content, replace=True)
        _write_manifest(directory, old_digests | new_digests)


def _write_manifest(directory: Path, digests: dict[str, str]) -> None:
    write_atomically(directory / MANIFEST, json.dumps(digests, indent=1, sort_keys=True).encode(), replace=True)
