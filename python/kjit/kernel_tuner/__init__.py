"""Kernel Tuner's `PythonKernel`, on kjit. docs/kernel-tuner.md describes it."""

import contextlib
import os
import re
from collections.abc import Mapping, Sequence
from typing import Any, Literal, cast

import numpy as np
import numpy.typing as npt

import kjit

from . import _configuration as configuration
from ._argument import DeviceCopy, on_host
from ._configuration import Divisor, Params, ProblemSize, Source

__all__ = ["PythonKernel"]

# Kernel Tuner's `lang` also picks among its bindings to CUDA.
_LANGUAGES = {
    "C": "c++",
    "OPENCL": "opencl",
    **dict.fromkeys(("CUDA", "CUPY", "NVCUDA", "PYCUDA"), "cuda"),
}


class PythonKernel:
    """A CUDA, OpenCL or C kernel with fixed parameters, as a Python function.

    It takes what ``kernel_tuner.kernelbuilder.PythonKernel`` takes. The arrays
    among `arguments` are copied to the device at once. Each call copies those that
    `inputs` marks again, and returns new arrays for those that `outputs` marks.
    With ``device="cpu"``, CUDA and OpenCL kernels run on the CPU.
    """

    def __init__(
        self,
        kernel_name: str,
        kernel_string: Source | Sequence[Source],
        problem_size: ProblemSize,
        arguments: Sequence[Any],
        params: Mapping[str, Any] | None = None,
        inputs: Sequence[bool] | None = None,
        outputs: Sequence[bool] | None = None,
        device: int | Literal["cpu"] = 0,
        platform: int = 0,
        block_size_names: Sequence[str] | None = None,
        grid_div_x: "Divisor | None" = None,
        grid_div_y: "Divisor | None" = None,
        grid_div_z: "Divisor | None" = None,
        verbose: bool = True,
        lang: str | None = None,
        results_file: str | os.PathLike[str] | None = None,
    ) -> None:
        del verbose  # What Kernel Tuner prints and skips is an error here.
        self.inputs = _marks("inputs", inputs, len(arguments))
        self.outputs = _marks("outputs", outputs, len(arguments))
        self.params: Params = dict(params or {})

        sources = _sources(kernel_string)
        language = _language(lang, sources[0], self.params)
        device_name = _device_name(language, device, platform)
        if results_file:
            self.params.update(_best_params(results_file, device_name, problem_size))

        divisors = grid_div_x, grid_div_y, grid_div_z
        geometry = configuration.find_geometry(
            problem_size, self.params, block_size_names, divisors
        )
        macros = configuration.macros(self.params, geometry)
        name = configuration.substitute(kernel_name, self.params)
        self._kernel = _compile(
            name, sources, self.params, macros, device_name, language
        )
        if language != "c++":
            self._kernel = self._kernel.using(grid=geometry.grid, block=geometry.block)

        if len(arguments) > len(self._kernel.params):
            raise kjit.ArgumentError(
                f"got {len(arguments)} arguments for {self._kernel.signature}"
            )
        self._device = kjit.device(device_name)
        self._copies: dict[int, DeviceCopy] = {}
        self._values = [self._place(i, on_host(a), a) for i, a in enumerate(arguments)]
        # This makes a call's checks, so that a mistake shows where it was made.
        self._kernel.explain(*self._values)

    def __call__(self, *args: Any) -> list[npt.NDArray[Any]]:
        """Upload the inputs, run the kernel, and give the outputs as new arrays."""
        return self.run_kernel(args)

    def run_kernel(self, args: Sequence[Any]) -> list[npt.NDArray[Any]]:
        """Make a call with a list of arguments."""
        count = len(self._values)
        if len(args) > count or any(self.inputs[len(args) :]):
            raise kjit.ArgumentError(
                f"'{self._kernel.name}' was set up for {count} arguments, "
                f"but got {len(args)}"
            )
        arrays = {i: on_host(arg) for i, arg in enumerate(args) if self.inputs[i]}
        for index, array in arrays.items():
            # None would reach the kernel as a null pointer.
            if index in self._copies and (array is not None or args[index] is None):
                self._copies[index].check(array)
        values = self._values.copy()
        for index, array in arrays.items():
            values[index] = self._place(index, array, args[index])
        self._kernel(*values)
        return [
            copy.download(arrays.get(index))
            for index, copy in sorted(self._copies.items())
            if self.outputs[index] and values[index] is copy.array
        ]

    def _place(
        self, index: int, array: npt.NDArray[Any] | None, given: object
    ) -> object:
        """Put a host array on the device, and give what to pass to the kernel."""
        param = self._kernel.params[index]
        if array is None or param.type.kind != "pointer":
            # A value that is kept must not follow the caller's later changes.
            return given.copy() if isinstance(given, np.ndarray | np.void) else given
        if index in self._copies:
            self._copies[index].upload(array)
        else:
            self._copies[index] = DeviceCopy(array, param.name, self._device)
        return self._copies[index].array


