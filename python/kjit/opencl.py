"""OpenCL's handles and PyOpenCL's objects, into kjit and back out.

PyOpenCL's arrays, queues and events pass to kernels as they are, without these.
"""

from __future__ import annotations

import importlib.util
import operator
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, overload

from . import _core
from ._errors import ArgumentError

if TYPE_CHECKING:
    import numpy.typing as npt
    import pyopencl
    import pyopencl.array

__all__ = ["array", "buffer", "device", "export", "image", "sampler"]


def _handle(given: Any) -> int:
    try:
        return operator.index(getattr(given, "int_ptr", 0 if given is None else given))
    except TypeError:
        message = f"a '{type(given).__name__}' is not an OpenCL object or handle"
        raise ArgumentError(message) from None


def device(context: object = None, queue: object = None) -> _core.Device:
    """Give the device of a context and a queue, one of which may be None.

    Work on its arrays goes to that queue. Without one, kjit makes its own.
    """
    return _core.opencl_device(_handle(context), _handle(queue))


def array(
    device: object,
    mem: object,
    shape: int | Sequence[int],
    dtype: npt.DTypeLike,
    strides: Sequence[int] | None = None,
    offset: int = 0,
) -> _core.Array:
    """Share a part of a buffer, which it retains. Strides and offset are in bytes."""
    on = _core.as_device(device)
    return _core.opencl_array(on, _handle(mem), shape, dtype, strides, offset, mem)


def buffer(array: _core.Array) -> tuple[int, int]:
    """Give an array's cl_mem, valid while the array is held, and its byte offset."""
    return _core.opencl_buffer(array)


def image(mem: object) -> _core.Token:
    """Give a cl_mem as the argument for an image. It is not retained."""
    return _core.opencl_image(_handle(mem))


def sampler(sampler: object) -> _core.Token:
    """Give a cl_sampler as an argument. It is not retained."""
    return _core.opencl_sampler(_handle(sampler))


@overload
def export(ours: _core.Array) -> pyopencl.array.Array: ...
@overload
def export(ours: _core.Queue) -> pyopencl.CommandQueue: ...
@overload
def export(ours: _core.Event) -> pyopencl.Event: ...
def export(ours: object) -> object:
    """Give PyOpenCL's object for the same array, queue or event.

    An array has the queue of its device, and nothing is waited for.
    """
    import pyopencl.array

    if isinstance(ours, _core.Array):
        mem, offset = buffer(ours)
        # The lanes of a vector become an axis.
        element, lanes = ours.dtype.base, ours.dtype.shape
        return pyopencl.array.Array(
            export(ours.device.queue),
            ours.shape + lanes,
            element,
            strides=ours.strides + (element.itemsize,) * len(lanes),
            data=pyopencl.Buffer.from_int_ptr(mem) if mem else None,
            offset=offset,
        )
    if not isinstance(ours, _core.Queue | _core.Event):
        raise ArgumentError(f"cannot export a '{type(ours).__name__}' to PyOpenCL")
    if not ours.device.name.startswith("opencl"):
        raise ArgumentError(f"it is on {ours.device.name}, not on an OpenCL device")
    cls = pyopencl.Event if isinstance(ours, _core.Event) else pyopencl.CommandQueue
    return cls.from_int_ptr(ours.native)


def _header_flags(option: str) -> list[str]:
    """Have `option` name the folder of pyopencl-complex.h, if that is installed."""
    spec = importlib.util.find_spec("pyopencl")
    if spec is None or spec.origin is None:
        return []
    return [option, os.path.join(os.path.dirname(spec.origin), "cl")]


def _context_of(memory: Any) -> object:
    import pyopencl

    return getattr(memory, "context", None) or memory.get_info(
        pyopencl.mem_info.CONTEXT
    )


def _adapt_image(given: object, _: _core.Type | None) -> object:
    return image(given)


def _adapt_sampler(given: object, _: _core.Type | None) -> object:
    return sampler(given)


def _adapt_local(given: Any, wanted: _core.Type | None) -> object:
    size = (wanted and wanted.element and wanted.element.size) or 1
    count, rest = divmod(given.size, size)
    if rest:
        raise ArgumentError(f"got {given.size} bytes for elements of {size}")
    return _core.local(count)
