import unslant
from unslant import Document
from unslant.tasks import Options
from unslant_coref.repairing import plan_repair


def test_a_document_without_gold_takes_the_resolvers_own_clusters():
    words = ["Kit", "said", "she", "saw", "her"]
    gold, bare = Document("gold", words, clusters=[[(0, 1), (4, 5)]]), Document("bare", words)
    resolver = unslant.wrap(lambda documents: [[[(0, 1), (2, 3)]] for _ in documents])
    documents = plan_repair(resolver, [gold, bare], [gold], Options()).records
    assert documents == [gold, Document("bare", words, clusters=[[(0, 1), (2, 3)]])]
