"""What a wrapped function may return."""

from dataclasses import replace

import numpy as np
import pytest

import unslant
from unslant import Document, Span, UnslantError

DOCUMENT = Document("d", ("Ann", "Lee", "said", "she", "left"), clusters=[[(0, 1)]], meta={"genre": "news"})
LINKED = ((Span(0, 2), Span(3, 4)),)


def predict(function, documents=(DOCUMENT,)):
    return unslant.Debiased(unslant.wrap(function)).predict(documents)


@pytest.mark.parametrize(
    "answer",
    [
        [[[(0, 2), (3, 4)]]],
        [[[Span(3, 4), [0, 2], (3, 4)], []]],
        np.array([[[[0, 2], [3, 4]]]]),
        iter([[{(0, 2), (3, 4)}]]),
        [replace(DOCUMENT, clusters=LINKED)],
    ],
)
def test_clusters_may_come_in_any_usual_form(answer):
    (predicted,) = predict(lambda documents: answer)
    assert predicted == replace(DOCUMENT, clusters=LINKED)
    assert type(predicted.clusters[0][0].end) is int


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (None, "returned a NoneType"),
        ([], "0 item.* for 1 document"),
        ([3], "'d' is a int"),
        ([{"clusters": []}], "is a dict"),
        ([[(0, 2), (3, 4)]], "two whole numbers"),
        ([[["Ann Lee", "she"]]], "two whole numbers"),
        ([[[(0.0, 2.5)]]], "two whole numbers"),
        ([[[(0, 1), (3, 3)]]], "add 1 to each"),
        ([[[(0, 7)]]], "not characters"),
        ([[[(-1, 2)]]], "no stretch of its 5 words"),
        ([[[(3, 1)]]], "no stretch of its 5 words"),
        ([DOCUMENT.without_gold()], "has no clusters"),
        ([Document("d", ("Ann",), clusters=())], "1 words in place of 5"),
    ],
)
def test_a_wrong_answer_is_told_with_its_fix(answer, message):
    with pytest.raises(UnslantError, match=message):
        predict(lambda documents: answer)


def test_documents_returned_in_another_order_are_refused():
    two = [DOCUMENT, Document("e", tuple("abcde"))]
    with pytest.raises(UnslantError, match="in the order given"):
        predict(lambda documents: [replace(d, clusters=()) for d in reversed(documents)], two)


def test_a_resolver_sees_no_gold():
    seen = []
    unslant.audit(unslant.wrap(lambda documents: [seen.append(d) or [] for d in documents]), [DOCUMENT])
    assert {(d.clusters, len(d.meta), len(d.marks)) for d in seen} == {(None, 0, 0)}
