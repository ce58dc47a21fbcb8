"""Strangers' distributions, sound and faulty, on a temporary path and through the command line."""

import json
import sys
from textwrap import dedent

import pytest

import unslant
from unslant.registry import build, registry

IMPORTS = "from unslant.plugin import hookimpl\n"
SIX_KINDS = """
from dataclasses import replace
from typing import Literal

import unslant
from unslant import Edit, Pair, Span


def load(location, *, lean: float = 1.5):
    "Leans on one name."

    def scores(pairs):
        return [[1, 2 * ("met" in p.tokens) + lean * (location in p.tokens)] for p in pairs]

    return unslant.wrap(scores, ["no_relation", "knows"])


def no_verb():
    return lambda pair: replace(pair, tokens=[unslant.MASK if w == "met" else w for w in pair.tokens])


class Verbless:
    def counterfactuals(self, pair):
        return [no_verb()(pair)]

    def estimate(self, pair, counterfactuals, outputs):
        return outputs[0]


class Subtract:
    def __init__(self, margin: float = 0):
        self.margin = margin

    def terms(self):
        return {"verbless": Verbless()}

    def fit(self, evidence, gold):
        pass

    def apply(self, evidence):
        return evidence.outputs - evidence.terms["verbless"] + [self.margin, 0]

    def get_state(self):
        return {}

    def set_state(self, state):
        pass


def rename(to: str, from_: Literal["Ann", "Bo"] = "Ann"):
    return lambda record, random: [Edit(n, n + 1, [to]) for n, w in enumerate(record.tokens) if w == from_]


class Arrows:
    writes = {Pair: (".arrows",)}

    def recognises(self, source):
        return " => " in source.head[0]

    def read(self, source):
        for number, line in source.lines():
            words, label = line.split(" => ")
            yield Pair(number, words.split(), Span(0, 1), Span(2, 3), label)

    def write(self, pairs, sink):
        for pair in pairs:
            sink.write(f"{pair.text} => {pair.label}\\n")


@hookimpl
def register_models(register):
    register("leaning", load)


@hookimpl
def register_maskers(register):
    register("no-verb", no_verb)


@hookimpl
def register_estimators(register):
    register("verbless", Verbless)


@hookimpl
def register_mitigators(register):
    register("subtract", Subtract)


@hookimpl
def register_rules(register):
    register("rename", rename, aliases=["call"])


@hookimpl
def register_formats(register):
    register("arrows", Arrows)
"""
DATA = "Ann met it => knows\nAnn saw it => no_relation\nBo met it => knows\nBo saw it => no_relation\n"
GOLD = ["knows", "no_relation", "knows", "no_relation"]


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Lays a distribution out as pip would. A sound one, with all six kinds, is there from the start."""
    site = tmp_path / "site"
    site.mkdir()
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data.arrows").write_text(DATA)

    def add(name, source, requires="unslant>=0.1"):
        (site / f"{name}.py").write_text(IMPORTS + dedent(source))
        (info := site / f"{name}-1.0.dist-info").mkdir()
        (info / "METADATA").write_text(f"Name: {name}\nVersion: 1.0\nRequires-Dist: {requires}\n")
        (info / "entry_points.txt").write_text(f"[unslant]\n{name} = {name}\n")
        monkeypatch.syspath_prepend(site)
        registry.cache_clear()

    add("sound", SIX_KINDS)
    yield add
    for module in site.glob("*.py"):
        sys.modules.pop(module.stem, None)
    registry.cache_clear()


@pytest.fixture
def listing(cli):
    def run():
        status, out, _ = cli("plugins", "--json")
        assert status == 0
        found = json.loads(out)
        return {(c["kind"], c["name"]): c for c in found["components"]}, found["problems"]

    return run


def predicted(cli, *arguments):
    status, _, error = cli("predict", "leaning:Ann", "data.arrows", "--out", "out.jsonl", *arguments)
    assert status == 0, error
    return [prediction.label for prediction in unslant.read("out.jsonl")]


def masker_named(name, more=""):
    return f"@hookimpl\ndef register_maskers(register):\n    register({name!r}, lambda: lambda pair: pair{more})\n"


def test_a_model_and_a_format_are_used_end_to_end(install, cli, tmp_path):
    assert predicted(cli) == ["knows", "knows", "knows", "no_relation"]
    assert predicted(cli, "-o", "lean=0") == GOLD
    assert (
        cli("convert", "data.arrows", "data.jsonl")[0] == cli("convert", "data.jsonl", "back.arrows")[0] == 0
    )
    assert (tmp_path / "back.arrows").read_text() == DATA


@pytest.mark.parametrize(
    "mitigator",
    [
        "subtract:margin=1",
        "core:entity=no-verb,entity_weight=1,label_weight=-1",
        "core:entity=verbless,entity_weight=1,label_weight=-1",
    ],
)
def test_a_mitigator_a_masker_and_an_estimator_are_fitted_saved_and_used(install, cli, mitigator):
    assert cli("fit", "leaning:Ann", "data.arrows", "--out", "d.json", "--mitigator", mitigator)[0] == 0
    assert predicted(cli, "--debiaser", "d.json") == GOLD != predicted(cli)


def test_a_rule_is_used_with_an_option_named_by_a_keyword(install, cli, tmp_path):
    status, _, error = cli("augment", "data.arrows", "--rule", "call:from=Bo,to=Cy", "--out", "new.arrows")
    assert status == 0, error
    assert (tmp_path / "new.arrows").read_text() == DATA.replace("Bo", "Cy")


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("rename", "needs the option to=VALUE"),
        ("rename:to=Cy,from=Di", "'Ann' or 'Bo'"),
        ("rename:to=Cy,form=Bo", "Did you mean 'from'?"),
        ("rename:to=Cy,from=Bo,from_=Ann", "'from' is given twice"),
        ("rename:to", "key=value"),
        ("renam", "Did you mean 'rename'?"),
    ],
)
def test_a_mistyped_option_is_explained(install, spec, message):
    with pytest.raises(unslant.UnslantError) as refused:
        build("rule", spec)
    assert message in str(refused.value)


def test_the_listing_shows_distribution_options_and_allowed_values(install, cli, listing):
    components, problems = listing()
    assert problems == []
    assert len({kind for (kind, _), c in components.items() if c["distribution"] == "sound"}) == 6
    assert components["rule", "rename"]["options"] == {
        "to": {"default": None, "required": True, "choices": None},
        "from": {"default": "Ann", "required": False, "choices": ["Ann", "Bo"]},
    }
    text = cli("plugins")[1]
    assert "leaning (sound): Leans on one name.\n      options: lean=1.5\n" in text
    assert "rename, call (sound)\n      options: to (required), from=Ann (Ann|Bo)\n" in text


FAULTS = {
    "import": ("import no_such_module", "No module named 'no_such_module'"),
    "syntax": ("def (", "SyntaxError"),
    "exit": ("raise SystemExit('no licence')", "SystemExit: no licence"),
    "no hook": ("", "implements no hook"),
    "misspelt": ("@hookimpl\ndef register_modles(register): ...", "Did you mean 'register_models'?"),
    "unmarked": ("def register_models(register): ...", "register_models is never called: mark it"),
    "unmarked beside a sound hook": (
        masker_named("m") + "def register_rules(register): ...",
        "register_rules",
    ),
    "argument misnamed": ("@hookimpl\ndef register_rules(add): ...", "def register_rules(register)"),
    "no argument": ("@hookimpl\ndef register_rules(): ...", "def register_rules(register)"),
    "returns": ("@hookimpl\ndef register_rules(register): return [print]", "call register(name, factory)"),
    "yields": ("@hookimpl\ndef register_rules(register): yield print", "call register(name, factory)"),
    "raises": ("@hookimpl\ndef register_rules(register): 1 / 0", "flawed.py, line 3"),
    "built-in name": (masker_named("mask-all"), "'mask-all' is already taken by unslant"),
    "built-in name as an alias": (masker_named("m", ", aliases='mask-all'"), "already taken by unslant"),
    "name with a colon": (masker_named("a:b"), "cannot type the name 'a:b'"),
    "requirement for a module": (masker_named("m", ", requires=['torch>=2']"), "names of modules"),
    "train for a masker": (masker_named("m", ", train=print"), "only a model takes train"),
    "unknown argument": (masker_named("m", ", colour=1"), "unexpected keyword argument 'colour'"),
    **{
        name: (f"@hookimpl\ndef register_{kind}s(register): register({arguments})", cause)
        for name, kind, arguments, cause in [
            ("no factory", "rule", "'r', 3", "must be a function or a class, not a int"),
            ("no signature", "rule", "'r', dict", "cannot be read"),
            ("positional option", "rule", "'r', lambda to, /: 0", "'to' of its factory is positional-only"),
            ("no location", "model", "'m', lambda: 0", "must begin with location"),
            ("short train", "model", "'m', lambda at: 0, train=lambda base: 0", "base, train, dev, out"),
            ("upper-case format", "format", "'XML', lambda: 0", "lower case"),
        ]
    },
}


@pytest.mark.slow
@pytest.mark.parametrize("fault", FAULTS)
def test_a_faulty_plugin_is_reported(install, listing, fault):
    source, cause = FAULTS[fault]
    install("flawed", source)
    components, [problem] = listing()
    assert problem["distribution"] == "flawed" and cause in problem["cause"]
    assert components["masker", "mask-all"]["distribution"] == "unslant"
    assert ("model", "leaning") in components


def test_beside_faulty_plugins_the_others_work_and_the_faults_are_told(install, cli):
    for number, (source, _) in enumerate(FAULTS.values()):
        install(f"flawed{number}", source)
    assert predicted(cli, "-o", "lean=0") == GOLD
    status, _, error = cli("predict", "lost:here", "data.arrows", "--out", "out.jsonl")
    assert status == 2
    for text in cli("plugins")[1], error:
        assert all(cause in text for name, (_, cause) in FAULTS.items() if name != "raises")


def test_a_plugin_that_needs_a_newer_core_is_not_imported(install, listing):
    install("early", masker_named("early"), requires="Unslant[torch]>=99")
    install("patient", masker_named("patient"), requires='unslant>=99; extra == "next"')
    components, [problem] = listing()
    assert problem["cause"] == f"it needs unslant>=99, and {unslant.__version__} is installed"
    assert "early" not in sys.modules and ("masker", "patient") in components


def test_of_two_strangers_with_one_name_the_second_keeps_its_other_components(install, listing):
    install("twin", masker_named("no-verb") + "    register('other', lambda: print)")
    components, [problem] = listing()
    assert problem["cause"] == "the masker name 'no-verb' is already taken by sound"
    assert components["masker", "other"]["distribution"] == "twin"


def test_helpers_optional_hooks_and_printing_are_no_faults(install, listing):
    install(
        "chatty",
        """
        print("Loading...")
        def register_masker(register, name): register(name, lambda: print)
        @hookimpl
        def register_maskers(register): register_masker(register, "helped")
        @hookimpl(optionalhook=True)
        def register_reports(register): ...
        """,
    )
    components, problems = listing()
    assert problems == [] and ("masker", "helped") in components


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("import no_such_module", "No module named 'no_such_module'"),
        ("{}['key']", "KeyError: 'key' ("),
        ("pass", "returned a NoneType, which has no terms, fit, apply"),
    ],
)
def test_a_broken_factory_is_reported_when_it_is_used(install, cli, body, cause):
    hook = "@hookimpl\ndef register_mitigators(register): register('broken', make)"
    install("flawed", f"def make():\n    {body}\n{hook}")
    status, _, error = cli("fit", "leaning:Ann", "data.arrows", "--out", "d.json", "--mitigator", "broken")
    assert status == 2 and "The mitigator 'broken' of flawed" in error and cause in error
    assert "Traceback" not in error


@pytest.mark.parametrize("factory", ["lambda: 1 / 0", "lambda: None"])
def test_a_broken_format_leaves_files_readable(install, cli, factory):
    install("flawed", f"@hookimpl\ndef register_formats(register): register('broken', {factory})")
    status, _, error = cli("convert", "data.arrows", "data.jsonl")
    assert status == 0 and "'broken' of flawed" in error


def test_an_annotation_that_cannot_be_evaluated_costs_no_other_option_its_type(install, listing):
    install(
        "typed",
        """
        from enum import Enum
        from typing import Literal, TypedDict, Unpack
        class Side(Enum):
            LEFT = "left"
        class More(TypedDict, total=False):
            depth: "int"
            weights: "torch.Tensor"
        def make(size: "int | None" = None, odd: "not Python!" = float("nan"), side: Side = Side.LEFT,
                 level: Literal[1, 2] = 1, **more: Unpack[More]) -> "Masker[Pair]":
            return lambda: (size, side, level, more)
        @hookimpl
        def register_maskers(register): register("typed", make)
        """,
    )
    components, problems = listing()
    assert problems == [] and components["masker", "typed"]["options"]["side"]["choices"] == ["left"]
    size, side, level, more = build("masker", "typed:size=3,side=left,level=2,depth=4")()
    assert (size, side.name, level, more) == (3, "LEFT", 2, {"depth": 4})


def test_an_install_hint_never_sends_pip_to_look_up_a_name(install, listing):
    install("extra", masker_named("with-extra", ", requires=['absent.sub'], extra='big'"))
    install("bare", masker_named("without", ", requires='absent'"))
    components, _ = listing()
    assert components["masker", "with-extra"]["missing"] == ["absent.sub"]
    with pytest.raises(unslant.UnslantError) as refused:
        build("masker", "with-extra")
    assert sys.executable in str(refused.value) and ' -m pip install "extra[big]"' in str(refused.value)
    with pytest.raises(unslant.UnslantError, match="needs absent") as refused:
        build("masker", "without")
    assert "pip" not in str(refused.value) and components["masker", "without"]["install"] is None
