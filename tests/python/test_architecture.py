"""The rules of docs/architecture.md that the compiler does not hold."""

import graphlib
import re
from pathlib import Path

import pytest

CRATES = sorted((Path(__file__).resolve().parents[2] / "crates").glob("*/src"))


def code_of(file):
    """Without comments and unit tests."""
    return re.sub(r"//.*", "", file.read_text().split("#[cfg(test)]\nmod tests {")[0])


def paths_in(tree):
    """Each path of a `use` tree, as a tuple of names."""
    while (group := re.search(r"((?:\w+::)*)\{([^{}]*)\}", tree)) is not None:
        members = ",".join(group[1] + member.strip() for member in group[2].split(",") if member.strip())
        tree = tree[: group.start()] + members + tree[group.end() :]
    return [tuple(path.split(" as ")[0].strip().split("::")) for path in tree.split(",")]


def imports(source):
    """For each file of a crate, the files that it names. A module also depends on the children that it declares."""
    files = {file.relative_to(source).with_suffix("").parts: file for file in source.rglob("*.rs")}
    files = {name[:-1] if name[-1] in ("lib", "mod") else name: file for name, file in files.items()}
    graph = {}
    for module, file in files.items():
        code = code_of(file)
        paths = [path for tree in re.findall(r"\buse ([^;]+);", code) for path in paths_in(tree)]
        paths += [tuple(path.split("::")) for path in re.findall(r"\b(?:crate|super)(?:::\w+)+(?![\w:])", code)]
        graph[file] = {child for name, child in files.items() if name and name[:-1] == module}
        for path in (path for path in paths if path[0] in ("crate", "super")):
            target = path[1:] if path[0] == "crate" else module[: -path.count("super")] + path[path.count("super") :]
            graph[file].add(next(files[target[:n]] for n in range(len(target), -1, -1) if target[:n] in files))
        graph[file].discard(file)
    return graph


@pytest.mark.parametrize("source", CRATES, ids=lambda source: source.parent.name)
def test_no_files_import_each_other_in_a_circle(source):
    graphlib.TopologicalSorter(imports(source)).prepare()


@pytest.mark.parametrize("source", CRATES, ids=lambda source: source.parent.name)
def test_only_the_edges_touch_files_clocks_or_the_command_line(source):
    banned = [] if source.parent.name in ("formats", "hemilux", "python") else ["std::fs", "::open(&", "Instant"]
    for file in source.rglob("*.rs"):
        words = banned + ([] if file.parent.name == "cli" else ["clap"])
        assert not [word for word in words if word in code_of(file)], file
