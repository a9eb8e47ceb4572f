import ast
import enum
import functools
import importlib
import sys

from foodhierarchy_plugin import about


def unscoped_enums(source):
    """Members reached without their enum's name, such as Qt.AlignLeft, which Qt 6 no longer has."""
    tree, known = ast.parse(source), {}
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("qgis"):
            known |= {
                name.asname or name.name: getattr(importlib.import_module(node.module), name.name)
                for name in node.names
            }
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute) and (chain := ast.unparse(node).split("."))[0] in known:
            owner = functools.reduce(lambda parent, name: getattr(parent, name, None), chain[1:-1], known[chain[0]])
            member = getattr(owner, chain[-1], None)
            if isinstance(member, (int, enum.Enum)) and type(member) not in (int, bool, owner):
                yield ".".join(chain)


def test_the_enum_check_sees_what_it_should():
    source = "from qgis.PyQt.QtCore import Qt\nQt.AlignLeft, Qt.AlignmentFlag.AlignLeft"
    assert list(unscoped_enums(source)) == ([] if "PyQt6" in sys.modules else ["Qt.AlignLeft"])


def test_every_enum_is_scoped():
    sources = {file: file.read_text(encoding="utf-8") for file in about.PACKAGE.rglob("*.py")}
    assert [(file, name) for file, source in sources.items() for name in unscoped_enums(source)] == []
