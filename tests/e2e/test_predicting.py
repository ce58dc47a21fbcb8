import json
import pickle
from pathlib import Path
from random import Random

import pytest
import torch

import unslant
from e2e import plain
from e2e.archives import members, pack, story
from unslant import Document
from unslant.testing import checks
from unslant_e2e_coref import embedders, network
from unslant_e2e_coref.loss import loss

FIXTURES = Path(__file__).parents[1] / "fixtures"


def varied(seed, words=44):
    """No run of words recurs, so no two spans tie. One word has no word piece in BERT."""
    random = Random(seed)
    known = ["Ann", "Bob", "saw", "/.", "\u200b"]
    tokens = [*known, *("".join(random.choices("ABnoex", k=random.randint(1, 6))) for _ in range(words - 5))]
    random.shuffle(tokens)
    return Document("varied", tokens, [(0, 1), (1, 17), (17, words)])


def partition(clusters):
    return {frozenset(mention.bounds for mention in cluster) for cluster in clusters}


@pytest.mark.parametrize("in_small_chunks", [False, True])
@pytest.mark.parametrize(
    ("kind", "coarse", "order"),
    [("bert", True, 2), ("roberta", False, 1), ("lstm", False, 3), ("lstm", True, 1)],
)
def test_scores_agree_with_a_plain_implementation(
    kind, coarse, order, in_small_chunks, encoders, tmp_path, monkeypatch
):
    if in_small_chunks:
        for name in ("_SPANS_AT_ONCE", "_KEPT_AT_ONCE", "_PAIRS_AT_ONCE"):
            monkeypatch.setattr(network, name, 5)
        for name in ("_PIECES_AT_ONCE", "_CHARACTERS_AT_ONCE"):
            monkeypatch.setattr(embedders, name, 25)
    contents, document = members(encoders.get(kind), coarse, order), varied(order)
    model = unslant.load(f"e2e:{pack(tmp_path / 'model.tar.gz', contents)}")
    expected, scores = plain.links(contents, document), model._scores(document)

    spans = list(map(tuple, scores.spans.tolist()))
    assert spans == list(expected)
    for span, rows, row in zip(spans, scores.antecedents.tolist(), scores.links.tolist(), strict=True):
        found = {spans[j]: score for j, score in zip(rows, row[1:], strict=True) if score > -torch.inf}
        assert found == pytest.approx(expected[span], abs=1e-4)
    assert partition(model([document])[0]) == plain.clusters(expected) != set()


def test_the_loss_is_that_of_the_correct_antecedents(archives):
    document = varied(0)
    links = plain.links(members(), document)
    kept = list(links)
    gold = [kept[0:12:3], kept[1:20:9], [kept[2]]]
    expected = 0.0
    for span, scores in links.items():
        mates = next((cluster for cluster in gold if span in cluster), [])
        correct = [score for antecedent, score in scores.items() if antecedent in mates] or [0.0]
        expected += torch.tensor([0.0, *scores.values()]).logsumexp(0) - torch.tensor(correct).logsumexp(0)
    annotated = Document("d", document.tokens, document.sentences, gold)
    found = loss(unslant.load(f"e2e:{archives['lstm']}")._network, annotated, 0.0)
    assert found.item() == pytest.approx(float(expected), abs=1e-3)


@pytest.mark.parametrize("check", checks("model"), ids=lambda check: check.__name__)
@pytest.mark.parametrize("kind", ["bert", "lstm"])
def test_it_conforms(kind, check, archives):
    check(f"e2e:{archives[kind]}")


@pytest.mark.parametrize("kind", ["bert", "lstm"])
def test_documents_too_short_for_a_link_have_no_clusters(kind, archives):
    short = [
        Document(str(n), words) for n, words in enumerate([[], ["Ann"], ["Ann", "left"], ["\u200b"] * 3])
    ]
    predicted = unslant.Debiased(unslant.load(f"e2e:{archives[kind]}")).predict(short)
    assert [document.clusters for document in predicted] == [()] * 4


@pytest.mark.parametrize("options", [{}, {"precision": "bf16"}])
def test_the_first_release_s_folder_answers_raw_text_in_its_offsets(options):
    model = unslant.load(f"e2e:{FIXTURES / 'e2e-v1'}", **options)
    text = "  Ann saw\tBob today.\r\nLee  left Ann today. Bob joined Lee today."
    [answer] = unslant.Debiased(model).predict([Document.from_text(text)])
    found = {frozenset(map(answer.characters, cluster)) for cluster in answer.clusters}
    places = [(text.index(name), text.rindex(name)) for name in ("Ann", "Bob", "Lee")]
    assert found == {frozenset((start, start + 3) for start in starts) for starts in places}


def test_the_command_resolves_a_text_file(cli, tmp_path):
    (tmp_path / "notes.txt").write_text("Ann saw Bob today. Lee left Ann today.\nAnn\n")
    status, _, _ = cli(
        "predict", f"e2e:{FIXTURES / 'e2e-v1'}", tmp_path / "notes.txt", "--out", tmp_path / "o.jsonl"
    )
    assert status == 0
    lines = (tmp_path / "o.jsonl").read_text().splitlines()
    assert [json.loads(line)["clusters"] for line in lines] == [[[[0, 0], [7, 7]]], []]


def test_pruning_can_be_changed(archives):
    model = unslant.load(f"e2e:{archives['lstm']}", spans_per_word=0.25, max_antecedents=2)
    assert model._scores(varied(0)).antecedents.shape == (11, 2)
    with pytest.raises(unslant.UnslantError, match="spans_per_word"):
        unslant.load(f"e2e:{archives['lstm']}", spans_per_word=0)


def test_loading_leaves_the_random_state_alone_and_the_model_pickles(archives):
    before = torch.get_rng_state()
    model = unslant.load(f"e2e:{archives['bert']}")
    assert torch.equal(before, torch.get_rng_state())
    assert pickle.loads(pickle.dumps(model))([story(0)]) == model([story(0)])
