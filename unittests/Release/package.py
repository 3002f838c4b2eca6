"""The names and signatures of the Python package."""

import ast
import dataclasses
import importlib
import inspect
import pkgutil
import re
import sys
import textwrap
import types
import typing
from pathlib import Path
from typing import Literal

import facts

import kjit

# Users get objects of these, and cannot name them.
UNNAMED = {
    "kjit.pystencils.Jit.compile(cpu)": "kjit.pystencils._cpu:CPUWrapper",
    "kjit.pystencils.Jit.compile(gpu)": "kjit.pystencils._cuda:CUDAWrapper",
}
PROTOCOLS = re.compile(
    r"__(init|call|getitem|getattr|contains|iter|len|int|enter|exit"
    r"|array\w*|dlpack\w*|cuda\w*)__"
)


def load_stub():
    """kjit._core cannot be inspected. python/tests holds its stub against it."""
    stub = sys.modules["kjit._stub"] = types.ModuleType("kjit._stub")
    stub.__package__ = "kjit"
    text = Path(kjit._core.__file__).with_name("_core.pyi").read_text()
    exec(f"from __future__ import annotations\n{text}", vars(stub))
    return stub


STUB = load_stub()


def readable(thing):
    name = getattr(thing, "__name__", "")
    return getattr(STUB, name) if getattr(kjit._core, name, None) is thing else thing


def parts_of(annotation, names):
    """Give its Literals' values and its TypedDicts. Much cannot be evaluated."""
    if isinstance(annotation, typing.ForwardRef):
        annotation = annotation.__forward_arg__
    if typing.get_origin(annotation) is Literal:
        yield from typing.get_args(annotation)
    elif typing.is_typeddict(annotation):
        yield annotation
    elif isinstance(annotation, str):
        for node in ast.walk(ast.parse(annotation, mode="eval")):
            if isinstance(node, ast.Name) and node.id in names:
                # An alias may be recursive.
                others = dict(names)
                yield from parts_of(others.pop(node.id), others)
            elif (
                isinstance(node, ast.Subscript) and ast.unparse(node.value) == "Literal"
            ):
                yield from parts_of(eval(ast.unparse(node), {"Literal": Literal}), {})
    else:
        for argument in typing.get_args(annotation):
            yield from parts_of(argument, names)


def choices(path, annotation, names):
    parts = parts_of(annotation, names)
    return {f"{path} may be {part!r}": "" for part in parts if isinstance(part, str)}


def spelt_out(parameter, names):
    """Give the keywords that a `**options` of a TypedDict stands for."""
    options = filter(typing.is_typeddict, parts_of(parameter.annotation, names))
    if parameter.kind != parameter.VAR_KEYWORD or not (known := next(options, None)):
        return [parameter]
    return [
        inspect.Parameter(name, parameter.KEYWORD_ONLY, default=..., annotation=hint)
        for name, hint in known.__annotations__.items()
    ]


def plain(parameter):
    default = parameter.default
    if default is not parameter.empty and repr(default).startswith("<"):
        default = ...
    return parameter.replace(annotation=parameter.empty, default=default)


def read_function(path, function):
    names, signature = function.__globals__, inspect.signature(function)
    parameters = [
        each for p in signature.parameters.values() for each in spelt_out(p, names)
    ]
    text = str(inspect.Signature(map(plain, parameters)))
    found = {path: text.replace("=Ellipsis", "=...")}
    for parameter in parameters:
        found |= choices(f"{path}({parameter.name})", parameter.annotation, names)
    return found | choices(f"{path}()", signature.return_annotation, names)


def is_made_by_kjit_alone(cls):
    hints = getattr(cls.__init__, "__annotations__", {}).values()
    return dataclasses.is_dataclass(cls) or any("_core." in str(h) for h in hints)


def set_by(constructor):
    if constructor.__globals__ is vars(STUB):
        return []
    tree = ast.parse(textwrap.dedent(inspect.getsource(constructor)))
    return [
        node.attr
        for node in ast.walk(tree)
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
        if ast.unparse(node.value) == "self"
    ]


