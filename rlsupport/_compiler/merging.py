"""Optimising a loop once, after its callees are merged into it.

By default Numba optimises each callee and generates its machine code, which is then never called. That takes a third
of the compile time, and fixes the form of short loops before the lengths of their rows are known. The lasso
is up to a fifth slower when merged first, so only learners use this.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import llvmlite.binding as llvm
from numba.core.codegen import JITCodeLibrary, JITCPUCodegen
from numba.core.compiler_lock import global_compiler_lock


class MergingLibrary(JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self.codegen._data_layout

    def _optimize_final_module(self) -> None:
        passes, builder = llvm.create_new_module_pass_manager(), self.codegen._pass_builder()
        passes.add_always_inliner_pass()
        passes.add_sroa_pass()
        passes.add_instruction_combine_pass()
        passes.add_simplify_cfg_pass()
        passes.add_refprune_pass()
        passes.run(self._final_module, builder)
        if self._is_called_from_python():
            passes, builder = self.codegen._module_pass_manager()
            passes.run(self._final_module, builder)

    def _finalize_final_module(self) -> None:
        module: Any = self._final_module
        if not self._is_called_from_python():  # the engine needs only the variables that Numba sets from Python
            variables = (
                str(variable)
                for variable in module.global_variables
                if "NumbaEnv" in variable.name and variable.linkage.name == "common"
            )
            self._final_module = llvm.parse_assembly("\n".join(variables))
        super()._finalize_final_module()
        self._final_module = module

    def _is_called_from_python(self) -> bool:
        return any(function.name.startswith("_ZN7cpython") for function in self._final_module.functions)


@contextmanager
def merge_before_optimising() -> Iterator[None]:
    with global_compiler_lock:
        JITCPUCodegen._library_class = MergingLibrary
        try:
            yield
        finally:
            JITCPUCodegen._library_class = JITCodeLibrary
