"""Brings Records/ up to date with what has been added. It refuses a break."""

import sys

import answers
import artifact_format
import commands
import environment
import facts
import headers
import package
import samples
from tree import HERE

#: For each record: what reads today's facts, and what judges a change in them.
PARTS = {
    "answers": (answers.read, facts.only_additions),
    "artifact": (artifact_format.read, artifact_format.judge),
    "c": (headers.read_c, headers.judge_layout),
    "commands": (commands.read, facts.only_additions),
    "cpp": (headers.read_cpp, facts.only_additions),
    "environment": (environment.read, facts.only_additions),
    "library": (headers.read_library, facts.only_additions),
    "python": (package.read, package.judge),
    "samples": (samples.read, facts.only_additions),
}


def path_of(part):
    return HERE / "Records" / f"{part}.txt"


def recorded(part):
    return facts.parse(path_of(part).read_text()) if path_of(part).exists() else {}


def update(part):
    """Give the breaks. With any, the record stays as it is."""
    read, judge = PARTS[part]
    today = read()
    breaks, growth = facts.compare(recorded(part), today, judge)
    if growth and not breaks:
        lines = (f"{facts.show(*fact)}\n" for fact in sorted(today.items()))
        path_of(part).write_text("".join(lines))
        print(f"{path_of(part)}: recorded {len(growth)} more")
    return [f"{path_of(part)}: {line}" for line in breaks.values()]


if __name__ == "__main__":
    samples.make_missing()
    if refused := [line for part in PARTS for line in update(part)]:
        sys.exit("\n".join(["These break released programs:", *refused]))
