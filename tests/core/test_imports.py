"""The core imports no framework and no plugin, and plugins import only the core's public surface."""

import ast
from pathlib import Path

import unslant
import unslant.plugin

ROOT = Path(__file__).parents[2]
FRAMEWORKS = {
    "torch",
    "transformers",
    "tokenizers",
    "onnx",
    "onnxruntime",
    "ray",
    "allennlp",
    "snorkel",
    "sklearn",
}


def imports(folder):
    for path in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((path, alias.name, None) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from ((path, node.module or "", alias.name) for alias in node.names)


def test_the_core_imports_no_framework_and_no_plugin():
    found = [(path, module.partition(".")[0]) for path, module, _ in imports("sdk")]
    assert found
    assert [(path, top) for path, top in found if top in FRAMEWORKS or top.startswith("unslant_")] == []


def test_plugins_and_examples_use_only_the_public_surface():
    public = {"unslant": unslant.__all__, "unslant.plugin": unslant.plugin.__all__}
    used = [
        found
        for folder in ("plugins", "examples")
        for found in imports(folder)
        if found[1].split(".")[0] == "unslant"
    ]
    assert used
    assert [
        (path, module, name)
        for path, module, name in used
        if module not in ("unslant.testing", "unslant.demo")
        and not (module in public and name in (None, *public[module]))
    ] == []
