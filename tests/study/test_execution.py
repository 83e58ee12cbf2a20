import _thread
import importlib
import multiprocessing
import os
import random
import signal
import sys
import threading

import gymnasium
import joblib
import nbformat
import numpy as np
import pytest
from distributed import Client, LocalCluster
from nbclient import NotebookClient

import rlsupport as rl
from rlsupport.study import execution


@pytest.fixture
def eager_workers(monkeypatch):
    """Make the default backend start two workers after the second trial, however short it is."""
    monkeypatch.setattr(execution, "MIN_PARALLEL_SECONDS", 0)
    with joblib.parallel_config(n_jobs=2):
        yield


def test_short_study_starts_no_worker():
    assert set(rl.repeat(lambda seed: os.getpid(), range(8))) == {os.getpid()}


def test_pure_trial_runs_in_workers_with_ordered_results_and_output(eager_workers, target, capsys):
    task = target.task()

    def trial(seed):
        print(seed)
        return {"cost": rl.QLearning().train(task, episodes=3, seed=seed).cost, "pid": os.getpid()}

    results = rl.repeat(trial, range(6))
    assert capsys.readouterr().out.split() == list("012345")
    assert os.getpid() not in results["pid"][2:]
    assert np.array_equal(results["cost"], [trial(seed)["cost"] for seed in range(6)])


def create_stateful_trial(kind):
    generator, history, environment = np.random.default_rng(0), [], gymnasium.make("FrozenLake-v1")
    np.random.seed(0)  # noqa: NPY002
    random.seed(0)

    def reseed_numpy(seed):
        np.random.seed(seed)  # noqa: NPY002
        return sum(np.random.random() for _ in range(1000))  # noqa: NPY002

    def reset_environment(seed):
        environment.reset(seed=seed)
        return [environment.step(1)[0] for _ in range(20)]

    def append_late(seed):
        history.extend([seed] * (seed >= 4))
        return len(history)

    return {
        "global seed": reseed_numpy,
        "environment": reset_environment,
        "generator": lambda seed: generator.random(),
        "late append": append_late,
        "late global draw": lambda seed: random.random() if seed >= 4 else 0,
    }[kind]


@pytest.mark.parametrize("kind", ["global seed", "environment", "generator", "late append", "late global draw"])
def test_stateful_trial_equals_serial_loop(eager_workers, kind):
    expected = list(map(create_stateful_trial(kind), range(9)))
    trial = create_stateful_trial(kind)
    assert [*rl.repeat(trial, range(8)).tolist(), trial(8)] == expected  # the last call checks the state left behind


def test_unpicklable_trial_runs_serially(eager_workers):
    lock = threading.Lock()
    assert rl.repeat(lambda seed: seed + lock.locked(), range(5)).tolist() == [0, 1, 2, 3, 4]


def test_environment_that_pickles_only_its_arguments_runs_serially(eager_workers):
    environment = gymnasium.utils.EzPickle()
    environment.gravity = 2
    assert rl.repeat(lambda seed: getattr(environment, "gravity", 10), range(4)).tolist() == [2] * 4


def test_each_study_gets_new_workers(eager_workers):
    first, second = (set(rl.repeat(lambda seed: os.getpid(), range(4))) for _ in range(2))
    assert first & second == {os.getpid()} and first != second


@pytest.mark.filterwarnings("error::pytest.PytestUnhandledThreadExceptionWarning")
def test_worker_error_is_raised_in_caller_and_stops_workers(eager_workers):
    previous_children = set(multiprocessing.active_children())
    with pytest.raises(ZeroDivisionError):
        rl.repeat(lambda seed: 1 / (seed - 3), range(100))
    assert set(multiprocessing.active_children()) <= previous_children


