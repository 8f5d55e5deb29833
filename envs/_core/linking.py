"""Whole-program compilation for Numba.

Left alone, Numba optimizes each function together with a copy of all that it calls, and makes machine code of
the result. Code that is ten calls deep then goes through LLVM ten times. Here a rule stays plain IR, and only
a kernel is optimized, once, with every rule that it reaches.

A shared rule, such as a whole engine, has machine code of its own, and kernels call that by its address.
"""

import gc
from collections.abc import Callable
from typing import Any

from llvmlite.binding import Linkage, add_symbol
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

# By a shared rule's library: Numba's name for it, which differs between processes, and a name that does not.
_SHARED: dict[Any, tuple[str, str]] = {}


def share(compiled: Any, symbol: str, load: Callable[[], Any]) -> None:
    """Kernels will call this code as `symbol`. One that is read from the cache first calls `load`."""
    library, name = compiled.library, compiled.fndesc.llvm_func_name
    add_symbol(symbol, library.get_pointer_to_function(name))
    library._reload_init.add(load)
    _SHARED[library] = name, symbol


class _RuleLibrary(JITCodeLibrary):
    """The IR of one function, without its callees."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def finalize(self) -> None:
        self._reload_init.update(*(callee._reload_init for callee in self._linking_libraries))
        self._finalized = True

    def _get_module_for_linking(self) -> Any:
        """For a caller that Numba compiles in its own way, such as the body of a parallel loop."""
        module = self._final_module.clone()
        own = _definitions(module)
        _link_callees(self, module)
        for function in own:
            function.linkage = Linkage.linkonce_odr
        return module


class _KernelLibrary(JITCodeLibrary):
    def finalize(self) -> None:
        _link_callees(self, self._final_module)
        self._linking_libraries.clear()
        super().finalize()

    def _optimize_final_module(self) -> None:
        """Without Numba's first round, which is there to prune reference counts. Rules have none."""
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


def _definitions(module: Any) -> list[Any]:
    return [function for function in module.functions if not function.is_declaration]


def _link_callees(library: Any, module: Any) -> None:
    """Each once, and callers first: the linker passes over a Numba helper that nothing has called yet."""
    callees: dict[Any, None] = {}

    def visit(caller: Any) -> None:
        for callee in caller._linking_libraries:
            if callee not in callees and isinstance(callee, _RuleLibrary):
                visit(callee)
            callees.setdefault(callee)

    visit(library)
    entry_points = {function.name for function in _definitions(module)}
    for callee in reversed(callees):
        library._reload_init.update(callee._reload_init)
        if isinstance(callee, _RuleLibrary):
            module.link_in(callee._final_module, preserve=True)
        elif callee not in _SHARED:
            module.link_in(callee._get_module_for_linking(), preserve=True)
    symbols = dict(_SHARED.values())
    for function in module.functions:
        if function.is_declaration and function.name in symbols:
            function.name = symbols[function.name]
    for function in _definitions(module):
        if function.name not in entry_points:
            function.linkage = Linkage.internal  # so that LLVM may change how it is called, or drop it


class RuleCompiler(Compiler):
    def compile_extra(self, function: Any) -> Any:
        context = self.state.targetctx
        self.state.library = _RuleLibrary(context.codegen(), function.__qualname__)
        # There is no machine code. Numba needs only a key to file the function under.
        self.state.targetctx = context.subtarget(get_executable=lambda *_: object())
        return super().compile_extra(function)


class KernelCompiler(Compiler):
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _KernelLibrary(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        was_collecting = gc.isenabled()
        gc.disable()  # nearly all that Numba makes is kept, and looking through it takes a tenth of the time
        try:
            return super().compile_extra(function)
        finally:
            if was_collecting:
                gc.enable()
