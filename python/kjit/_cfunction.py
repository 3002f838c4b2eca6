"""A kernel that is declared and called as a function of ctypes is."""

from __future__ import annotations

import ctypes
import inspect
import warnings
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from . import _ctypes
from ._adapters import register_adapter
from ._core import Kernel, Pointer, Type
from ._errors import ArgumentError, UsageError

# A restype that nobody has set. None would mean that the result is dropped.
AS_COMPILED: Any = ...

_ErrorCheck = Callable[[Any, "Function", tuple[Any, ...]], Any]


class Function:
    """What `kjit.load` gives. docs/pyop2.md describes it."""

    # With a slot for __call__, most calls reach the kernel with no Python frame.
    __slots__ = ("__call__", "__dict__", "__weakref__")
    __call__: Callable[..., Any]

    def __init__(self, kernel: Kernel) -> None:
        self.kernel = kernel
        self.__name__ = kernel.name
        self._argtypes: tuple[Any, ...] | None = None
        self._restype = AS_COMPILED
        self._errcheck: _ErrorCheck | None = None
        self._update()

    def __repr__(self) -> str:
        return f"<kjit function {self.kernel.signature}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return declare, (self.kernel, self._argtypes, self._restype)

    @property
    def __signature__(self) -> inspect.Signature:
        return inspect.signature(self.kernel)

    @property
    def _as_parameter_(self) -> object:
        """What ctypes passes for it, as in `ctypes.cast(f, ctypes.c_void_p)`."""
        try:
            return self.kernel.ctypes
        except UsageError:
            return ctypes.c_void_p(self.kernel.address)

    @property
    def argtypes(self) -> tuple[Any, ...] | None:
        """The parameters in types of ctypes. Setting them checks them."""
        return self._argtypes

    @argtypes.setter
    def argtypes(self, argtypes: Iterable[Any] | None) -> None:
        if argtypes is not None and not np.iterable(argtypes):
            raise ArgumentError(f"argtypes must be a list, but got {_name(argtypes)}")
        declared = None if argtypes is None else tuple(argtypes)
        if declared is not None:
            _check_argtypes(self.kernel, declared)
        self._argtypes = declared
        self._update()

    @property
    def restype(self) -> Any:
        """The result in a type of ctypes, or None to drop it. Setting it checks it."""
        return self._restype

    @restype.setter
    def restype(self, restype: Any) -> None:
        self._declare_result(restype, stacklevel=3)

    @property
    def errcheck(self) -> _ErrorCheck | None:
        """A function of a call's result, this object and the arguments."""
        return self._errcheck

    @errcheck.setter
    def errcheck(self, errcheck: _ErrorCheck | None) -> None:
        self._errcheck = errcheck
        self._update()

    def _declare_result(self, restype: Any, stacklevel: int) -> None:
        real = self.kernel.return_type
        if restype is not None and restype is not AS_COMPILED:
            claim = f"restype is {_name(restype)}, but '{self.__name__}' returns"
            if real.kind == "void":
                message = f"{claim} void, so its calls give None"
                warnings.warn(message, stacklevel=stacklevel)
            elif not _may_return(restype, real):
                raise ArgumentError(f"{claim} '{real.name}'")
        self._restype = restype
        self._update()

    def _update(self) -> None:
        """Choose the shortest way from a call to the kernel."""
        declared = self._argtypes or ()
        addresses = [i for i, ctype in enumerate(declared) if _takes_address(ctype)]
        self._call = self.kernel._in_dialect(addresses=addresses)
        self._finish = _finisher(self._restype, self.kernel.return_type)
        if self._finish or self._errcheck or any(map(_changes_arguments, declared)):
            self.__call__ = self._call_converting
        else:
            self.__call__ = self.kernel._in_dialect(
                addresses=addresses, refused=self._retry
            )

    def _retry(
        self, _: ArgumentError, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> Any:
        return self._call_converting(*args, **kwargs)

    def _call_converting(self, /, *args: Any, **kwargs: Any) -> Any:
        result = self._call(*map(self._convert, range(len(args)), args), **kwargs)
        if self._finish:
            result = self._finish(result)
        return self._errcheck(result, self, args) if self._errcheck else result

    def _convert(self, index: int, value: Any) -> Any:
        """Do what ctypes does to an argument, and a kernel does not."""
        declared = self._argtypes or ()
        ctype: Any = declared[index] if index < len(declared) else None
        if _has_own_from_param(ctype):
            value = self._apply_from_param(index, ctype, value)
        while not isinstance(value, Function) and hasattr(value, "_as_parameter_"):
            value = value._as_parameter_
        if _is_subclass(ctype, ctypes._Pointer) and isinstance(value, ctype._type_):
            return ctypes.byref(value)
        if ctype is ctypes.c_char:
            text = value.value if isinstance(value, ctypes.c_char) else value
            if isinstance(text, bytes) and len(text) == 1:
                is_signed = self.kernel.params[index].type.dtype.kind != "u"
                return int.from_bytes(text, "little", signed=is_signed)
        return value

    def _apply_from_param(self, index: int, ctype: Any, value: Any) -> Any:
        try:
            converted = ctype.from_param(value)
        except (TypeError, ValueError) as error:
            raise ArgumentError(
                f"cannot call '{self.__name__}': {_describe(self.kernel, index)}, "
                f"but its argtype refuses this: {error}"
            ) from error
        # ndpointer gives a bare address, where the array has more to check.
        is_array = isinstance(value, np.ndarray)
        is_same = is_array and getattr(converted, "_arr", None) is value
        return value if is_same else converted


register_adapter(Function, lambda function, _: function.kernel)


def declare(kernel: Kernel, argtypes: Iterable[Any] | None, restype: Any) -> Function:
    """Make a function with these types. A warning names the caller's caller."""
    function = Function(kernel)
    function.argtypes = argtypes
    function._declare_result(restype, stacklevel=4)
    return function


def _name(ctype: object) -> str:
    return ctype.__name__ if isinstance(ctype, type) else repr(ctype)


def _describe(kernel: Kernel, index: int) -> str:
    param = kernel.params[index]
    name = f" ('{param.name}')" if param.name else ""
    return f"parameter {index + 1}{name} is '{param.type.name}'"


def _is_subclass(ctype: object, base: Any) -> bool:
    return isinstance(ctype, type) and issubclass(ctype, base)


# Arguments.


def _has_own_from_param(ctype: object) -> bool:
    from_param = getattr(ctype, "from_param", None)
    return from_param is not None and not inspect.isbuiltin(from_param)


def _changes_arguments(ctype: Any) -> bool:
    """Whether a kernel would take an argument, but not as ctypes does."""
    # For a POINTER(c_void_p), ctypes passes where a c_void_p is, not its value.
    return _has_own_from_param(ctype) or (
        _is_subclass(ctype, ctypes._Pointer)
        and _is_subclass(ctype._type_, (ctypes.c_void_p, ctypes.c_char_p))
    )


def _takes_address(ctype: object) -> bool:
    return _is_subclass(ctype, ctypes.c_void_p)


def _check_argtypes(kernel: Kernel, declared: tuple[Any, ...]) -> None:
    if len(declared) != len(kernel.params):
        raise ArgumentError(
            f"argtypes has a length of {len(declared)}, but the parameters of "
            f"'{kernel.signature}' number {len(kernel.params)}"
        )
    for index, (ctype, param) in enumerate(zip(declared, kernel.params, strict=True)):
        # What a class that is not of ctypes gives is checked at each call.
        is_foreign = _has_own_from_param(ctype) and not hasattr(ctype, "from_buffer")
        if not is_foreign and not _fits(ctype, param.type):
            raise ArgumentError(
                f"argtypes does not fit '{kernel.name}': {_describe(kernel, index)}, "
                f"but it says {_name(ctype)}"
            )


def _fits(ctype: Any, real: Type) -> bool:
    """Do as `matches` does, for the types that only a declaration can have."""
    # A kernel may run without the GIL, so it has no use for an object.
    if ctype is ctypes.py_object:
        return False
    pointee = real.element if real.kind == "pointer" else None
    if pointee is None or pointee.kind == "void":
        is_array = pointee is not None and _is_subclass(ctype, ctypes.Array)
        return is_array or _ctypes.matches(ctype, real)
    if _is_subclass(ctype, _ctypes._FUNCTION):
        return (
            pointee.kind == "function"
            and len(ctype._argtypes_) == len(pointee.fields)
            and all(map(_fits, ctype._argtypes_, (f.type for f in pointee.fields)))
            and pointee.element is not None
            and _fits(ctype._restype_, pointee.element)
        )
    element = _element_of(ctype)
    if element and pointee.kind in {"opaque", "function"}:
        return pointee.kind == "opaque" and issubclass(element, ctypes.Structure)
    return _ctypes.matches(ctypes.POINTER(element) if element else ctype, real)


def _element_of(ctype: Any) -> Any:
    """Give the innermost type that a pointer or an array says it has, or None."""
    if _is_subclass(ctype, ctypes.c_char_p):
        return ctypes.c_char
    if _is_subclass(ctype, ctypes.c_wchar_p):
        return ctypes.c_int
    if _is_subclass(ctype, (ctypes._Pointer, ctypes.Array)):
        element = ctype._type_
        return _element_of(element) if issubclass(element, ctypes.Array) else element
    # That of ndpointer. Its other dtypes are left to the check of each call.
    dtype = getattr(ctype, "_dtype_", None)
    if isinstance(dtype, np.dtype) and dtype.char in "?bBhHiIlLqQfd":
        return np.ctypeslib.as_ctypes_type(dtype)
    return None


# Results.


def _may_return(restype: Any, real: Type) -> bool:
    # A kernel gives such a result as text, without its address.
    pointee = real.element if real.kind == "pointer" else None
    if pointee is not None and pointee.kind == "char" and pointee.is_const:
        return _is_subclass(restype, ctypes.c_char_p)
    return not _is_subclass(restype, ctypes.Array) and _fits(restype, real)


def _finisher(restype: Any, real: Type) -> Callable[[Any], Any] | None:
    """Give what turns a kernel's result into that of ctypes, if they differ."""
    if restype is AS_COMPILED or real.kind == "void":
        return None
    if restype is None:
        return lambda _: None
    if issubclass(restype, ctypes.c_char):
        return lambda code: bytes([code & 0xFF])
    if issubclass(restype, ctypes.Structure | ctypes.Union):
        return lambda record: _to_record(restype, record)
    if real.kind == "pointer":
        return lambda pointer: _to_pointer(restype, pointer)
    return None


def _to_record(restype: Any, record: Any) -> Any:
    # A struct with bit-fields comes as a dict.
    if isinstance(record, dict):
        return restype(**record)
    return restype.from_buffer_copy(record.tobytes())


def _to_pointer(restype: Any, pointer: Pointer | str | None) -> Any:
    if isinstance(pointer, str):
        return pointer.encode(errors="surrogateescape")
    typed = ctypes.cast(0 if pointer is None else pointer.address, restype)
    return typed.value if restype.__base__ is ctypes._SimpleCData else typed