def read_members(path, cls, is_public):
    names, found = vars(sys.modules[cls.__module__]), {}
    fields = dict(vars(cls).get("__annotations__", {}))
    if "__init__" in vars(cls) and not dataclasses.is_dataclass(cls):
        fields |= dict.fromkeys(set_by(cls.__init__))
    for name, member in vars(cls).items():
        member = getattr(member, "__func__", member)
        if isinstance(member, property):
            fields[name] = member.fget.__annotations__.get("return")
            if member.fset and is_public(name):
                found[f"{path}.{name} may be set"] = ""
        elif inspect.isfunction(member) and is_public(name):
            found |= read_function(f"{path}.{name}", member)
    for name in filter(is_public, fields):
        found[f"{path}.{name}"] = "attribute"
        found |= choices(f"{path}.{name}", fields[name], names)
    return found


def read_class(path, real, is_named=True):
    cls = readable(real)
    package = cls.__module__.partition(".")[0]
    own = [c for c in cls.__mro__ if c.__module__.partition(".")[0] == package]
    # What a plug-in overrides is the other library's to promise.
    theirs = [c for c in cls.__mro__ if c not in own]

    def is_public(name):
        if name == "__init__":
            return is_named and not is_made_by_kjit_alone(cls)
        if name.startswith("_"):
            return PROTOCOLS.fullmatch(name)
        return not any(name in vars(base) for base in theirs)

    found = {path: "class"} if is_named else {}
    if issubclass(real, tuple):
        found[f"{path} unpacks"] = ", ".join(real._fields)
    for base in cls.__mro__[1:-1]:
        if base.__module__ in {package, "builtins", "collections.abc"}:
            found[f"{path} is a {base.__name__}"] = ""
    for base in reversed(own):
        found |= read_members(path, base, is_public)
    return found


def read_module(module):
    found = {}
    for name in module.__all__:
        path, thing = f"{module.__name__}.{name}", getattr(module, name)
        if isinstance(thing, type):
            found |= read_class(path, thing)
        elif inspect.isfunction(readable(thing)):
            found |= read_function(path, readable(thing))
        else:
            found[path] = "attribute"
    return found


def read():
    found = read_module(kjit)
    for module in pkgutil.iter_modules(kjit.__path__):
        if not module.name.startswith("_"):
            found |= read_module(importlib.import_module(f"kjit.{module.name}"))
    for path, name in UNNAMED.items():
        found |= read_class(path, pkgutil.resolve_name(name), is_named=False)
    return found


def parameters_of(text):
    names = {}
    exec(f"def f{text}: ...", names)
    return list(inspect.signature(names["f"]).parameters.values())


def judge(key, old, new):
    """A signature may change, if every call that it took means what it did."""
    if key not in old or not (old[key].startswith("(") and new[key].startswith("(")):
        return facts.only_additions(key, old, new)
    now, kept = parameters_of(new[key]), []
    for index, was in enumerate(parameters_of(old[key])):
        if was.kind in {was.VAR_POSITIONAL, was.VAR_KEYWORD}:
            found = [p for p in now if p.kind == was.kind]
        elif was.kind == was.KEYWORD_ONLY:
            by_name = {was.KEYWORD_ONLY, was.POSITIONAL_OR_KEYWORD}
            found = [p for p in now if p.name == was.name and p.kind in by_name]
        elif was.kind == was.POSITIONAL_ONLY:
            found = [p for p in now[index:][:1] if p.kind <= p.POSITIONAL_OR_KEYWORD]
        else:
            same = (was.name, was.kind)
            found = [p for p in now[index:][:1] if (p.name, p.kind) == same]
        if not found:
            return f"'{was.name}' cannot be passed as before"
        if was.default not in (was.empty, ..., found[0].default):
            return f"'{was.name}' has lost its default"
        if was.default is ... and found[0].default is was.empty:
            return f"'{was.name}' has lost its default"
        kept += found
    for added in now:
        is_variadic = added.kind in {added.VAR_POSITIONAL, added.VAR_KEYWORD}
        if added not in kept and added.default is added.empty and not is_variadic:
            return f"'{added.name}' needs a default"
    return None
