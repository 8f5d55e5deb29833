"""From Numba's intermediate code to a linked module. The code is the same in every export, and is cached."""

import importlib.util
import inspect
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import llvmlite.binding as llvm
import numba
from llvmlite import ir

from morpork.agents._champion.planner import SOURCES as PLANNER_SOURCES
from morpork.agents._wasm import functions
from morpork.common import InputError, MorporkError, write_atomically
from morpork.envs.internal.board_writing import SOURCES as WRITER_SOURCES
from morpork.envs.internal.compiled import cache_folder, whole_program

_SOURCES = (*PLANNER_SOURCES, *WRITER_SOURCES, Path(functions.__file__), Path(__file__))
_TRIPLE = "wasm32-unknown-unknown"
_FEATURES = "+simd128,+bulk-memory,+nontrapping-fptoint,+sign-ext"  # every browser has had these since 2023
_STACK_BYTES = 1 << 20  # the planner's recursion is bounded, and takes a small part of it
_MEMORY = {"work": functions.WORK, "data": functions.DATA, "texts": functions.TEXTS}
_BYTE, _INT32 = ir.IntType(8), ir.IntType(32)
_ALIGNMENT = 64
# LLVM would take these flags one by one, and its optimizer joins narrower casts, so they are split after it.
_WIDE_MASK = re.compile(r"(?P<result>%\S+) = bitcast <(?P<lanes>32|48|64) x i1> (?P<flags>%\S+) to i\d+")
_MASK_LANES = 16


def check_linker() -> None:
    if not importlib.util.find_spec("ziglang"):
        raise InputError('a .wasm export needs an extra; in a clone, run: pip install ".[wasm]"')


def _machine() -> Any:
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    return llvm.Target.from_triple(_TRIPLE).create_target_machine(
        features=_FEATURES, opt=3, codemodel="default"
    )


def _for_wasm(module: Any, machine: Any) -> Any:
    module.triple, module.data_layout = _TRIPLE, str(machine.target_data)
    return module


def _exports(compiled: dict[str, Any]) -> ir.Module:
    """Functions of 32-bit numbers, each of which calls its rule in Numba's way."""
    module = ir.Module()
    memory = [ir.GlobalVariable(module, _BYTE, name) for name in _MEMORY]
    for name, result in compiled.items():
        context, description = result.target_context, result.fndesc
        given = description.argtypes[len(memory) :]
        export = ir.Function(module, ir.FunctionType(_INT32, [_INT32] * len(given)), name)
        builder = ir.IRBuilder(export.append_basic_block())
        numbers = [builder.sext(each, ir.IntType(64)) for each in export.args]
        arguments = [
            builder.bitcast(each, context.get_value_type(kind))
            for each, kind in zip([*memory, *numbers], description.argtypes, strict=True)
        ]
        rule = context.declare_function(module, description)
        _, value = context.call_conv.call_function(
            builder, rule, description.restype, description.argtypes, arguments
        )
        builder.ret(builder.trunc(value, _INT32))
    return module


def _in_pieces(cast: re.Match[str]) -> str:
    """A wide vector of flags as a number, sixteen at a time."""
    result, lanes, flags = cast["result"], int(cast["lanes"]), cast["flags"]
    name, lines, total = f"%piece{cast.start()}", [], "0"
    for first in range(0, lanes, _MASK_LANES):
        picks, at = ", ".join(f"i32 {first + lane}" for lane in range(_MASK_LANES)), f"{name}.{first}"
        lines += [
            f"{at}.flags = shufflevector <{lanes} x i1> {flags}, <{lanes} x i1> poison, <16 x i32> <{picks}>",
            f"{at}.bits = bitcast <16 x i1> {at}.flags to i16",
            f"{at}.wide = zext i16 {at}.bits to i{lanes}",
            f"{at}.moved = shl i{lanes} {at}.wide, {first}",
            f"{at} = or i{lanes} {total}, {at}.moved",
        ]
        total = at
    return "\n".join([*lines, f"{result} = or i{lanes} {total}, 0"])


def _compile(machine: Any) -> bytes:
    compiled, records = {}, [numba.from_dtype(kind) for kind in _MEMORY.values()]
    for function in functions.EXPORTED:
        rule: Any = function
        numbers = len(inspect.signature(rule.py_func).parameters) - len(records)
        rule.compile(signature := (*records, *[numba.int64] * numbers))
        compiled[rule.__name__] = rule.overloads[signature]
    module = llvm.parse_assembly(str(_exports(compiled)))
    whole_program(module, [result.library for result in compiled.values()])
    for variable in module.global_variables:
        if not variable.is_declaration:
            variable.linkage = (
                llvm.Linkage.internal
            )  # LLVM aborts on Numba's common ones, which nothing reads
    passes = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(3))
    passes.getModulePassManager().run(_for_wasm(module, machine), passes)
    return machine.emit_object(llvm.parse_assembly(_WIDE_MASK.sub(_in_pieces, str(module))))


def _code(machine: Any) -> bytes:
    path = cache_folder(*_SOURCES) / "module.o"
    if not path.exists():
        print("morpork: compiling for WebAssembly. This happens once, and takes a minute.", file=sys.stderr)
        write_atomically(path, _compile(machine))
    return path.read_bytes()


def _memory(machine: Any, data: bytes, texts: bytes) -> bytes:
    module = ir.Module()
    for name, content in {"work": None, "data": data, "texts": texts + b"\0"}.items():
        kind = ir.ArrayType(_BYTE, len(content) if content else functions.WORK.itemsize)
        variable = ir.GlobalVariable(module, kind, name)
        variable.initializer, variable.align = kind(bytearray(content) if content else None), _ALIGNMENT
    return machine.emit_object(_for_wasm(llvm.parse_assembly(str(module)), machine))


def linked_module(data: bytes, texts: bytes) -> bytes:
    """With these as the start of its DATA and TEXTS. Its memory has a fixed size, and it imports nothing."""
    if numba.config.DISABLE_JIT:
        raise InputError("a .wasm export is compiled by Numba, so NUMBA_DISABLE_JIT must not be set")
    machine = _machine()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "code.o").write_bytes(_code(machine))
        Path(folder, "memory.o").write_bytes(_memory(machine, data, texts))
        options = ["--no-entry", "--strip-all", "--stack-first", "-z", f"stack-size={_STACK_BYTES}"]
        options += [f"--export={function.__name__}" for function in functions.EXPORTED]
        command = [
            sys.executable,
            "-m",
            "ziglang",
            "wasm-ld",
            *options,
            "code.o",
            "memory.o",
            "-o",
            "out.wasm",
        ]
        done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", errors="replace")
        if done.returncode:
            raise MorporkError(f"the linker failed: {done.stderr.strip()}")
        return Path(folder, "out.wasm").read_bytes()
