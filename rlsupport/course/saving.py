"""A Jupyter server extension that removes kernel-specific state from the course's notebooks when they are saved."""

from pathlib import PurePosixPath
from typing import Any

from rlsupport.course import WIDGET_MIME_TYPE, list_notebooks

SLIDER_MESSAGE = "To bring back this slider, choose Run > Run All Cells."
LANGUAGE_INFO = {"file_extension": ".py", "name": "python", "pygments_lexer": "ipython3"}


def strip_kernel_state(model: dict[str, Any], path: str, **_: object) -> None:
    """Replace the widgets of `live` cells, which would reopen as errors, and drop the kernel's version metadata."""
    if model.get("type") != "notebook":
        return
    notebook = model["content"]
    # JupyterLab adds the kernel's language_info on opening, and its autosave would then modify the file.
    if PurePosixPath(path).name in {notebook_path.name for notebook_path in list_notebooks()}:
        notebook["metadata"]["language_info"] = dict(LANGUAGE_INFO)
    live_cells = [cell for cell in notebook["cells"] if "live" in cell["metadata"].get("tags", [])]
    for output in (output for cell in live_cells for output in cell.get("outputs", [])):
        if WIDGET_MIME_TYPE in output.get("data", {}):
            output["data"] = {"text/plain": SLIDER_MESSAGE}


def _load_jupyter_server_extension(server: Any) -> None:
    server.contents_manager.register_pre_save_hook(strip_kernel_state)
