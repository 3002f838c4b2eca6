"""The stub against the package."""

import ast
import pathlib
import re

import pytest

import kjit
from kjit import _core

STUB = ast.parse(pathlib.Path(_core.__file__).with_name("_core.pyi").read_text())


def declared(scope):
    named = ast.FunctionDef, ast.ClassDef
    found = {node.name: node for node in scope.body if isinstance(node, named)}
    return found | {
        node.target.id: node for node in scope.body if isinstance(node, ast.AnnAssign)
    }


def public(names):
    return {name for name in names if not name.startswith("_")}


def keywords(function):
    names = function.args.args + function.args.kwonlyargs
    return [name.arg for name in names if name.arg != "self"]


def defaults_of(function):
    given = function.args.defaults + function.args.kw_defaults
    return [ast.literal_eval(value) for value in given if value]


def check_scope(stub, real):
    members = declared(stub)
    assert public(members) == public(vars(real))
    for name, node in members.items():
        member = vars(real).get(name)
        if isinstance(node, ast.ClassDef):
            check_scope(node, member)
        elif name in public(members) or name == "__init__":
            decorators = [d.id for d in getattr(node, "decorator_list", [])]
            assert ("property" in decorators) == isinstance(member, property), name
            for text, _, defaults in getattr(member, "__nb_signature__", []):
                # Types and defaults are not Python here.
                names = re.findall(r"[(,] ?(\w+):", text)
                assert keywords(node) == names, text
                by_name = re.findall(r" (\w+):", text.partition(" *,")[2])
                assert [name.arg for name in node.args.kwonlyargs] == by_name, text
                assert defaults_of(node) == list(defaults or ()), text


def test_the_stub_has_the_module_s_names():
    check_scope(STUB, _core)


def test_every_exception_is_exported():
    pytest.importorskip("loopy")
    pytest.importorskip("pystencils")
    plug_ins = kjit.loopy, kjit.pystencils, kjit.kernel_tuner
    exported = {getattr(m, name) for m in (kjit, *plug_ins) for name in m.__all__}
    kinds = [kjit.Error]
    for kind in kinds:
        kinds += kind.__subclasses__()
    assert {k for k in kinds if k.__module__.startswith("kjit")} <= exported


def test_all_that_is_exported_is_there():
    assert all(hasattr(kjit, name) for name in kjit.__all__)
    with pytest.raises(AttributeError):
        _ = kjit.nothing
