"""Writes or updates resources/i18n/foodhierarchy_<language>.ts, for Qt Linguist, and compiles it.

Qt's own extractor sees only literals inside `tr()`, and most of our texts are translated where they are shown.
"""

from __future__ import annotations

import ast
import os
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

from foodhierarchy_plugin import about
from foodhierarchy_plugin.core.classify import kinds
from scripts import in_process


def texts() -> list[str]:
    found = [kinds.title(kind) for kind in [*kinds.KINDS, kinds.MEAN]]
    for path in sorted(about.PACKAGE.rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "tr":
                found += [str(argument.value) for argument in node.args if isinstance(argument, ast.Constant)]
    for algorithm in in_process.start()[1].provider.algorithms():
        found += [algorithm.displayName(), algorithm.group(), getattr(algorithm, "description", ""), *algorithm.tags()]
        found += [output.description() for output in algorithm.outputDefinitions()]
        for parameter in algorithm.parameterDefinitions():
            found += [parameter.description(), parameter.help(), *getattr(parameter, "headers", list)()]
    return [text for text in dict.fromkeys(found) if text]


def can_compile() -> bool:
    return shutil.which("lrelease") is not None


def update(path: Path, language: str) -> None:
    """Translations of texts that still exist are kept."""
    old = ElementTree.parse(path).iter("message") if path.exists() else []
    translated = {message.findtext("source"): message.find("translation") for message in old}
    root = ElementTree.Element("TS", version="2.1", language=language)
    context = ElementTree.SubElement(root, "context")
    ElementTree.SubElement(context, "name").text = "FoodHierarchy"
    for text in texts():
        message = ElementTree.SubElement(context, "message")
        ElementTree.SubElement(message, "source").text = text
        known = translated.get(text)
        message.append(ElementTree.Element("translation", type="unfinished") if known is None else known)
    ElementTree.indent(root)
    path.parent.mkdir(parents=True, exist_ok=True)
    ElementTree.ElementTree(root).write(path, "utf-8", xml_declaration=True)
    if can_compile():
        subprocess.run(["lrelease", "-silent", path], check=True)


if __name__ == "__main__":
    os.environ["LC_ALL"] = "C.UTF-8"  # or a shipped translation would be taken for the source
    (language,) = sys.argv[1:]
    update(about.RESOURCES / "i18n" / f"foodhierarchy_{language}.ts", language)
