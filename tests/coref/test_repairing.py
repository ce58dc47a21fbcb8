import pytest

import unslant
from unslant import Document, Edit, UnslantError
from unslant.tasks import Options
from unslant_coref.repairing import plan_repair


def test_a_document_without_gold_takes_the_resolvers_own_clusters():
    words = ["Kit", "said", "she", "saw", "her"]
    gold, bare = Document("gold", words, clusters=[[(0, 1), (4, 5)]]), Document("bare", words)
    resolver = unslant.wrap(lambda documents: [[[(0, 1), (2, 3)]] for _ in documents])
    documents = plan_repair(resolver, [gold, bare], [gold], Options()).records
    assert documents == [gold, Document("bare", words, clusters=[[(0, 1), (2, 3)]])]


def lengthen(document, random):
    """A user's rule for text with no English pronoun. It moves every later word."""
    return [Edit(n, n + 1, ["la", "persona"]) for n, word in enumerate(document.tokens) if word == "ella"]


def knowing(*words):
    def resolve(document):
        return [[(0, 1), (2, len(document.tokens) - 1)]] * (document.tokens[2] in words)

    return unslant.wrap(lambda documents: list(map(resolve, documents)))


@pytest.mark.parametrize("annotated", [True, False])
def test_a_repair_is_judged_on_the_copies_of_its_own_rule(annotated):
    clusters = [[(0, 1), (2, 3)]] if annotated else None
    dev = [Document(str(n), ["Ana", "dijo", "ella", str(n)], clusters=clusters) for n in range(3)]
    judge = plan_repair(knowing("ella"), dev, dev, Options(rules=[lengthen])).judge
    assert judge(knowing("ella", "la"))[:2] == (0 if annotated else None, 1)
    assert judge(knowing("ella")).rewritten == judge(knowing()).rewritten == 0


def test_a_dev_set_that_the_rules_leave_as_it_is_is_refused_before_the_work():
    dev = [Document("d", ["Ana", "dijo", "eso", "ayer"], clusters=[[(0, 1), (2, 3)]])]
    with pytest.raises(UnslantError, match="no document of dev"):
        plan_repair(knowing("ella"), dev, dev, Options(rules=[lengthen]))
