"""The verbs and records say what they take and give, and every example in a docstring runs."""

import doctest
import inspect
import re
import sys
from importlib import import_module

import pytest

import unslant
import unslant_torch

MODULES = ["unslant", "unslant.plugin", "unslant.testing", "unslant.demo", "unslant_snorkel", "unslant_ray"]
EXPORTED = [(f"{m.__name__}.{n}", getattr(m, n)) for m in map(import_module, MODULES) for n in m.__all__]
PUBLIC = {name: found for name, found in EXPORTED if inspect.isfunction(found) or inspect.isclass(found)}


def section(docstring, *titles):
    return "".join(re.findall(rf"^(?:{'|'.join(titles)}):\n((?:(?: .*)?\n)*)", f"{docstring}\n", re.M))


def faults(documented):
    """What a Google-style docstring leaves out."""
    docstring = inspect.cleandoc(documented.__doc__ or "")
    is_class = inspect.isclass(documented)
    made_by_users = not (
        is_class and (getattr(documented, "_is_protocol", False) or issubclass(documented, Exception))
    )
    signature = inspect.signature(documented) if made_by_users else inspect.Signature()
    arguments = section(docstring + "\n" + inspect.cleandoc(_init_doc(documented)), "Args", "Attributes")
    found = [] if docstring else ["a docstring"]
    for name in signature.parameters:
        if (
            name != "self"
            and name[0] != "_"
            and not re.search(rf"^    \**{name}( \(.*\))?:", arguments, re.M)
        ):
            found.append(f"the argument {name}")
    gives = not is_class and signature.return_annotation not in (None, "None", signature.empty)
    if gives and not section(docstring, "Returns", "Yields").strip():
        found.append("Returns")
    raises = not is_class and re.search(r"^ +raise \w", inspect.getsource(documented), re.M)
    if raises and not section(docstring, "Raises").strip():
        found.append("Raises")
    return found


def _init_doc(documented):
    return (
        inspect.isclass(documented) and "__init__" in vars(documented) and documented.__init__.__doc__
    ) or ""


def test_what_a_docstring_leaves_out_is_noticed():
    def half(size: int, colour: str) -> int:
        """Size and colour.

        Args:
            size: Not the colour: that is left out.
        """
        raise ValueError

    assert faults(half) == ["the argument colour", "Returns", "Raises"]


def test_everything_public_has_a_docstring_and_the_verbs_a_full_one():
    assert [name for name, found in PUBLIC.items() if not found.__doc__] == []
    missing = {name: faults(found) for name, found in PUBLIC.items() if name.rpartition(".")[0] == "unslant"}
    assert {name: lacks for name, lacks in missing.items() if lacks} == {}


@pytest.fixture
def run_examples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))

    def run(documented):
        names = vars(inspect.getmodule(documented)) | {"unslant": unslant}
        runner, said = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE), []
        for examples in doctest.DocTestFinder().find(documented, globs=names):
            runner.run(examples, out=said.append)
        assert not runner.failures, "".join(said)

    return run


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", [name for name, found in PUBLIC.items() if ">>>" in inspect.getsource(found)]
)
def test_its_examples_run(name, run_examples):
    run_examples(PUBLIC[name])


@pytest.mark.slow  # some of its names import torch
@pytest.mark.parametrize("name", sorted({*unslant_torch.__all__} - {"Features", "Names"}))  # two type aliases
def test_the_kit_is_documented_too(name, run_examples):
    documented = getattr(unslant_torch, name)
    assert documented.__doc__
    run_examples(documented)
