"""How nbval runs here: strictly, except for warnings and progress bars."""

import pytest
from nbval.plugin import IPyNbCell

from rlsupport.course.execution import normalize_outputs


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config):
    patch = pytest.MonkeyPatch()
    patch.setenv("TQDM_DISABLE", "1")
    config.add_cleanup(patch.undo)
    if getattr(config.option, "dist", None) == "load":
        config.option.dist = "loadfile"  # a notebook's cells must stay in one worker


def pytest_collection_modifyitems(items):
    for item in items:
        if isinstance(item, IPyNbCell):
            item.parent.skip_compare = (*{*item.parent.skip_compare, "stderr"},)
            item.cell.outputs = normalize_outputs(item.cell.outputs)  # a notebook saved from JupyterLab holds its bars
