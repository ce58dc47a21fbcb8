"""The native e2e against real AllenNLP, on archives that each of them wrote."""

import json
import tarfile
from math import inf

import pytest

import tiny
import unslant
from allennlp_oracle.documents import annotated, document, inclusive, unseen
from allennlp_oracle.setups import FOREIGN, NATIVE

TOLERANCE = 1e-4
# name: (what e2e starts from, its options)
WRITTEN = {
    "from-bert": ("bert", {"inference_order": 2}),
    "from-roberta": ("roberta", {"max_length": 20}),
    "from-todays-bert": ("todays-bert", {}),
    "from-todays-roberta": ("todays-roberta", {}),
    "tuned-bert": ("bert.tar.gz", {}),
    "tuned-lstm": ("lstm-coarse-to-fine.tar.gz", {}),
}


@pytest.fixture(scope="module")
def paths(archives, tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained by e2e")
    found = {name: archives / f"{name}.tar.gz" for name in NATIVE | FOREIGN}
    for name, (base, options) in WRITTEN.items():
        start = archives / base
        if base.startswith("todays-"):  # as the transformers of this environment saves an encoder
            start = tiny.save_encoder(folder / base, base.removeprefix("todays-"))
        if base.endswith(".tar.gz"):
            options = options | {"steps": 10}
        else:
            options = options | {"steps": 100, "max_span_width": 4, "hidden_size": 24}
            options |= {"learning_rate": 0.003, "head_learning_rate": 0.01}
        unslant.train(f"e2e:{start}", annotated(range(40)), annotated([50, 51]), folder / name, **options)
        found[name] = folder / name / "model.tar.gz"
        if base == "todays-roberta":  # AllenNLP cannot read that folder's tokenizer, only the archive's copy
            with tarfile.open(found[name]) as tar:
                (start / "tokenizer.json").write_bytes(tar.extractfile("encoder/tokenizer.json").read())
    return found


@pytest.fixture(scope="module")
def answers(reference, paths, tmp_path_factory):
    """What AllenNLP says of each archive, as it stands, on each unseen document."""
    folder = tmp_path_factory.mktemp("answers")
    jobs = {name: [str(path), unseen()] for name, path in paths.items()}
    jobs["word-pieces"][1].pop()  # such a model crashes on a word with no pieces
    (folder / "jobs.json").write_text(json.dumps(jobs))
    reference("score", folder / "jobs.json", folder / "out.json")
    return json.loads((folder / "out.json").read_text())


def links_of(antecedents, scores):
    """For each kept span, the score of each earlier one on its shortlist. AllenNLP masks with a huge number."""
    return [
        {earlier: score for earlier, score in zip(*row, strict=True) if score > -1e30}
        for row in zip(antecedents, scores, strict=True)
    ]


def compare(ours, theirs):
    """Assert agreement. Returns how many links were predicted, or None where a tie parted the two."""
    spans = [[start, end - 1] for start, end in ours.spans.tolist()]
    mentions = dict(zip(map(tuple, theirs["candidates"]), theirs["mention_scores"], strict=True))
    expected = [mentions[tuple(span)] for span in spans]
    assert ours.mentions.tolist() == pytest.approx(expected, abs=TOLERANCE, rel=0)
    if spans != theirs["spans"]:
        kept = [mentions[tuple(span)] for span in theirs["spans"]]
        assert sorted(expected) == pytest.approx(sorted(kept), abs=TOLERANCE, rel=0)
        return None

    our_links = links_of(ours.antecedents.tolist(), ours.links[:, 1:].tolist())
    their_links = links_of(theirs["antecedents"], theirs["scores"])
    if [row.keys() for row in our_links] != [row.keys() for row in their_links]:
        for mine, row, coarse in zip(our_links, their_links, theirs["coarse_scores"], strict=True):
            shortlists = [sorted(coarse[earlier] for earlier in links) for links in (mine, row)]
            assert shortlists[0] == pytest.approx(shortlists[1], abs=TOLERANCE, rel=0)
        return None
    for mine, row in zip(our_links, their_links, strict=True):
        assert mine == pytest.approx(row, abs=TOLERANCE, rel=0)

    clusters = sorted(sorted([start, end - 1] for start, end in cluster) for cluster in ours.clusters())
    if clusters != sorted(map(sorted, theirs["clusters"])):
        best = [sorted([-inf, 0, *row.values()])[-2:] for row in their_links]
        assert any(first - second < TOLERANCE for second, first in best), "clusters differ without a tie"
        return None
    return sum(len(cluster) - 1 for cluster in clusters)


@pytest.mark.parametrize("name", [*NATIVE, *WRITTEN])
def test_scores_and_clusters_agree(name, paths, answers):
    model = unslant.load(f"e2e:{paths[name]}")
    links = [
        compare(model._scores(document(sentences)), answer)
        for sentences, answer in zip(unseen(), answers[name], strict=True)
    ]
    assert links.count(None) <= 2, "too many ties to tell"
    assert sum(filter(None, links)) >= 10, "too few links were predicted to tell"


def test_the_comparison_tells_a_fine_tuned_model_from_its_base(paths, answers):
    scores = unslant.load(f"e2e:{paths['bert']}")._scores(document(unseen()[3]))
    with pytest.raises(AssertionError):
        compare(scores, answers["tuned-bert"][3])


@pytest.mark.parametrize(
    ("name", "setting"),
    [
        ("self-attention", "context_layer"),
        ("word-pieces", "wordpiece_modeling"),
        ("continued", "from_archive"),
    ],
)
def test_e2e_refuses_by_name_and_points_to_allennlp(name, setting, archives):
    with pytest.raises(unslant.UnslantError, match=f"{setting}.*allennlp:"):
        unslant.load(f"e2e:{archives / name}.tar.gz")


@pytest.mark.parametrize("name", ["self-attention", "continued", "roberta", "from-bert"])
def test_the_adapter_answers_as_allennlp_does(name, paths, answers):
    found = unslant.load(f"allennlp:{paths[name]}")([document(sentences) for sentences in unseen()])
    assert any(found)
    assert list(map(inclusive, found)) == [
        sorted(map(sorted, answer["clusters"])) for answer in answers[name]
    ]


def test_word_pieces_come_back_as_words(paths, answers):
    sentences, answer = unseen()[4], answers["word-pieces"][4]
    [clusters] = unslant.load(f"allennlp:{paths['word-pieces']}")([document(sentences)])
    assert clusters
    for cluster, pieces in zip(clusters, answer["clusters"], strict=True):
        for span, (first, last) in zip(cluster, pieces, strict=True):
            spelt = "".join(piece.removeprefix("##") for piece in answer["tokens"][first : last + 1])
            assert "".join(document(sentences).words(span)).replace("/", "") == spelt
