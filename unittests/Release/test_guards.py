"""Each guard, on a copy of what it guards with breaks and additions made in it."""

import importlib
import re
import shutil

import answers
import artifact_format
import commands
import environment
import facts
import headers
import package
import pytest
import record
import samples
from tree import BUILD, KJIT_RUN, KJIT_TUNE, ROOT, output_of


def edit(folder, *edits):
    """Each is a pattern of files, a regular expression, and what replaces it."""
    for files, old, new in edits:
        count = 0
        for path in folder.rglob(files):
            text, found = re.subn(old, new, path.read_text())
            path.write_text(text)
            count += found
        assert count, f"{files} has no {old}"


def verdicts(part, before, after):
    return tuple(map(set, facts.compare(before, after, record.PARTS[part][1])))


@pytest.fixture
def include(tmp_path):
    return shutil.copytree(ROOT / "include", tmp_path / "include")


def appending(struct, field):
    return "*.h", f"}} {struct};", f"{field}; }} {struct};"


def test_c_breaks(include):
    edit(
        include,
        ("base.h", "KJIT_ERROR_LINK = 4", "KJIT_ERROR_LINK = 40"),
        ("argument.h", "KJIT_MAX_RANK 64", "KJIT_MAX_RANK 32"),
        ("type.h", "size_t kjit_type_size", "int kjit_type_size"),
        ("type.h", "kjit_type_align", "kjit_type_alignment"),
        ("bench.h", "state, uint64_t runs", "state, uint32_t runs"),
        ("base.h", r"(uint32_t line;)(.*\n +)(uint32_t column;)", r"\3\2\1"),
        ("cache.h", "double codegen;", "int64_t codegen;"),
        appending("kjit_symbol", "int more"),
        # This fits in the padding at the end.
        appending("kjit_comparison", "bool more"),
        appending("kjit_device_info", "long double more"),
    )
    assert verdicts("c", headers.read_c(), headers.read_c(include))[0] == {
        "enumerator kjit_status::KJIT_ERROR_LINK",
        "macro KJIT_MAX_RANK",
        "function kjit_type_size",
        "function kjit_type_align",
        "typedef kjit_bench_observer",
        "field kjit_bench_options.observer",
        "field kjit_diagnostic.line",
        "field kjit_diagnostic.column",
        "field kjit_timing.codegen",
        "struct kjit_symbol",
        "field kjit_symbol.more",
        "field kjit_comparison.more",
        "struct kjit_device_info",
    }


def test_c_growth(include):
    edit(
        include,
        ("base.h", "KJIT_OK = 0,", "KJIT_OK = 0, KJIT_MORE = 99,"),
        ("argument.h", "float f32;", "float f32; short more;"),
        ("type.h", r"kjit_type \*type", "kjit_type *renamed"),
        appending("kjit_launch", "int more"),
    )
    (include / "kjit/c/more.h").write_text("#define KJIT_M 1\nvoid kjit_more(void);\n")
    assert verdicts("c", headers.read_c(), headers.read_c(include)) == (
        set(),
        {
            "enumerator kjit_status::KJIT_MORE",
            "field kjit_arg.value.more",
            "struct kjit_launch",
            "field kjit_launch.more",
            "macro KJIT_M",
            "function kjit_more",
        },
    )


