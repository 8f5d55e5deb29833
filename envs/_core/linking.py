"""Whole-program compilation for Numba.

Left alone, Numba optimizes each function together with a copy of all that it calls, and makes machine code of
the result. Code that is ten calls deep then goes through LLVM ten times. Here a rule stays plain IR, and only
a kernel is optimized, once, with every rule that it reaches.

A shared rule, such as a whole engine, has machine code of its own, and kernels call that by its address.
"""

import gc
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from llvmlite.binding import Linkage, add_symbol
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _Shared(NamedTuple):
    name: str  # Numba's, which differs from one process to the next
    symbol: str
    as_rule: Callable[[], Any]  # compiles it to plain IR


_SHARED: dict[Any, _Shared] = {}  # by library


def share(compiled: Any, symbol: str, load: Callable[[], Any], as_rule: Callable[[], Any]) -> None:
    """Kernels will call this code as `symbol`. One that is read from the cache first calls `load`."""
    library, name = compiled.library, compiled.fndesc.llvm_func_name
    add_symbol(symbol, library.get_pointer_to_function(name))
    library._reload_init.add(load)
    _SHARED[library] = _Shared(name, symbol, as_rule)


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


def _reached(libraries: Iterable[Any]) -> list[Any]:
    """Each once, and callers first: the linker passes over a Numba helper that nothing has called yet."""
    found: dict[Any, None] = {}

    def visit(callees: Iterable[Any]) -> None:
        for callee in callees:
            if callee not in found and isinstance(callee, _RuleLibrary):
                visit(callee._linking_libraries)
            found.setdefault(callee)

    visit(libraries)
    return list(reversed(found))


def _link(module: Any, libraries: Iterable[Any], renamed: dict[str, str]) -> None:
    for library in libraries:
        if isinstance(library, _RuleLibrary):
            module.link_in(library._final_module, preserve=True)
        elif library not in _SHARED:
            module.link_in(library._get_module_for_linking(), preserve=True)
    for function in module.functions:
        if function.is_declaration and function.name in renamed:
            function.name = renamed[function.name]


def _keep_only(module: Any, entry_points: set[str]) -> None:
    for function in _definitions(module):
        if function.name not in entry_points:
            function.linkage = Linkage.internal  # so that LLVM may change how it is called, or drop it


def _link_callees(library: Any, module: Any) -> None:
    entry_points, callees = {each.name for each in _definitions(module)}, _reached(library._linking_libraries)
    library._reload_init.update(*(callee._reload_init for callee in callees))
    _link(module, callees, {each.name: each.symbol for each in _SHARED.values()})
    _keep_only(module, entry_points)


def whole_program(module: Any, rules: Iterable[Any]) -> None:
    """Adds these rules' libraries and all that they call, shared ones too, for another kind of machine."""
    entry_points, callers = {each.name for each in _definitions(module)}, _reached(rules)
    shared = {_SHARED[each].name: _SHARED[each].as_rule() for each in callers if each in _SHARED}
    callees = _reached(each.library for each in shared.values())
    renamed = {name: each.fndesc.llvm_func_name for name, each in shared.items()}
    _link(module, (each for each in callers if each not in callees), renamed)
    _link(module, callees, {})
    _keep_only(module, entry_points)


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
