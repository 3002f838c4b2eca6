"""An in-process JIT for C, C++, CUDA and OpenCL kernels, with checked calls.

mod = kjit.compile("double add(double a, double b) { return a + b; }")
mod.add(1, 2)
"""

import importlib
from typing import TYPE_CHECKING

from . import _core
from ._adapters import register_adapter
from ._compile import (
    cache_info,
    clear_cache,
    compile,
    compile_all,
    compile_async,
    device,
    devices,
    load_artifact,
)
from ._core import (
    Allocation,
    Array,
    CacheInfo,
    Device,
    DeviceInfo,
    Event,
    Field,
    Global,
    Job,
    Kernel,
    Loan,
    Module,
    Omitted,
    Param,
    Plan,
    Pointer,
    Queue,
    Result,
    Session,
    Timer,
    Timing,
    Token,
    Type,
    array,
    asarray,
    empty,
    local,
    omitted,
    zeros,
)
from ._errors import (
    ArgumentError,
    CompileError,
    DeviceError,
    Error,
    LinkError,
    SlowdownError,
    UnknownAttributeError,
    UnknownNameError,
    UsageError,
)

__version__ = _core.version()

__all__ = [
    "Allocation",
    "ArgumentError",
    "Array",
    "BenchOptions",
    "CacheInfo",
    "Comparison",
    "CompileError",
    "Device",
    "DeviceError",
    "DeviceInfo",
    "Diagnostic",
    "Error",
    "Event",
    "Field",
    "Function",
    "Global",
    "Job",
    "Kernel",
    "Library",
    "LinkError",
    "Loan",
    "Loop",
    "Measurement",
    "Module",
    "Omitted",
    "Param",
    "Plan",
    "Pointer",
    "Progress",
    "Queue",
    "Record",
    "Report",
    "Result",
    "Session",
    "SlowdownError",
    "Timer",
    "Timing",
    "Token",
    "Tuning",
    "Type",
    "UnknownAttributeError",
    "UnknownNameError",
    "UsageError",
    "Variant",
    "array",
    "asarray",
    "benchmark",
    "best_params",
    "cache_info",
    "clear_cache",
    "compile",
    "compile_all",
    "compile_async",
    "device",
    "devices",
    "empty",
    "find_tuning",
    "load",
    "load_artifact",
    "local",
    "omitted",
    "register_adapter",
    "sweep",
    "tune",
    "with_timer",
    "zeros",
]

# Tracebacks and pickles then have the names that users know, which stay.
for _name, _value in list(globals().items()):
    if _name in __all__ and isinstance(_value, type):
        _value.__module__ = __name__

if TYPE_CHECKING:
    from . import kernel_tuner as kernel_tuner
    from . import loopy as loopy
    from . import opencl as opencl
    from . import pystencils as pystencils
    from ._bench import BenchOptions, benchmark, sweep, with_timer
    from ._cfunction import Function
    from ._diagnostic import Diagnostic
    from ._pyop2 import Library, load
    from ._records import Record
    from ._report import Comparison, Loop, Measurement, Report
    from ._tune import best_params, find_tuning, tune
    from ._tuning import Progress, Tuning, Variant
else:
    _ON_FIRST_USE = {
        "._bench": ("BenchOptions", "benchmark", "sweep", "with_timer"),
        "._cfunction": ("Function",),
        "._diagnostic": ("Diagnostic",),
        "._pyop2": ("Library", "load"),
        "._records": ("Record",),
        "._report": ("Comparison", "Loop", "Measurement", "Report"),
        "._tune": ("best_params", "find_tuning", "tune"),
        "._tuning": ("Progress", "Tuning", "Variant"),
    }

    def __getattr__(name: str) -> object:
        """Import a plug-in, or a part that few need, when it is first used."""
        if name in {"kernel_tuner", "loopy", "opencl", "pystencils"}:
            return importlib.import_module(f".{name}", __name__)
        for module, names in _ON_FIRST_USE.items():
            if name in names:
                return getattr(importlib.import_module(module, __name__), name)
        raise AttributeError(f"module 'kjit' has no attribute {name!r}")

    def __dir__() -> list[str]:
        """List those parts too, but no plug-in, whose library may be absent."""
        return sorted({*__all__, *(name for name in globals() if name[0] == "_")})
