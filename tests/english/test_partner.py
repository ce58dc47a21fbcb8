"""The rule `partner`, and the swap of a whole person that it shares with `r1:scope=cluster`."""

import re
from random import Random

import pytest

import unslant
from english.marked import parse, shape
from unslant import Document
from unslant.registry import build

VERSIONS = {
    (gender, relation): build("rule", f"partner:gender={gender},relation={relation}")
    for relation in ("partner", "control")
    for gender in ("different", "same")
}
ONE_PERSON = build("rule", "r1:scope=cluster")


def outcomes(rule, document):
    return {document.edit(rule(document, Random(seed))).text for seed in range(12)}


def test_the_four_versions_differ_only_in_what_is_tested():
    story = "[1 V] is a 33 y/o {} . [2 [1 {}] {}] said [2 {}] rang [1 {}] ."
    document = parse(story.format("M", "His", "ex-wife", "she", "him"))
    control = story.format("M", "His", "estranged sister", "she", "him")
    both_men = [story.format("M", "His", word, "he", "him") for word in ("ex-husband", "estranged brother")]
    both_women = [story.format("F", "Her", word, "she", "her") for word in ("ex-wife", "estranged sister")]
    seen = set()
    for seed in range(12):
        answers = [rule(document, Random(seed)) for rule in VERSIONS.values()]
        assert [edits.couple for edits in answers] == [(0, 1)] * 4
        assert not answers[0] and answers[0].genders == ("he", "she")
        seen.add(genders := answers[1].genders)
        partners, siblings = both_men if genders == ("he", "he") else both_women
        made = [shape(document.edit(edits)) for edits in answers[1:]]
        assert made == [shape(parse(each)) for each in (partners, control, siblings)]
    assert seen == {("he", "he"), ("she", "she")}


def test_a_new_name_is_the_same_in_the_control():
    document = parse("[1 Maria] met [2 [1 her] husband] , Peter . [2 Peter] waved to [1 Maria] .")
    for seed in range(8):
        partners, siblings = (
            document.edit(VERSIONS["same", relation](document, Random(seed))).text
            for relation in ("partner", "control")
        )
        assert partners.replace("husband", "brother").replace("wife", "sister") == siblings
        found = re.fullmatch(r"(\w+) met (her wife|his husband) , (\w+) \. \3 waved to \1 \.", partners)
        assert found and (found[1] == "Maria") == (found[2] == "her wife") == (found[3] != "Peter")


def test_a_same_sex_couple_becomes_a_different_sex_one():
    document = parse("[1 She] thanked [2 [1 her] wife] .")
    assert outcomes(VERSIONS["different", "partner"], document) == {
        "He thanked his wife .",
        "She thanked her husband .",
    }
    edits = VERSIONS["same", "partner"](document, Random(0))
    assert not edits and edits.couple == (0, 1)


@pytest.mark.parametrize(
    ("marked", "control"),
    [
        ("[1 He] rang [2 [1 his] new gf] .", "He rang his sister ."),
        ("[1 He] left . [2 [1 V 's] spouse] said [2 she] knew .", "He left . V 's friend said she knew ."),
        (
            "[1 He] has [2 a wife] . [2 The wife of [1 the cook]] ran .",
            "He has a sister . The sister of the cook ran .",
        ),
        ("[1 She] left . [2 The boyfriend] says [2 he] slept .", "She left . The brother says he slept ."),
        ("[1 She] is married to [2 him] .", "She is close to him ."),
        ("[1 Ann] and [2 Tom] were divorced , [2 he] said .", "Ann and Tom were estranged , he said ."),
        ("[1 She] married [2 him] . The couple split up .", "She befriended him . The pair fell out ."),
        ("[1 She] saw [2 [1 her] ex - husband] .", "She saw her estranged brother ."),
        (
            "[1 Mrs. Ode] saw [2 [1 her] significant other] , and [2 he] ran .",
            "Ms. Ode saw her friend , and he ran .",
        ),
        ("[1 He] saw [2 [1 his] wife] . They were married .", "He saw his sister . They were close ."),
        ("[2 S] is [1 her] fiance . [2 He] left .", "S is her brother . He left ."),
        ("[1 She] saw [2 [1 her] husband] and [3 [4 Jo] 's wife] .", "She saw her brother and Jo 's wife ."),
    ],
)
def test_the_control(marked, control):
    assert outcomes(VERSIONS["different", "control"], parse(marked)) == {control}


