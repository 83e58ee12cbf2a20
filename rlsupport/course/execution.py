"""Execute notebooks, each in a new kernel of the current Python interpreter."""

import os
from collections.abc import Generator, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import nbformat
from nbformat import NotebookNode
lazy from joblib import cpu_count
lazy from jupyter_client.kernelspec import KernelSpecManager
lazy from jupyter_client.manager import AsyncKernelManager
lazy from jupyter_core.utils import run_sync
lazy from nbclient import NotebookClient
lazy from nbclient.exceptions import CellExecutionError, DeadKernelError

from rlsupport.course import WIDGET_MIME_TYPE

KERNEL_COUNT = 2
# Idle BLAS and OpenMP threads spin, which costs CPU time and gains nothing on the notebooks' small matrices.
KERNEL_ENVIRONMENT = {"TQDM_DISABLE": "1", "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


def read_notebook(path: Path) -> NotebookNode:
    """Read the notebook at `path`. Any other kind of file raises ValueError."""
    try:
        return nbformat.read(path, as_version=4)
    except ValueError, AttributeError, nbformat.ValidationError:
        raise ValueError(f"{path} is not a Jupyter notebook") from None


def normalize_outputs(outputs: Iterable[NotebookNode]) -> list[NotebookNode]:
    """Drop stderr and widget outputs and merge adjacent stdout outputs, which leaves what is equal in every run."""
    kept: list[NotebookNode] = []
    for output in outputs:
        data = output.get("data")
        if kept and output.get("name") == kept[-1].get("name") == "stdout":
            kept[-1] = nbformat.v4.new_output("stream", text=kept[-1].text + output.text)
        elif output.get("name") != "stderr" and data != {} and WIDGET_MIME_TYPE not in (data or {}):
            kept.append(output)
    return kept


def execute_notebooks(paths: Sequence[Path], **variables: str) -> Generator[NotebookNode]:
    """Yield the executed notebooks in order, running KERNEL_COUNT at a time with the environment `variables`.

    A failure raises ValueError with the notebook's name and the cell's number.
    """
    # With a queue of notebooks, the kernels divide the cores, so that no more workers start than can run.
    worker_count = max(1, cpu_count() // KERNEL_COUNT) if len(paths) > KERNEL_COUNT else cpu_count()
    environment = os.environ | KERNEL_ENVIRONMENT | {"LOKY_MAX_CPU_COUNT": str(worker_count)} | variables
    managers = [AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[])) for _ in paths]
    with ThreadPoolExecutor(KERNEL_COUNT) as pool:
        futures = {
            pool.submit(_execute_notebook, path, manager, environment): manager
            for path, manager in zip(paths, managers)
        }
        try:
            yield from (future.result() for future in futures)
        finally:  # after a failure or Ctrl-C, kill the kernels that are still running
            pool.shutdown(wait=False, cancel_futures=True)
            while running := wait([future for future in futures if future.running()], timeout=0.1).not_done:
                for future in running:
                    _kill_process_group(futures[future])


def _kill_process_group(manager: AsyncKernelManager) -> None:
    """Kill a kernel together with its worker processes. They survive if only the kernel's process ends."""
    if manager.provisioner:
        run_sync(manager.provisioner.kill)()


def _execute_notebook(path: Path, manager: AsyncKernelManager, environment: dict[str, str]) -> NotebookNode:
    notebook = read_notebook(path)
    metadata = notebook.metadata.copy()
    code_cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    for cell in code_cells:  # nbclient would keep the stored outputs of a cell tagged skip-execution
        cell.update(outputs=[], execution_count=None)
    started_indices = []
    client = NotebookClient(
        notebook,
        manager,
        record_timing=False,
        shutdown_kernel="immediate",
        extra_arguments=["--log-level=ERROR", "--HistoryManager.enabled=False"],
        on_cell_execute=lambda cell, cell_index: started_indices.append(cell_index),
    )
    # nbclient replies to Output widgets on the socket where it awaits the end of the cell, and can then deadlock.
    client.widget_registry.clear()
    try:
        client.execute(cwd=path.parent, env=environment, cleanup_kc=True)
    except (CellExecutionError, DeadKernelError) as error:
        _kill_process_group(manager)
        cause = f"{error.ename}: {error.evalue}" if isinstance(error, CellExecutionError) else "the kernel died"
        first_line = notebook.cells[started_indices[-1]].source.split("\n")[0]
        location = f"cell {started_indices[-1] + 1} ({first_line})"
        raise ValueError(f"{path.name} failed in {location}: {' '.join(cause.split())}") from None
    notebook.metadata = metadata
    for cell in code_cells:
        is_ignored = "nbval-ignore-output" in cell.metadata.get("tags", [])
        cell.outputs = [] if is_ignored else normalize_outputs(cell.outputs)
    return notebook