def test_cpp(include):
    edit(
        include,
        ("device.hpp", r"void trim\(\) const", "void trim()"),
        ("shape.hpp", "int64_t step = 1", "int64_t step = 2"),
        ("options.hpp", "bool preambles = true", "bool preambles = false"),
        ("tune.hpp", "size_t done;", "size_t first; size_t done;"),
        ("loan.hpp", r"Loan\(\) = default;", "private: Loan() = default; public:"),
        # These break nothing.
        ("device.hpp", r"void finish\(\)", "void finish(bool soon = false)"),
        ("options.hpp", "size_t threads = 0;", "size_t threads = 0; int more = 0;"),
        ("*.hpp", "checkedProduct", "renamedDetail"),
    )
    slice_step = "slice(size_t, int64_t, int64_t, int64_t) const"
    moved = "done", "total", "seconds", "latest", "best"
    assert verdicts("cpp", headers.read_cpp(), headers.read_cpp(include)) == (
        {
            "function kjit::Device::trim() const",
            f"default kjit::Array::{slice_step}",
            f"default kjit::View::{slice_step}",
            "field kjit::CompileOptions::preambles",
            *(f"field kjit::TuneProgress::{name}" for name in moved),
            "function kjit::Loan::Loan()",
        },
        {
            "function kjit::Device::trim()",
            "field kjit::TuneProgress::first",
            "function kjit::Queue::finish(bool) const",
            "default kjit::Queue::finish(bool) const",
            "field kjit::SessionOptions::more",
        },
    )


def test_library(tmp_path):
    before = headers.read_library()
    names = {key.split()[1] for key in before if key != "soname"} ^ {"kjit_free", "x"}
    (tmp_path / "k.c").write_text("".join(f"void {n}(void) {{}}\n" for n in names))
    output_of("cc", "-shared", "-Wl,-soname,libkjit.so.9", "k.c", cwd=tmp_path)
    assert verdicts("library", before, headers.read_library(tmp_path / "a.out")) == (
        {"soname", "symbol kjit_free"},
        {"symbol x"},
    )


def test_artifact_format(tmp_path):
    for folder in "Artifact", "Support":
        shutil.copytree(ROOT / "lib" / folder, tmp_path / folder)
    before = artifact_format.read()
    edit(
        tmp_path,
        ("Schema.h", r"tie\(For, Bytes\)", "tie(For, Bytes, More)"),
        ("Runtime.def", "// clang-format on", "RUNTIME_FUNCTION(more, void, int)"),
    )
    added = {"member MachineCode #02", "function kjit::runtime::more"}
    assert verdicts("artifact", before, artifact_format.read(tmp_path)) == (
        added,
        set(),
    )

    versions = {artifact_format.FORMAT_VERSION, artifact_format.RUNTIME_VERSION}
    edit(
        tmp_path,
        ("*.h", r"Version = (\d+);", r"Version = \g<1>0;"),
        ("Schema.h", r"tie\(MayRead, MayWrite\)", "tie(MayWrite, MayRead)"),
        ("Schema.h", "Region::Cooperative", "Region::Other"),
        ("GridABI.h", "uint64_t Width;", "double Width;"),
    )
    assert verdicts("artifact", before, artifact_format.read(tmp_path)) == (
        {
            "member Access #00",
            "member Access #01",
            "value Region::Form #02",
            "field kjit::runtime::Tile.Width",
        },
        added | versions,
    )


def test_commands(tmp_path, monkeypatch):
    monkeypatch.setenv("LD_LIBRARY_PATH", str(BUILD / "lib"))
    copy = tmp_path / KJIT_RUN.name
    shutil.copy(KJIT_RUN, copy)
    copy.write_bytes(copy.read_bytes().replace(b"--roofline\0", b"--rooflane\0"))
    after = commands.read(copy, KJIT_TUNE)
    assert verdicts("commands", commands.read(), after) == (
        {"kjit-run --roofline"},
        {"kjit-run --rooflane"},
    )


def test_answers(tmp_path, monkeypatch):
    program = tmp_path / KJIT_RUN.name
    program.write_text(
        f'#!/bin/sh\n\'{KJIT_RUN}\' "$@" | sed \'s/"ms"/"s"/; s/"file"/"path"/\''
    )
    program.chmod(0o755)
    questions = {"run": answers.CALL, "bad-file": "absent.c"}
    monkeypatch.setattr(answers, "QUESTIONS", {program.name: questions})
    assert verdicts("answers", answers.read(), answers.read(tmp_path)) == (
        {
            "kjit-run run .compile.ms",
            "kjit-run bad-file .error.kind",
            "kjit-run bad-file exits with",
        },
        {"kjit-run run .compile.s"},
    )


