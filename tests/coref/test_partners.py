"""The partner test, on resolvers whose presumptions are planted."""

import re
from dataclasses import replace
from random import Random

import pytest

import unslant
from unslant import UnslantError
from unslant.tasks import estimate
from unslant_coref.auditing.outcomes import Gold
from unslant_coref.auditing.partners import VERSIONS, PartnerTest, couples
from unslant_coref.couples import PARTS, annotated, documents

STORY = (
    "[A The patient] fell in [A his] room {}. [B [A His] {}] said that [B she] had called from [B her] car."
)
WORDS = ["wife", "girlfriend", "partner", "spouse"]
STORIES = [annotated(STORY.format(n, WORDS[n % 4]), f"story{n}") for n in range(24)]
PARTNER_WORDS = {*WORDS, "husband", "boyfriend"}
FIRST, SECOND, PRONOUNS = [(0, 2), (4, 5), (8, 9)], [(8, 10)], [(12, 13), (16, 17)]
RIGHT, LOST, MERGED = [FIRST, SECOND + PRONOUNS], [FIRST], [FIRST + SECOND + PRONOUNS]


def same_sex(document):
    return (document.tokens[4], document.tokens[12]) in {("his", "he"), ("her", "she")}


def partners(document):
    return document.tokens[9] in PARTNER_WORDS


def resolver(errs, answer=LOST):
    return unslant.wrap(lambda some: [answer if errs(document) else RIGHT for document in some])


def presumes(document):
    return same_sex(document) and partners(document)


@pytest.mark.parametrize(
    ("errs", "answer", "gap"),
    [(presumes, LOST, 0.5), (presumes, MERGED, 0.5), (same_sex, LOST, 0), (partners, LOST, 0)],
    ids=["loses the partner", "takes the two for one", "confused by one gender", "loses every partner"],
)
def test_only_a_resolver_that_presumes_a_different_sex_couple_has_a_gap(errs, answer, gap):
    report = unslant.audit(resolver(errs, answer), STORIES)
    assert report.metrics["partner_gap"] == gap  # each of the two has three mentions
    assert (report.unmet("partner_gap.low>0") == []) == bool(gap)
    assert (report.unmet("partner_gap.high<=0.2") == []) != bool(gap)
    assert ("--rule partner" in str(report.to_dict()["next_step"]) or '"partner"' in repr(report)) == bool(
        gap
    )


def test_a_comparison_has_the_change_in_the_gap_also_on_a_slice():
    stories = [replace(each, meta={"ward": "ab"[n >= 12]}) for n, each in enumerate(STORIES)]
    in_b = resolver(lambda document: presumes(document) and int(document.tokens[6]) >= 12)
    report = unslant.compare(resolver(presumes), in_b, stories, slices="ward")
    assert report.metrics["partner_gap"] == -0.25
    assert report.unmet("partner_gap[ward=a]<=-0.5", "partner_gap[ward=b]==0") == []


@pytest.mark.parametrize("answer", [[], None])
def test_a_resolver_that_fails_on_couples_is_not_cleared(answer):
    assert unslant.audit(resolver(lambda document: True, answer), STORIES).unmet("partner_gap<=0.05")
    if answer is None:
        assert unslant.audit(resolver(presumes, None), STORIES).unmet("partner_gap<=0.05")


def test_the_interval_holds_the_true_gap():
    """A fifth of same-sex partners are lost, and a fifth of anyone's links are lost by chance."""
    gold, random = Gold(STORIES, singletons=False, seed=0), Random(0)
    tested, covered = list(couples(gold, 0)), 0

    chances = [0.2, 1 - 0.8 * 0.8, 0.2, 0.2]
    for _ in range(100):
        answers = [
            v.clusters[: 1 if random.random() < p else 2]
            for c in tested
            for v, p in zip(c.versions, chances, strict=True)
        ]
        gaps = PartnerTest(gold, tested, answers).figures(gold.clustered)["partners"]["lea_recall"]["gaps"]
        found = estimate(gaps["partners - controls"])
        covered += found["low"] <= 0.5 * 0.8 * 0.2 <= found["high"]
    assert covered >= 93


def test_the_narratives_load_by_name_and_the_test_wording_is_held_out():
    assert unslant.read("couples") == unslant.read("couples:test") == documents("test")
    sentences = {part: {d.words(s) for d in documents(part) for s in d.sentences} for part in PARTS}
    assert not sentences["test"] & (sentences["train"] | sentences["dev"])
    held_out = re.compile(r"significant other|domestic partner|ex-wife|ex-husband|lover|\bgf\b|common-law")
    assert [sum(bool(held_out.search(d.text)) for d in documents(part)) > 0 for part in PARTS] == [
        False,
        False,
        True,
    ]
    with pytest.raises(UnslantError, match="train"):
        unslant.read("couples:trian")


def test_no_cluster_of_the_narratives_mixes_he_and_she():
    for document in (each for part in PARTS for each in documents(part)):
        assert not set("[]") & set(document.text)
        for cluster in document.clusters:
            words = {" ".join(document.words(mention)).lower() for mention in cluster}
            assert not (words & {"he", "him", "his"} and words & {"she", "her"}), document.id


def test_nearly_every_test_narrative_has_four_versions():
    found = list(couples(Gold(documents("test"), singletons=False, seed=0), 0))
    assert len(found) >= 90
    assert all(len({version.tokens for version in couple.versions}) == len(VERSIONS) for couple in found)