@pytest.mark.parametrize("access", ["function", "module", "import in trial"])
def test_user_module_state_reaches_every_trial(eager_workers, access, tmp_path, monkeypatch, request):
    (tmp_path / "user_settings.py").write_text("RATE = 1\ndef scale(seed): return RATE * seed\n")
    monkeypatch.syspath_prepend(tmp_path)
    module = importlib.import_module("user_settings")
    request.addfinalizer(lambda: sys.modules.pop("user_settings"))
    module.RATE = 10  # differs from the file, which is all that a worker could import
    trial = {
        "function": module.scale,
        "module": lambda seed: module.scale(seed),
        "import in trial": lambda seed: importlib.import_module("user_settings").scale(seed),
    }[access]
    assert rl.repeat(trial, range(4)).tolist() == [0, 10, 20, 30]


@pytest.mark.parametrize("thread_safe", [False, True])
def test_nested_study_equals_serial_loop(thread_safe):
    def trial(seed):
        generator = np.random.default_rng(seed)
        return rl.repeat(lambda _: generator.random(), range(50))

    expected = [np.random.default_rng(seed).random(50) for seed in range(3)]
    assert np.array_equal(rl.repeat(trial, range(3), thread_safe=thread_safe), expected)


@pytest.mark.parametrize(("config", "thread_safe"), [({}, True), ({"prefer": "threads"}, False)])
def test_threads_are_used_on_request(config, thread_safe):
    with joblib.parallel_config(n_jobs=2, **config):
        thread_ids = rl.repeat(lambda seed: threading.get_ident(), range(4), thread_safe=thread_safe)
    assert threading.get_ident() not in thread_ids


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("config", [{"backend": "multiprocessing"}, {"backend": "loky"}, {"prefer": "processes"}])
def test_process_backends_accept_lambdas_and_closures(config):
    offset, parent_pid = 10, os.getpid()
    with joblib.parallel_config(**config, n_jobs=2):
        results = rl.sweep(
            lambda f, seed: [f(seed) + offset, os.getpid() == parent_pid],
            {"f": lambda x: x * x},
            seeds=range(3),
            thread_safe=True,
        )
    assert results["f"].tolist() == [[10, 0], [11, 0], [14, 0]]


def test_progress_bar_appears_in_terminal(capsys, monkeypatch):
    monkeypatch.delenv("TQDM_DISABLE", raising=False)
    rl.repeat(abs, range(3))
    assert "0/3" in capsys.readouterr().err


def test_progress_bar_is_removed_from_notebook():
    source = """
import time, joblib, rlsupport as rl
print("kept")
with joblib.parallel_config(n_jobs=1):
    rl.repeat(time.sleep, [0.3] * 3)"""
    notebook, displayed = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source)]), []

    class RecordingClient(NotebookClient):
        def process_message(self, message, *cell):
            displayed.append(message["content"].get("data", {}).get("text/plain", ""))
            return super().process_message(message, *cell)

    RecordingClient(notebook).execute(env={name: value for name, value in os.environ.items() if name != "TQDM_DISABLE"})
    assert any("2/3" in text for text in displayed)
    assert [output.get("text") or output.data for output in notebook.cells[0].outputs] == ["kept\n", {}]


def test_threads_and_dask_equal_serial_loop(two_waypoints, target):
    def trial(seed):
        a = rl.ProfitSharing().train(two_waypoints.task(), steps=50_000, seed=seed)
        b = rl.QLearning().train(target.task(), episodes=5, seed=seed)
        return np.concatenate([a.q.ravel(), a.temperature, b.cost])

    serial = np.array([trial(seed) for seed in range(8)])
    assert np.array_equal(rl.repeat(trial, range(8), thread_safe=True), serial)
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0")
    with cluster, Client(cluster), joblib.parallel_config("dask"):
        assert np.array_equal(rl.repeat(trial, range(8)), serial)
        assert any(cluster.scheduler.task_prefixes), "the cluster did the work"


def test_keyboard_interrupt_cancels_threads(target, request):
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts by ignoring it
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, previous))
    task, stopped = target.task(), threading.Event()
    rl.QLearning().train(task, steps=1)

    def trial(seed):
        if seed == 0:
            try:
                _thread.interrupt_main()
                rl.QLearning().train(task, steps=10**9)
            except InterruptedError:
                stopped.set()

    with pytest.raises(KeyboardInterrupt), joblib.parallel_config("threading", n_jobs=2):
        rl.repeat(trial, range(2))
    assert stopped.wait(60)
