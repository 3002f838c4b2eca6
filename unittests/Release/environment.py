"""The environment variables of kjit's own that it reads."""

import re

from tree import ROOT

READING = re.compile(r'(?:getenv\(|GetEnv\(|environ\.get\(|environ\[)\s*"(KJIT_\w+)"')


def read(root=ROOT):
    return {
        name: ""
        for folder in ("lib", "tools", "python/src", "python/kjit")
        for path in (root / folder).rglob("*")
        if path.suffix in {".c", ".cpp", ".h", ".py"}
        for name in READING.findall(path.read_text())
    }
