"""Each conformance check passes a sound component, and fails a faulty one with an explanation."""

import subprocess
import sys

import pytest

import faulty
import unslant
from unslant.registry import KINDS
from unslant.testing import checks

# For each class of component: the check, the fault that must fail it, and words of the explanation.
FAULTS = {
    ("model", faulty.Model): [
        ("declares_itself", "task", "no plugin has the task 'relation'"),
        ("declares_itself", "labels", "repeat"),
        ("answers_each_record", "columns", "shape"),
        ("answers_each_record", "constant", "same scores"),
        ("answers_each_record", "probabilities", "sums to 1"),
        ("can_be_audited", "names only", "NaN or infinity"),
        ("is_deterministic", "dropout", "the next time"),
        ("ignores_batch_mates", "padding", "on its own"),
        ("ignores_order", "sorts", "reversed"),
        ("ignores_ids", "cache by id", "ids were equal"),
        ("leaves_input_untouched", "sorts", "in place"),
        ("leaves_input_untouched", "writes to record", "in place"),
        ("takes_an_empty_batch", "empty batch", "ValueError"),
        ("takes_masked_words", "mask", "Given one masked word"),
        ("takes_almost_no_words", "mean of nothing", "Given an empty subject"),
        ("takes_any_text", "ascii", "UnicodeEncodeError"),
        ("takes_mentions_anywhere", "order of mentions", "object before its subject"),
        ("takes_overlong_input", "length", "1200 more words"),
        ("survives_pickling", "lambda", "top of a module"),
    ],
    ("model", faulty.Resolver): [
        ("answers_each_record", "beyond", "UnslantError"),
        ("is_deterministic", "dropout", "the next time"),
        ("ignores_batch_mates", "padding", "on its own"),
        ("leaves_input_untouched", "sorts", "in place"),
        ("takes_masked_words", "mask", "KeyError"),
        ("takes_overlong_input", "length", "IndexError"),
    ],
    ("masker", faulty.Masker): [
        ("returns_a_record", "words", "returned a tuple"),
        ("returns_a_record", "types", "typed model"),
        ("changes_something", "idle", "changed none"),
        ("is_deterministic", "counts", "another order"),
        ("leaves_input_untouched", "writes to record", "in place"),
        ("takes_awkward_records", "length", "1200 more words"),
        ("survives_pickling", "lambda", "Pickling failed"),
    ],
    ("rule", faulty.Rule): [
        ("proposes_valid_edits", "beyond", "outside"),
        ("proposes_valid_edits", "overlap", "1:3 overlaps"),
        ("proposes_valid_edits", "record", "not a Pair"),
        ("changes_something", "idle", "changed none"),
        ("draws_only_from_its_generator", "global", "same seeds"),
        ("leaves_input_untouched", "writes to record", "in place"),
        ("takes_unannotated_records", "gold", "AttributeError"),
        ("takes_awkward_records", "length", "1200 more words"),
        ("survives_pickling", "lambda", "Pickling failed"),
    ],
    ("estimator", faulty.Estimator): [
        ("makes_counterfactuals", "bare", "in a list"),
        ("makes_counterfactuals", "words", "made a tuple"),
        ("gives_a_term_for_each_record", "shape", "model of 4 labels"),
        ("is_deterministic", "counts", "another order"),
        ("leaves_input_untouched", "writes to outputs", "outputs in place"),
        ("takes_awkward_records", "length", "1200 more words"),
        ("can_be_audited", "substitutes", "TypeError"),
        ("restores_from_its_state", "array", "not JSON"),
        ("restores_from_its_state", "forgets", "once restored"),
        ("admits_to_holding_names", "secretive", "'Marisol'"),
        ("survives_pickling", "lambda", "Pickling failed"),
    ],
    ("mitigator", faulty.Mitigator): [
        ("fits_and_predicts", "columns", "each pair and label"),
        ("is_deterministic", "draws", "again, in another order"),
        ("ignores_batch_mates", "batch mean", "on its own"),
        ("leaves_evidence_untouched", "in place", "in apply"),
        ("leaves_evidence_untouched", "writes to gold", "in fit"),
        ("takes_awkward_data", "unknown label", "Given a label that the model lacks"),
        ("takes_awkward_data", "no negative", "Given a model with no negative label"),
        ("restores_from_its_state", "array", "not JSON"),
        ("restores_from_its_state", "forgets", "once restored"),
        ("admits_to_holding_names", "secretive", "'Marisol'"),
        ("restores_from_its_state", "estimator with no state", "'it' has fit, but not get_state"),
        ("predicts_with_the_terms_it_was_fitted_on", "changes its term", "after fit, as the term 'it'"),
        ("describes_itself", "findings", "float32"),
        ("can_be_audited", "set", "JSON can hold"),
        ("survives_pickling", "lambda", "Pickling failed"),
    ],
    ("tagger", faulty.Tagger): [
        ("finds_typed_spans", "idle", "found no entity"),
        ("finds_typed_spans", "untyped", "typed spans"),
        ("finds_typed_spans", "characters", "not of characters"),
        ("is_deterministic", "draws", "another order"),
        ("ignores_batch_mates", "padding", "on its own"),
        ("leaves_input_untouched", "sorts", "in place"),
        ("takes_awkward_documents", "length", "1200 more words"),
        ("survives_pickling", "lambda", "Pickling failed"),
    ],
    ("executor", faulty.Executor): [
        ("predicts_as_one_process_does", "reads twice", "gave 0 results"),
        ("keeps_order", "reverses", "[5, 4,"),
        ("takes_no_chunks", "first chunk", "StopIteration"),
        ("reads_as_it_goes", "reads all", "read all 300"),
        ("passes_on_errors", "hides errors", "raised none"),
        ("passes_on_warnings", "hides warnings", "heard nothing"),
    ],
    ("format", faulty.Format): [
        ("reads_its_samples", "dicts", "read dict"),
        ("reads_its_samples", "no samples", "files="),
        ("recognises_its_samples", "shy", "gave False"),
        ("leaves_other_files_alone", "greedy", "notes.dat"),
        ("leaves_other_files_alone", "crashes", "IndexError"),
        ("reads_files_as_people_save_them", "own reading", "byte-order mark"),
        ("explains_damaged_files", "traceback", "cut after"),
        ("reads_back_what_it_writes", "offsets", "read back"),
        ("reads_back_what_it_writes", "twice", "read back []"),
    ],
}


