import resource
import shutil
from pathlib import Path

import rlsupport as rl
from tests.learners import run_script

SCRIPT = """
import rlsupport as rl
from rlsupport._compiler.cache import DiskCache
save = DiskCache.save_overload
DiskCache.save_overload = lambda *arguments: print("compiled") or save(*arguments)
print(rl.QLearning().train(rl.WaypointMaze("SG").task(), episodes=1).q[0, 3])
"""


def test_cache_is_reused_until_damaged_or_source_changes(tmp_path):
    shutil.copytree(Path(rl.__file__).parent, tmp_path / "rlsupport", ignore=shutil.ignore_patterns("__pycache__"))

    def train(preexec_fn=None):
        return run_script(SCRIPT, tmp_path, preexec_fn, NUMBA_CACHE_DIR=str(tmp_path / "cache")).split()

    assert [train(), train()] == [["compiled", "0.1"], ["0.1"]]
    (cache_file,) = (tmp_path / "cache").glob("*/*/*")
    cache_file.write_bytes(b"")
    assert train(lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))) == ["compiled", "0.1"]
    assert list(cache_file.parent.iterdir()) == [cache_file]
    equations = tmp_path / "rlsupport/transfer/equations.py"
    equations.write_text(equations.read_text().replace("value + alpha", "value + 2 * alpha"))
    assert train() == ["compiled", "0.2"]
