"""A JIT for pystencils and lbmpy. docs/pystencils.md describes it."""

from collections.abc import Iterable
from contextlib import AbstractContextManager, ExitStack
from typing import Literal

from pystencils import CreateKernelConfig, Target
from pystencils.codegen import GpuKernel, Kernel
from pystencils.jit import JitBase
from pystencils.jit.error import JitError

import kjit
from kjit._given import split_flags

from ._cpu import CPUWrapper
from ._cuda import CUDAWrapper
from ._program import MissingArgumentError, Program

__all__ = ["Jit", "MissingArgumentError"]


class Jit(JitBase):
    """Compiles pystencils' kernels for the CPU and CUDA, within the process.

    Give it to ``CreateKernelConfig(jit=...)``. `flags` come after its own. With
    ``device="cpu"``, kernels for CUDA run on the CPU.
    """

    def __init__(
        self, flags: str | Iterable[str] = (), device: Literal["cpu"] | None = None
    ) -> None:
        if device not in {"cpu", None}:
            raise kjit.UsageError(
                f"device is 'cpu' or None, not {device!r}: a kernel for CUDA "
                "otherwise runs on the GPU that holds its arrays"
            )
        self._stays_on_cpu = device == "cpu"
        self._flags = tuple(split_flags(flags) if isinstance(flags, str) else flags)

    def compile(self, kernel: Kernel) -> CPUWrapper | CUDAWrapper:
        """Make a function of `kernel`, which takes its fields and symbols by name."""
        if not _is_supported(kernel.target):
            raise JitError(
                f"kjit runs kernels for the CPU and CUDA, not for {kernel.target}"
            )
        program = Program(kernel, self._flags, self._stays_on_cpu)
        if isinstance(kernel, GpuKernel):
            return CUDAWrapper(kernel, program, {})
        return CPUWrapper(kernel, program, {})

    def make_default(self) -> AbstractContextManager[object]:
        """Use this JIT for the kernels that are created from now on without one.

        Boundary handling and much of lbmpy create kernels from configurations of
        their own. In a ``with`` statement, the change ends with the block.
        """
        previous = CreateKernelConfig.get_jit

        def get_jit(config: CreateKernelConfig) -> JitBase:
            if config.jit is None and _is_supported(config.get_target()):
                return self
            return previous(config)

        # pystencils has no setting for its default.
        CreateKernelConfig.get_jit = get_jit  # type: ignore[assignment,method-assign]
        undo = ExitStack()
        undo.callback(setattr, CreateKernelConfig, "get_jit", previous)
        return undo


def _is_supported(target: Target) -> bool:
    return target.is_cpu() or target == Target.CUDA
