"""The generated code of one entry point, for one set of types."""

from __future__ import annotations

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import loopy as lp
import numpy as np
from loopy.target.execution import get_highlighted_code

import kjit

from ._caches import remember
from ._contract import contract
from ._functions import define

if TYPE_CHECKING:
    from collections.abc import Callable

    from ._interface import Interface
    from ._target import Target

_EXTENSIONS = {"c": "c", "cuda": "cu", "opencl": "cl"}
_MAX_MODULES = 16

# loopy includes PyOpenCL's own Random123 only for its own target.
_RANDOM123 = {
    f"Random123/{name}.h": f"#include <pyopencl-random123/{name}.cl>\n"
    for name in ("philox", "threefry")
}


def _default_flags(lang: str) -> list[str]:
    if lang == "c":
        # Without fused operations, the bits are those of loopy's own C target.
        # Its helpers for reductions are `inline`, with no other definition.
        return ["-std=c99", "-ffp-contract=off", "-fgnu89-inline"]
    if lang == "cuda":
        # Complex products and quotients then call no library.
        return ["-default-device", "-fcx-fortran-rules"]
    return kjit.opencl._header_flags("-I")


def _own_flags(options: lp.Options) -> list[str]:
    """Split ``build_options`` as PyOpenCL does, where one may be ``"-D N=4"``."""
    given = options.build_options
    words = [given] if isinstance(given, str) else given or []
    return [flag for word in words for flag in _split(word)]


def _split(word: str) -> list[str]:
    head, _, tail = word.partition(" ")
    is_several = tail and (len(head) == 2 or tail.lstrip().startswith("-"))
    return shlex.split(word) if is_several else [word]


def _show(text: str, where: object, options: lp.Options, *, is_python: bool) -> None:
    """Write as the options ``write_code`` and ``write_wrapper`` say."""
    if isinstance(where, (str, Path)):
        Path(where).write_text(text)
    elif options.allow_terminal_colors:
        print(get_highlighted_code(text, is_python))  # noqa: T201
    else:
        print(text)  # noqa: T201


class Program:
    """Source, and the modules that have been compiled of it."""

    def __init__(
        self, t_unit: lp.TranslationUnit, entrypoint: str, device: str
    ) -> None:
        generated: Any = lp.generate_code_v2(t_unit)
        self.t_unit = t_unit
        self.options = t_unit[entrypoint].options
        self._host = generated.host_programs[entrypoint]
        self.interface: Interface = self._host.ast.interface

        self._device = device
        self.lang = cast("Target", t_unit.target).lang
        self._file = f"{entrypoint}.{_EXTENSIONS[self.lang]}"
        self._source: str = generated.device_code()
        self._modules: dict[object, kjit.Module] = {}
        if self.options.write_code:
            _show(self._source, self.options.write_code, self.options, is_python=False)
        if self.options.edit_code:
            from pytools import invoke_editor

            self._source = invoke_editor(self._source, self._file)

    def show_wrapper(self, wrapper: str) -> None:
        """Write all that stands between a call and the device's code."""
        parts = []
        for subkernel in self.interface.subkernels:
            arrays = self.interface.arrays.values()
            text = contract(subkernel, arrays, scratch=self.interface.temporaries)
            lines = [f"The contract of {subkernel.name}:", *text.splitlines()]
            parts.append("# " + "\n#   ".join(lines))
        if self.interface.needs_host_code:
            parts.append(str(self._host.ast))
        text = "\n\n".join([*parts, wrapper])
        _show(text, self.options.write_wrapper, self.options, is_python=True)

    def host_function(self) -> Callable[..., None]:
        """Give the function of `_host.HostFunction`."""
        return define(str(self._host.ast), self._host.name, _lpy_np=np)

    def module(self, device: kjit.Device | None, *, restrict: bool) -> kjit.Module:
        """Compile for the context of `device`, or for any that the target allows."""
        key = device and device.native, restrict
        if (module := self._modules.get(key)) is not None:
            return module
        source = self._source
        module = kjit.compile(
            source if restrict else source.replace("__restrict__", ""),
            name=self._file,
            device=device or self._device,
            lang=self.lang,
            flags=_default_flags(self.lang) + _own_flags(self.options),
            headers=_RANDOM123
            if self.lang == "opencl" and "<Random123/" in source
            else {},
        )
        remember(self._modules, key, module, _MAX_MODULES)
        return module