def named(kind, name):
    return next(check for check in checks(kind) if check.__name__ == name)


@pytest.mark.parametrize(
    ("sound", "check"), [(made, check) for kind, made in FAULTS for check in checks(kind)]
)
def test_a_sound_component_passes(sound, check):
    check(sound())


@pytest.mark.parametrize(
    ("kind", "made", "name", "fault", "words"), [(*key, *row) for key, rows in FAULTS.items() for row in rows]
)
def test_a_faulty_component_fails_with_an_explanation(kind, made, name, fault, words):
    check = named(kind, name)
    with pytest.raises(AssertionError) as failed:
        check(made(fault))
    heading, _, explanation = str(failed.value).partition("\n")
    assert heading == f"The {kind} fails {name}. {check.__doc__}" and words in explanation


def test_every_check_has_a_fault_that_fails_it():
    shown = {(kind, row[0]) for (kind, _), rows in FAULTS.items() for row in rows}
    assert shown == {
        (kind, check.__name__)
        for kind in set(KINDS) - {"task", "dataset", "storage"}
        for check in checks(kind)
    }


def test_overlong_input_may_be_refused_with_a_reason():
    named("model", "takes_overlong_input")(faulty.Model("refuses length"))


def test_the_tolerance_is_the_authors_to_widen():
    named("model", "is_deterministic")(faulty.Model("dropout"), tolerance=1)


def test_checking_leaves_the_authors_object_unfitted():
    mitigator = faulty.Mitigator()
    for check in checks("mitigator"):
        check(mitigator)
    assert mitigator.name == "nobody"


@pytest.mark.parametrize(
    ("misuse", "words"),
    [
        (lambda: checks("models"), "Did you mean 'model'"),
        (lambda: checks("rule")[0](faulty.Rule), "not its class"),
        (lambda: checks("rule")[0](faulty.Rule(), records=[]), "at least two records"),
        (lambda: checks("rule")[0](faulty.Rule(), task="coreference"), "Did you mean 'coref'"),
    ],
)
def test_a_misuse_is_not_blamed_on_the_component(misuse, words):
    with pytest.raises(unslant.UnslantError, match=words):
        misuse()


@pytest.mark.slow
def test_the_checks_run_without_pytest():
    code = "import sys; sys.modules['pytest'] = None\nfrom unslant.testing import checks\n"
    subprocess.run([sys.executable, "-c", code + "for c in checks('masker'): c('mask-all')"], check=True)