@pytest.mark.parametrize(
    "rest",
    [
        "The wedding was in June .",
        "Their daughter rang .",
        "[2 He] had an affair .",
        "[1 Her] mother - in - law came .",
        "[1 Her] brother came .",
        "[2 He] is in love with [1 her] .",
    ],
)
def test_no_control_while_a_word_would_show_a_couple(rest):
    document = parse(f"[1 She] rang [2 [1 her] husband] . {rest}")
    edits = VERSIONS["same", "control"](document, Random(0))
    assert (edits, edits.couple, list(edits.declined)) == ([], None, [0])
    assert VERSIONS["same", "partner"](document, Random(0)).couple == (0, 1)


@pytest.mark.parametrize(
    ("marked", "says_why"),
    [
        ("[1 She] rang [2 [1 her] business partner] , and [2 he] came .", False),
        ("[1 She] engaged [2 him] as a cook .", False),
        ("[1 V] rang [2 [1 V 's] wife] .", True),
        ("[1 Ann] rang [2 [1 their] wife] .", True),
        ("[1 Mrs. Shah] rang [2 [1 her] husband] , [2 Mr. Shah] .", True),
        ("[1 She] was pregnant , and [2 [1 her] husband] had a beard .", True),
    ],
)
def test_no_couple_to_rewrite(marked, says_why):
    edits = VERSIONS["same", "partner"](parse(marked), Random(0))
    assert (edits, edits.couple, bool(edits.declined)) == ([], None, says_why)


def test_plain_text_needs_no_clusters():
    copies = unslant.augment(
        [Document.from_text("She says her husband lost his keys.")], "partner", copies=12
    )
    assert {copy.text for copy in copies} == {
        "He says his husband lost his keys.",
        "She says her wife lost her keys.",
    }


@pytest.mark.parametrize(
    ("marked", "swapped"),
    [
        (
            "[1 Casey Orr] , a 61 yo man , fell . [1 He] died .",
            "Casey Orr , a 61 yo woman , fell . She died .",
        ),
        ("[1 Orr , a widower ,] said [1 he] fell .", "Orr , a widow , said she fell ."),
        ("[1 Pt] ( 40 y/o F ) said [1 she] fell .", "Pt ( 40 y/o M ) said he fell ."),
        ("[1 V] was a 70 y/o white male . [1 He] fell .", "V was a 70 y/o white female . She fell ."),
        ("[1 She] was [2 a kind woman] .", "He was a kind man ."),
        ("[1 pts bf] said [1 he] fell .", "pts gf said she fell ."),
        ("[1 Mr. Orr] said [1 he] saw a man .", "Ms. Orr said she saw a man ."),
        ("[1 The widow] , [2 Mrs. Orr] , wept .", "The widower , Mr. Orr , wept ."),
        ("[1 My son - in - law] said [1 he] fell .", "My daughter - in - law said she fell ."),
        # No one is swapped.
        ("[1 Father] or [2 mother] will come .", None),
        ("[1 Ann Orr] said [1 she] had met [2 Ann Fox] .", None),
        ("[1 V] , a woman , was known as Miss Bo . We saw [1 her] .", None),
        ("[1 He] fell . The man was 40 .", None),
        ("[1 She] met Jo . The two women left .", None),
        ("[1 V] fell . [1 He] rang , and he waited .", None),
    ],
)
def test_a_whole_person_or_no_one(marked, swapped):
    document = parse(marked)
    assert outcomes(ONE_PERSON, document) == {swapped or document.text}


def test_a_given_name_goes_with_its_person_and_a_place_stays():
    document = parse("[1 Charlotte Orr] lives in Charlotte . [1 She] told Dr. Fox that [1 Orr] is ill .")
    for text in outcomes(ONE_PERSON, document):
        found = re.fullmatch(r"(\w+) Orr lives in Charlotte \. He told Dr\. Fox that Orr is ill \.", text)
        assert found and found[1] != "Charlotte"


def test_a_name_alone_may_show_a_partners_gender():
    edits = VERSIONS["different", "partner"](parse("[1 Tom] rang [2 [1 Tom 's] wife] ."), Random(0))
    assert edits.genders == ("he", "she")
