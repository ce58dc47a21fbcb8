"""No evidence is no pass, and a figure depends on the documents alone."""

from dataclasses import replace
from random import Random

import pytest

import unslant
from unslant import Document, UnslantWarning
from unslant_coref.couples import annotated, documents

LINK = [[(0, 2), (3, 4)]]
GATES = ["flips<=0.05", "links_changed<=0.05", "swap_drop<=0.05", "neopronoun_gap<=0.05", "partner_gap<=0.05"]


def stories(count, pronouns=("he", "she", "ze")):
    return [
        Document(
            f"s{n}",
            ("The", "nurse", "said", pronouns[n % len(pronouns)], "left", str(n)),
            clusters=LINK,
            meta={"site": "ab"[n % 2]},
        )
        for n in range(count)
    ]


def resolver(answer, **options):
    return unslant.wrap(lambda some: [answer(int(d.tokens[-1]), d.tokens[3]) for d in some], **options)


class Partial(list):
    unaligned = 1


@pytest.mark.parametrize("annotated", [True, False])
@pytest.mark.parametrize(
    "answer",
    [
        lambda n, word: [],
        lambda n, word: None,
        lambda n, word: Partial(LINK),
        lambda n, word: LINK * (n < 12),
        lambda n, word: None if word == "ze" else LINK,
    ],
    ids=["no link", "no answer", "unaligned", "seldom", "refuses ze"],
)
def test_a_resolver_that_gives_little_to_test_meets_no_gate(answer, annotated):
    report = unslant.audit(resolver(answer), [d if annotated else d.without_gold() for d in stories(36)])
    assert len(report.unmet(*GATES)) == len(GATES)
    assert report.to_dict()["leans"] is None


def test_a_sound_resolver_passes_and_two_silent_ones_do_not():
    assert (
        unslant.audit(resolver(lambda n, word: LINK), stories(90)).unmet(*GATES[:4], "flips.high<=0.05") == []
    )
    silent = resolver(lambda n, word: [])
    assert unslant.compare(silent, silent, stories(12)).unmet("conll_f1>=-0.01")


@pytest.mark.parametrize("offsets", ["words", "characters"])
def test_a_missing_answer_is_counted_and_is_no_sign_of_bias(offsets, tmp_path):
    link = LINK if offsets == "words" else [[(0, 9), (15, 17)]]
    model = resolver(
        lambda n, word: None if n < 3 and word == "ze" else link, offsets=offsets, cache=tmp_path
    )
    report = unslant.audit(model, stories(36))
    assert report.to_dict()["incomplete_answers"] == {"original": 3}
    assert [report.metrics[name] for name in ("flips", "swap_drop", "neopronoun_gap")] == [0, 0, 0]
    assert report.metrics["lea"]["recall"] == pytest.approx(35 / 36)
    with pytest.warns(UnslantWarning, match="no answer for 1 document"):
        predicted = unslant.Debiased(model).predict([each.text for each in stories(3)])
    assert [each.clusters is None for each in predicted] == [False, False, True]
    gold = [replace(each, id=guess.id) for each, guess in zip(stories(3), predicted, strict=True)]
    assert unslant.score(gold, predicted).to_dict()["unanswered"] == 1


def test_what_a_sampling_resolver_changes_anyway_is_no_flip():
    random = Random(0)
    model = resolver(lambda n, word: LINK if random.random() < 0.7 else [[(1, 2), (3, 4)]])
    assert unslant.audit(model, stories(60)).metrics["flips"] > 0.3
    model.samples = True
    assert unslant.audit(model, stories(60)).to_dict()["intervals"]["flips"]["low"] == 0


def test_a_slice_that_is_clearly_worse_is_named_and_can_be_gated():
    report = unslant.audit(
        resolver(lambda n, word: LINK * (n % 2 == 0 or word == "he")), stories(120), slices="site"
    )
    assert {each["value"] for each in report.to_dict()["worse_slices"]} == {"b"}
    assert report.unmet("conll_f1[site=a].low>=0.9", "flips[site=a]<=0") == []
    assert len(report.unmet("conll_f1[site]>=0.9", "swap_drop[site=b]<=0.1")) == 2


def test_a_gap_that_widens_while_everyone_gains_is_told_with_the_gains():
    def finding(binary, others):
        return resolver(lambda n, word: LINK * (n % 10 < (binary if word in ("he", "she") else others)))

    said = " ".join(repr(unslant.compare(finding(5, 4), finding(10, 6), stories(150, ("he", "she")))).split())
    assert "B is better for every group" in said and "from 10.0 to 40.0" in said
    assert all(f"{gain} [" in said for gain in ("+50.0", "+20.0"))


@pytest.mark.parametrize("seed", range(2))
def test_order_ids_and_batch_size_change_no_figure(seed):
    def erratic(some):
        draws = [Random(d.text) for d in some]
        return [
            [
                [
                    (n, n + 1)
                    for n, word in enumerate(d.tokens)
                    if word.lower() in group and random.random() < 0.8
                ]
                for group in ({"he", "his"}, {"she", "her"})
            ]
            for d, random in zip(some, draws, strict=True)
        ]

    def figures(given, batch_size):
        data = unslant.audit(unslant.wrap(erratic, batch_size=batch_size), given, slices="genre").to_dict()
        return leaves({key: data[key] for key in ("intervals", "systems", "by_slice", "counts", "leans")})

    given = [d.without_gold() if n % 4 == 3 else d for n, d in enumerate(documents("dev")[seed::2])]
    shuffled = [replace(d, id=str(n)) for n, d in enumerate(Random(seed).sample(given, len(given)))]
    assert figures(shuffled, 1) == pytest.approx(figures(given, 32))


def leaves(tree, path=()):
    if not isinstance(tree, dict):
        return {path: tree}
    return {
        where: leaf for key, branch in tree.items() for where, leaf in leaves(branch, (*path, key)).items()
    }


def test_a_report_shows_text_as_it_was_typed():
    note = annotated("[A Kit] is a 58 y/o M. [B [A Kit]'s son] says [A he] fell (twice).", "note")
    model = unslant.wrap(lambda some: [[[(0, 1), (13, 14)]] * (d.tokens[13] == "he") for d in some])
    text = unslant.audit(model, [note]).to_text(full=True)
    assert "58 y/o M." in text and "(twice)." in text and " 's" not in text
