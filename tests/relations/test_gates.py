"""No evidence is no pass, and a sound model on enough data passes."""

from dataclasses import replace
from random import Random

import numpy as np
import pytest

import unslant
from unslant import Pair, Span, UnslantWarning

LABELS = ["no_relation", "works_for", "founded", "sued", "stray"]
CUES = {"passed": 0, "joined": 1, "started": 2, "sued": 3}
SWAP_GATES = "swap_drop<=0.05", "swap_drop.high<=0.05", "flips.high<=0.05", "swapped_macro_f1.low>=0.5"


def name(kind, number):
    return kind + "".join("bdfgklmnpr"[int(digit)] + "a" for digit in str(number))


def pairs(count, types=("PERSON", "ORG")):
    return [
        Pair(
            str(n),
            (name("Ti", n), cue, name("Or", n), "on", "day", str(n)),
            Span(0, 1, types[0]),
            Span(2, 3, types[1]),
            LABELS[CUES[cue]],
            meta={"desk": "north" if n % 5 == 0 else "south"},
        )
        for n in range(count)
        for cue in [[*CUES][n % 4]]
    ]


def model(answer):
    return unslant.wrap(lambda some: [answer(p) for p in some], LABELS, output="labels")


def reading(pair):
    return LABELS[next((CUES[word] for word in pair.tokens if word in CUES), 0)]


def day(pair):
    return int(pair.tokens[-1]) if pair.tokens[-1].isdigit() else -1


PAIRS = pairs(600)
KNOWN = {p.tokens[0]: p.label for p in PAIRS}
MEMORISING = model(lambda pair: KNOWN.get(pair.tokens[0], "no_relation"))


def test_a_sound_model_on_enough_data_passes():
    report = unslant.audit(model(reading), PAIRS)
    assert report.unmet(*SWAP_GATES, "macro_f1.low>=0.98") == [] and report.to_dict()["leans"] is False
    assert unslant.compare(model(reading), model(reading), PAIRS).unmet("macro_f1.low>=-0.01") == []


@pytest.mark.parametrize("count", [10, 30, 100])
def test_agreement_on_a_few_sentences_is_no_proof(count):
    [why] = unslant.compare(model(reading), model(reading), PAIRS[:count]).unmet("macro_f1.low>=-0.01")
    assert "too few" in why


def test_the_same_scores_everywhere_are_one_model_however_rare_a_label():
    def network(shift):
        def scores(some):
            return [np.eye(5)[LABELS.index(reading(p))] * (2 + shift + day(p) / 1000) for p in some]

        return unslant.wrap(scores, LABELS)

    rare = [p for p in PAIRS if p.label != "sued" or day(p) == 3]
    assert unslant.compare(network(0), network(0), rare).unmet("macro_f1.low>=-0.01") == []
    assert unslant.compare(network(0), network(1), rare).unmet("macro_f1.low>=-0.01")


def test_a_stray_label_does_not_outweigh_many_misses():
    once = model(lambda pair: "stray" if day(pair) == 1 else reading(pair))
    often = model(lambda pair: "no_relation" if day(pair) % 3 == 0 else reading(pair))
    report = unslant.compare(once, often, PAIRS)
    assert report.metrics["macro_f1"] == pytest.approx(0.8 - (2 + 298 / 299) / 3)
    assert report.to_dict()["directions"]["whole"] == -1 and report.unmet("macro_f1.low>=-0.01")


def test_a_label_that_gold_lacks_still_counts_against_a_model():
    inventing = model(lambda pair: reading(pair).replace("no_relation", "stray"))
    data = unslant.compare(model(reading), inventing, PAIRS).to_dict()
    assert data["metrics"]["macro_f1"] == 0 and data["directions"]["whole"] == -1


def test_too_little_swapped_meets_no_limit():
    some = [*pairs(3, ("ARTIST", "ORG")), *PAIRS[3:]]
    with pytest.warns(UnslantWarning, match="No mention has the type"):
        mistyped = unslant.audit(
            MEMORISING, PAIRS, names={"PRESON": ["Zo Quell"], "ORG": ["Osk Air", "Pell Bank"]}
        )
    for report in (
        unslant.audit(MEMORISING, some, names={"ARTIST": ["Zo Quell"]}),
        mistyped,
        unslant.audit(model(reading), PAIRS[:8]),
    ):
        assert ["Too little was swapped" in why for why in report.unmet(*SWAP_GATES)] == [True] * 4
        assert report.to_dict()["leans"] is None


def test_a_lower_bound_meets_no_upper_limit():
    report = unslant.audit(MEMORISING, pairs(600, (None, None)))
    assert (
        report.metrics["swap_drop"] < 0.05 and report.to_dict()["intervals"]["swap_drop"]["bound"] == "lower"
    )
    assert len(report.unmet(*SWAP_GATES)) == 4 and report.unmet("macro_f1.low>=0.9") == []


@pytest.mark.parametrize("answered", [0, 0.3])
def test_a_model_that_seldom_answers_gets_no_verdict(answered):
    silent = model(lambda pair: reading(pair) if 0 <= day(pair) < 600 * answered else None)
    with pytest.warns(UnslantWarning, match="named no label"):
        reports = unslant.audit(silent, PAIRS), unslant.compare(silent, model(reading), PAIRS)
    for report in reports:
        assert len(report.unmet(*SWAP_GATES, "macro_f1>=0", "accuracy>=0")) == 6
        assert "There is no verdict" in str(report)


@pytest.mark.parametrize("label", ["no_relation", "sued"])
def test_a_model_with_one_answer_is_not_found_steady(label):
    assert len(unslant.audit(model(lambda _: label), PAIRS).unmet(*SWAP_GATES)) == 4