def test_environment(tmp_path):
    shutil.copytree(ROOT / "lib/Cache", tmp_path / "lib")
    before = environment.read(tmp_path)
    edit(tmp_path, ("*.cpp", "KJIT_CACHE_LIMIT", "KJIT_CACHE_SIZE"))
    assert verdicts("environment", before, environment.read(tmp_path)) == (
        {"KJIT_CACHE_LIMIT"},
        {"KJIT_CACHE_SIZE"},
    )


MODULE = """
from __future__ import annotations
import dataclasses, typing
from typing import Literal
__all__ = ["Error", "Row", "f"]
Format = Literal["json", "csv"]
class Options(typing.TypedDict, total=False):
    cold: bool
def f(a, /, b, c=1, *, d: Format = "json", **options: Unpack[Options]): ...
class Error(ValueError):
    def __init__(self, message): self.notes = []
@dataclasses.dataclass
class Row:
    median: float
    def _private(self): ...
"""


@pytest.mark.parametrize(
    ("old", "new", "breaks", "growth"),
    [
        ("b, c=1", "bb, c=1", "m.f", None),
        ("b, c=1", "b, e=0, c=1", "m.f", None),
        ("c=1", "c=2", "m.f", None),
        ("c=1", "c", "m.f", None),
        ("c=1, *", "*, c=1", "m.f", None),
        ("/, b", "b, /", "m.f", None),
        ("*, d", "*, e, d", "m.f", None),
        ("cold", "warm", "m.f", None),
        ('"json", "csv"', '"json"', "m.f(d) may be 'csv'", None),
        ("(ValueError)", "(Exception)", "m.Error is a ValueError", None),
        ("self.notes", "self._notes", "m.Error.notes", None),
        ("median", "mean", "m.Row.median", "m.Row.mean"),
        ("c=1", "c=1, e=0", None, "m.f"),
        ("a, /, b", "renamed, b=0", None, "m.f"),
        ("*, d", "d", None, "m.f"),
        ("cold: bool", "cold: bool; more: int", None, "m.f"),
        ('"csv"', '"csv", "t4"', None, "m.f(d) may be 't4'"),
        ("median: float", "more: int; median: float", None, "m.Row.more"),
        ("_private", "_renamed", None, None),
    ],
)
def test_python(old, new, breaks, growth, tmp_path, monkeypatch):
    def read(name, text):
        (tmp_path / f"{name}.py").write_text(text)
        importlib.invalidate_caches()
        found = package.read_module(importlib.import_module(name))
        return {key.replace(name, "m"): value for key, value in found.items()}

    monkeypatch.syspath_prepend(tmp_path)
    before = read(f"before_{tmp_path.name}", MODULE)
    after = read(f"after_{tmp_path.name}", MODULE.replace(old, new))
    assert verdicts("python", before, after) == ({breaks} - {None}, {growth} - {None})


def test_a_sample_is_not_made_again_or_dropped(tmp_path):
    folder = shutil.copytree(samples.FOLDER, tmp_path / "Inputs")
    output_of(KJIT_RUN, "opencl.cl", "-o", "v1-opencl.kjit", cwd=folder)
    (folder / "v1-cuda.kjit").unlink()
    breaks, _ = verdicts("samples", samples.read(), samples.read(folder))
    assert {"v1-opencl.kjit sha256", "v1-cuda.kjit sha256"} <= breaks


def test_recording_takes_growth_and_refuses_a_break(tmp_path, monkeypatch):
    today = {"a": "1"}
    monkeypatch.setattr(record, "path_of", lambda _: tmp_path / "record")
    monkeypatch.setitem(record.PARTS, "part", (today.copy, facts.only_additions))
    assert record.update("part") == []
    today["b"] = ""
    assert record.update("part") == []
    today.update(a="2", c="")
    assert len(record.update("part")) == 1
    assert (tmp_path / "record").read_text() == "a = 1\nb\n"
