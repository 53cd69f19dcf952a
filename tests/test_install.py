"""What pyproject.toml and the lock promise."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions

from courses import ROOT
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
NEEDED = {canonicalize_name(need.name): need for need in map(Requirement, PROJECT["dependencies"])}


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module.partition(".")[0]


def test_the_dependencies_are_the_libraries_that_are_imported():
    modules = {name for path in (ROOT / "workflow/labreport").rglob("*.py") for name in imported_by(path)}
    owners = packages_distributions()
    declared = {
        name: NEEDED.keys() & map(canonicalize_name, owners[name])
        for name in modules - sys.stdlib_module_names - {"labreport"}
    }
    assert [name for name, libraries in declared.items() if not libraries] == []
    assert set().union(*declared.values()) == NEEDED.keys()


def test_each_dependency_has_a_lower_bound_that_the_lock_meets():
    locked = re.findall(r"^(\S+)==(\S+)", (ROOT / "requirements.lock").read_text(), re.MULTILINE)
    for name, need in NEEDED.items():
        assert ">=" in {bound.operator for bound in need.specifier}, name
        versions = [version for library, version in locked if library == name]
        assert versions and all(version in need.specifier for version in versions), name
    assert "10" not in NEEDED["snakemake"].specifier


def test_the_changelog_opens_with_this_version():
    assert (
        re.findall(r"^## (\d\S*)", (ROOT / "CHANGELOG.md").read_text(), re.MULTILINE)[0] == PROJECT["version"]
    )