def _marks(name: str, given: Sequence[bool] | None, count: int) -> list[bool]:
    if given is None or len(given) == 0:
        return [True] * count
    if len(given) != count:
        raise kjit.UsageError(f"{name} has {len(given)} entries for {count} arguments")
    return [bool(mark) for mark in given]


def _sources(given: Source | Sequence[Source]) -> Sequence[Source]:
    is_one = isinstance(given, str) or not isinstance(given, Sequence)
    sources = cast("Sequence[Source]", [given] if is_one else given)
    if not sources or not all(map(configuration.is_file, sources[1:])):
        raise kjit.UsageError("a list of sources has the kernel's, and then only files")
    return sources


def _language(lang: str | None, source: Source, params: Params) -> str:
    lang = lang or configuration.detect_language(configuration.read(source, params))
    if lang.upper() not in _LANGUAGES:
        raise kjit.UsageError(f"lang is {lang!r}, but kjit runs CUDA, OpenCL and C")
    return _LANGUAGES[lang.upper()]


def _device_name(language: str, device: int | str, platform: int) -> str:
    if language == "c++" or device == "cpu":
        return "cpu"
    return f"cuda:{device}" if language == "cuda" else f"opencl:{platform}:{device}"


def _best_params(
    path: str | os.PathLike[str], device: str, problem_size: ProblemSize
) -> Params:
    """Look up the best parameters in a file from Kernel Tuner's `store_results`."""
    from kernel_tuner.integration import TuneResults

    product = next((d.description for d in kjit.devices() if d.name == device), "")
    key = re.sub("[^0-9a-zA-Z]+", "_", product.strip())
    best: Params = TuneResults(path).get_best_config(key, problem_size)
    # For a problem size that it knows, Kernel Tuner 1.5 gives the whole record.
    return dict(best.get("tunable_parameters", best))


def _compile(
    name: str,
    sources: Sequence[Source],
    params: Params,
    macros: Mapping[str, str],
    device: str,
    lang: str,
) -> kjit.Kernel:
    main, *others = sources
    text = configuration.define(configuration.read(main, params), macros)
    headers = {
        str(file): configuration.drop_unrolling(
            configuration.read(file, params), macros
        )
        for file in others
    }
    flags = ["-idirafter", "."]
    if lang == "opencl":
        # Kernel Tuner's builds find these too.
        flags += kjit.opencl._header_flags("-idirafter")
    if lang == "c++" and any("#pragma omp" in t for t in (text, *headers.values())):
        flags.append("-fopenmp")

    def compile_as(lang: str) -> kjit.Kernel:
        module = kjit.compile(
            text,
            device=device,
            lang=lang,
            flags=flags,
            name=str(main) if configuration.is_file(main) else None,
            headers=headers,
            kernels=[name],
        )
        return module[name]

    try:
        return compile_as(lang)
    except kjit.CompileError:
        # Kernel Tuner's C is C++, which has no `restrict` and no implicit casts.
        if lang == "c++":
            with contextlib.suppress(kjit.Error):
                return compile_as("c")
        raise