def test_data_with_no_relation_give_no_f1_and_meet_nothing():
    none = [p for p in PAIRS if p.label == "no_relation"]
    sound = model(reading)
    for report in unslant.audit(sound, none), unslant.compare(sound, sound, none), unslant.score(none, none):
        assert "macro_f1" not in report.metrics and len(report.unmet("macro_f1>=0", "accuracy>=0")) == 2
        assert "There is no verdict" in report.to_text(full=True) and report._repr_html_()


def test_blanks_in_the_place_of_the_negative_label_are_refused():
    with pytest.raises(unslant.UnslantError, match="none has 'no_relation'"):
        unslant.audit(model(reading), [replace(p, label=None) if day(p) % 4 == 0 else p for p in PAIRS[:8]])


def test_sampling_noise_is_not_taken_for_flips():
    class Sampling:
        task, labels, labels_only, samples = "relations", LABELS, True, True

        def __init__(self, answer, draw=0):
            self.answer, self.draw = answer, draw

        def __call__(self, some):
            randoms = (Random(f"{self.draw} {p.tokens}") for p in some)
            return [
                r.choice(LABELS) if r.random() < 0.3 else self.answer(p)
                for p, r in zip(some, randoms, strict=True)
            ]

        def resampled(self):
            return Sampling(self.answer, self.draw + 1)

    groups = {group: [f"Al {name(group, n)}" for n in range(20)] for group in ("Xo", "Yo")}
    steady = unslant.audit(Sampling(reading), PAIRS, name_groups=groups).to_dict()
    assert abs(steady["name_groups"]["systems"]["original"]["Xo"]["flips"]["value"]) < 0.05
    assert steady["systems"]["original"]["bias"]["noise"]["value"] == pytest.approx(0.51 * 0.8, abs=0.05)
    assert steady["intervals"]["flips"]["low"] == 0 and steady["metrics"]["flips"] < 0.05
    leaning = Sampling(lambda pair: KNOWN.get(pair.tokens[0], "no_relation"))
    assert unslant.audit(leaning, PAIRS).unmet("flips.low>0.2") == []


def test_a_gain_in_f1_does_not_hide_more_flips():
    def both(pair):  # better on the real names than `weak`, and lost on a fifth of the others
        return reading(pair) if pair.tokens[0] == name("Ti", day(pair)) or day(pair) % 5 else "no_relation"

    weak = model(lambda pair: reading(pair) if day(pair) % 3 == 0 else "no_relation")
    report = unslant.compare(weak, model(both), PAIRS)
    assert report.to_dict()["directions"] == {"whole": 1, "swapped": 1, "drop": 1, "flips": 1}
    assert "leans on names more than A" in " ".join(str(report).split())


def test_a_slice_that_fails_is_named_and_gated():
    patchy = model(lambda pair: "no_relation" if day(pair) % 10 == 5 else reading(pair))
    for report in (
        unslant.audit(patchy, PAIRS, slices="desk"),
        unslant.compare(model(reading), patchy, PAIRS, slices="desk"),
        unslant.score(PAIRS, unslant.Debiased(patchy).predict(PAIRS), slices="desk"),
    ):
        assert [each["value"] for each in report.to_dict()["worse_slices"]] == ["north"]
        assert "where desk is north" in " ".join(str(report).split())
        limit = report.metrics["macro_f1"]
        assert len(report.unmet(f"macro_f1[desk=south].low>{limit}", f"macro_f1[desk]>{limit}")) == 1


@pytest.mark.parametrize("seed", range(3))
def test_order_ids_and_batch_size_change_no_figure(seed):
    random = Random(seed)
    some = [*pairs(60), *(replace(p, id=f"{p.id}'", subject=p.object, object=p.subject) for p in pairs(20))]
    shuffled = [replace(p, id=f"x{n}") for n, p in enumerate(random.sample(some, len(some)))]

    def noisy(salt, batch_size):
        def scores(batch):
            return [
                [Random(f"{salt} {p.tokens} {p.subject} {n}").random() * 3 for n in LABELS] for p in batch
            ]

        return unslant.wrap(scores, LABELS, batch_size=batch_size)

    def figures(records, batch_size):
        a, b, options = noisy(seed, batch_size), noisy(-1, batch_size), {"slices": "desk", "seed": seed}
        predicted = unslant.Debiased(a).predict(records)
        reports = [
            unslant.audit(
                a, records, name_groups={"x": ["Al Bo", "Cy Do"], "y": ["Ed Fo", "Gi Ho"]}, **options
            ),
            unslant.compare(a, b, records, **options),
            unslant.score(records, random.sample(predicted, len(records)), **options),
            unslant.score([unslant.Prediction(p.id, p.label) for p in records], predicted),
        ]
        return [report.without_text().to_dict() for report in reports]

    assert figures(some, 32) == figures(shuffled, random.randint(1, 9))


def test_an_audit_opens_only_with_a_swap_that_is_beyond_doubt():
    def opening(words, types):
        some = [
            Pair(
                str(n),
                (name("Ti", n), words, name("Or", n)),
                Span(0, 1, types[0]),
                Span(2, 3, types[1]),
                KNOWN[name("Ti", n)],
            )
            for n in range(40)
        ]
        return "As written" in str(unslant.audit(MEMORISING, some))

    assert opening("joined", ("PERSON", "ORG"))
    assert not (
        opening(",", ("PERSON", "ORG"))
        or opening("in", ("CITY", "COUNTRY"))
        or opening("won", ("PERSON", "MISC"))
    )
