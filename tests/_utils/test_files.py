import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from rlsupport._utils.files import lock_directory, write_atomically


def test_write_atomically_replaces_only_on_request(tmp_path, monkeypatch):
    monkeypatch.delattr(os, "link")
    path = tmp_path / "new directory/file"
    assert write_atomically(path, b"first") and not write_atomically(path, b"second") and path.read_bytes() == b"first"
    assert write_atomically(path, b"third", replace=True) and path.read_bytes() == b"third"


def test_exactly_one_concurrent_writer_succeeds(tmp_path):
    contents = [bytes([n]) * 300_000 for n in range(8)]
    with ThreadPoolExecutor(8) as pool:
        written = list(pool.map(lambda content: write_atomically(tmp_path / "file", content), contents))
    assert sum(written) == 1 and (tmp_path / "file").read_bytes() == contents[written.index(True)]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file size")
@pytest.mark.parametrize("killed", [False, True])
def test_full_disk_or_kill_keeps_old_content(tmp_path, killed):
    (path := tmp_path / "file").write_bytes(b"old")
    script = f"""
import pathlib, resource, signal
from rlsupport._utils.files import write_atomically
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
signal.signal(signal.SIGXFSZ, signal.SIG_DFL if {killed} else signal.SIG_IGN)
write_atomically(pathlib.Path({str(path)!r}), bytes(5000), replace=True)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode < 0 if killed else f"cannot write {path}: File too large" in done.stderr
    assert path.read_bytes() == b"old"
    assert write_atomically(path, b"new", replace=True) and not list(tmp_path.glob("*.part"))


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX permissions")
def test_lock_file_is_writable_by_other_users(tmp_path):
    previous_umask = os.umask(0o077)
    try:
        with lock_directory(tmp_path) as lock:
            assert os.stat(lock.lock_file).st_mode & 0o777 == 0o666
    finally:
        os.umask(previous_umask)
