"""A swap changes the name, the whole name and nothing else, for every verb that swaps."""

import re
from dataclasses import replace
from random import Random

import pytest

import unslant
from marking import marked
from unslant import Document, Pair, Span
from unslant_relations.public import Renamer
from unslant_relations.swapping.swaps import Swaps

LISTS = {"PER": ["Ada Obi"], "ORG": ["Tarn River Works"], "LOC": ["Osk"], "DRUG": ["Zelapam"]}


# The subject's type, the text, and what it becomes. The object is a pronoun unless it is a firm.
CASES = """
PER | [Mira Voss] left {Quell Steel}, Voss said. | Ada Obi left Tarn River Works, Obi said.
PER | Mira Voss said so. [Voss] left {it}. | Ada Obi said so. Obi left it.
PER | Mira Voss said so. [Mira] left {it}. | Ada Obi said so. Ada left it.
PER | Mira [Voss] left {it}. | Ada Obi left it.
PER | [Mira Voss] left {Quell Steel} (QS). | Ada Obi left Tarn River Works (TRW).
PER | [Mira Voss] left Quell Steel ({QS}). | Ada Obi left Tarn River Works (TRW).
PER | [Mira Voss] left {QS} (Quell Steel). | Ada Obi left TRW (Tarn River Works).
PER | [Mira Voss] left {Quell Steel}; Quell kept Dr. Voss's. | Ada Obi left Tarn River Works; Tarn kept Dr. Obi's.
PER | [Mira Voss] (M. Voss) left {Quell Steel} (Q.S.). | Ada Obi (A. Obi) left Tarn River Works (T.R.W.).
PER | [Mira Voss] signed {it} as Mira K. Voss. | Ada Obi signed it as Ada Obi.
PER | [Mira van der Berg] left {it}, and van der Berg's son. | Ada Obi left it, and Obi's son.
ORG | [Quell Steel Inc.] sold {it}, and Quell Steel grew. | Tarn River Works sold it, and Tarn River Works grew.
PER | [Mira Voss] and Anton Voss left {it}. Voss was glad. | Ada Obi and Anton Voss left it. Voss was glad.
PER | [Maria Voss] left {it} to Mr. Voss. | Ada Obi left it to Mr. Voss.
PER | Mr. [Voss] left {it} to Mrs. Voss. | Mr. Obi left it to Mrs. Obi.
PER | [Mira Voss] left {Texas Steel} in Texas. | Ada Obi left Tarn River Works in Texas.
PER | [June Voss] left {it} in June, on 3 June. | Ada Obi left it in June, on 3 June.
PER | [June Voss] left {it}. June said why. | Ada Obi left it. Ada said why.
PER | [Kit Houston] left {it} in Houston, Houston said. | Ada Obi left it in Houston, Obi said.
PER | [Mark Voss] left {it}. Mark the day, and leave a mark. | Ada Obi left it. Mark the day, and leave a mark.
PER | [Mira] left {it}, and Mira K did not. | Ada Obi left it, and Mira K did not.
PER | [Mira Voss] left {it}, and Mira Lind did not. | Ada Obi left it, and Mira Lind did not.
PER | [Uma Sand] left {it} for the US. | Ada Obi left it for the US.
LOC | [New York] has {it}, says the New York Times. | Osk has it, says the New York Times.
LOC | [York] has {it}, as New York and Mr. York know. | Osk has it, as New York and Mr. York know.
LOC | [Lyon] has {it}: a Lyon-based, anti-Lyon firm. | Osk has it: a Osk-based, anti-Osk firm.
ORG | [WHO] has {it}. Who knew? | Tarn River Works has it. Who knew?
PER | [Dr. Mira Voss, PhD] left {it}, Dr. Voss said. | Dr. Ada Obi, PhD left it, Dr. Obi said.
PER | [Mira Voss's] job at {it} ended, and Voss left. | Ada Obi's job at it ended, and Obi left.
ORG | [Quell's] plant made {it}. | Tarn River Works's plant made it.
ORG | [Macy's] hired {him}. | Tarn River Works hired him.
PER | {QUELL STEEL} HIRES [MIRA VOSS]; VOSS IS GLAD | TARN RIVER WORKS HIRES ADA OBI; OBI IS GLAD
PER | VOSS LEAVES. [Mira Voss] left {IBM}. | OBI LEAVES. Ada Obi left Tarn River Works.
PER | [mira voss] left {it}, voss said | ada obi left it, obi said
DRUG | Warfarin levels rise when [warfarin] is given with {it}. | Zelapam levels rise when zelapam is given with it.
DRUG | [Warfarin] does {it}, as in warfarin-treated rats. | Zelapam does it, as in zelapam-treated rats.
DRUG | [Dopamine D2-receptor] (D2R) does {it}; D2R is slow. | Zelapam (ZEL) does it; ZEL is slow.
DRUG | [5-fluorouracil] (5-FU) does {it} (p < 0.05). | Zelapam (ZEL) does it (p < 0.05).
"""


@pytest.mark.parametrize("case", CASES.strip().splitlines())
def test_the_whole_name_changes_and_nothing_else(case):
    kind, text, expected = case.split(" | ")
    one = marked(text, (kind, "ORG"))
    assert Swaps((), names=LISTS).copy(one, 0).text == expected
    assert Renamer(LISTS).pair(one).text == expected


@pytest.mark.parametrize(
    "text",
    [
        "[Kit Houston] left {it} and flew to Houston.",
        "[Hope Voss] left {it}. Hope fades.",
        "[张伟]离开了{it}，张伟说。",
    ],
)
def test_a_name_stays_where_a_word_may_or_may_not_be_it(text):
    assert Renamer().pair(marked(text, ("PER", "ORG"))) is None


def test_a_substitute_brings_no_title_degree_possessive_or_capitals():
    donors = ["Dr. Kofi Tollan MD", "Kofi Tollan's", "KOFI TOLLAN"]
    one = marked("[Mira Voss] left {it}, and Voss is glad.", ("PER", "ORG"))
    for donor in donors:
        swaps = Swaps([marked(f"[{donor}] desk is near {{it}}.", ("PER", "ORG"))])
        assert swaps.copy(one, 0).text == "Kofi Tollan left it, and Tollan is glad."


def test_no_substitute_is_a_name_that_the_text_has():
    one = marked("[Mira Voss] left {it}, but Kofi Tollan and Ms. Lind did not.", ("PER", "ORG"))
    lists = {"PERSON": ["Kofi Tollan", "KOFI TOLLAN", "Eva Lind", "Anton Voss", "Ada Obi"]}
    for seed in range(10):
        for copy in (Swaps([one], names=lists).copy(one, seed), Renamer(lists, seed).pair(one)):
            assert copy.words(copy.subject) == ("Ada", "Obi")


def test_both_orders_of_a_pair_get_the_same_names():
    one_way = [marked(f"[gen{n}] binds {{rec{n}}}", label="binds") for n in range(9)]
    one_way = [replace(pair, meta={"undirected": ["binds"]}) for pair in one_way]
    swaps = Swaps(one_way)
    assert len(swaps.pool.by_kind) == 1
    for pair in one_way:
        turned = replace(pair, subject=pair.object, object=pair.subject)
        assert swaps.copy(pair, 0).tokens == swaps.copy(turned, 0).tokens != pair.tokens
    pair = marked("[Mira Voss] wed {Kit Lind}", ("PER", "PER"))
    assert (
        Renamer().pair(pair).text
        == Renamer().pair(replace(pair, subject=pair.object, object=pair.subject)).text
    )


@pytest.mark.parametrize(
    ("kind", "name", "shape"),
    [
        *((kind, "Mira Voss", r"[A-Z][a-z]+ [A-Z]\w+") for kind in ("PER", "Peop", "/people/person", "MISC")),
        ("ORGANIZATION", "Quell, Lind & Co.", r"\w+ \w+ [A-Z][a-z]+"),
        ("CITY", "Lyon", r"[A-Z]\w+(town|ton|ville|berg|burgh|borough|bury|port|mouth|stad|haven)"),
        ("ORG", "IBM", "[A-Z]{3}"),
        ("GENE", "IL-2", r"[A-Z]{2}-\d"),
        ("DRUG", "warfarin", "[a-z]{8}"),
    ],
)
def test_invented_names_are_plain_words_of_the_old_names_shape(kind, name, shape):
    one = marked(f"So [{name}] did it in {{1999}}.", (kind, "DATE"))
    texts = [Renamer().pair(one, attempt).text for attempt in range(20)]
    assert all(re.fullmatch(rf"So {shape} did it in 1999\.", text) for text in texts)
    assert len({one.text, *texts}) > 18
    assert Renamer().pair(replace(one, id="other"), 0).text == texts[0] != Renamer(seed=1).pair(one, 0).text


def test_a_country_stays_a_country_and_what_is_no_name_stays():
    from faker.providers.address.en import Provider

    copy = Renamer().pair(marked("[the company] left {France}.", ("ORG", "GPE")))
    assert copy.tokens[:3] == ("the", "company", "left")
    assert copy.tokens[3] in set(Provider.countries) - {"France"}
    town = Renamer(real_regions=False).pair(marked("[the company] left {France}.", ("ORG", "GPE")))
    assert town.tokens[3] not in Provider.countries
    assert Renamer().pair(marked("[She] left on {3 May 1999}.", ("PER", "MISC"))) is None


STORY = Document.from_text("Dr. Maria Voss joined Quell Steel. Quell paid Voss's fare, and she took zorvex.")


def test_a_document_is_renamed_throughout_and_says_how():
    entities = [Span(0, 4, "PER"), Span(5, 7, "ORG"), Span(8, 9, "ORG"), Span(16, 17)]
    copy, names = Renamer(LISTS).document(STORY, entities)
    drug = names.pop("zorvex")
    assert copy.text == f"Dr. Ada Obi joined Tarn River Works. Tarn paid Obi's fare, and she took {drug}."
    assert names == {
        "Dr. Maria Voss": "Dr. Ada Obi",
        "Maria Voss": "Ada Obi",
        "Voss": "Obi",
        "Quell Steel": "Tarn River Works",
        "Quell": "Tarn",
    }
    assert Renamer().document(STORY, []) is None


def test_the_rule_rewrites_a_document_by_its_tagger_or_by_the_lists(tmp_path):
    story = replace(STORY, clusters=[[(2, 4), (10, 11), (14, 15)]])
    [copy] = unslant.augment([story], "swap-names", tagger=lambda documents: [[(2, 4, "PER")]])
    (given, surname), possessive, pronoun = map(copy.words, copy.clusters[0])
    assert (possessive, pronoun) == ((f"{surname}'s",), ("she",))
    assert copy.text == STORY.text.replace("Maria", given).replace("Voss", surname) != STORY.text
    (tmp_path / "drugs.json").write_text('{"DRUG": ["Zorvex", "Zelapam"]}')
    [copy] = unslant.augment([story], f"swap-names:names={tmp_path / 'drugs.json'}")
    assert copy.text == STORY.text.replace("zorvex", "zelapam")
    with pytest.raises(unslant.UnslantError, match="must find the names"):
        unslant.augment([story], "swap-names")


def test_any_words_and_spans_give_a_copy_whose_mentions_have_words():
    words = [
        "Mira",
        "Voss",
        "Voss's",
        "Dr",
        ".",
        "(",
        ")",
        "MV",
        "the",
        "in",
        "May",
        "'",
        "s",
        " ",
        "MD",
        "3",
        "-",
        "",
    ]
    random, renamer, swaps = Random(0), Renamer(), Swaps((), names=LISTS)

    def span(size):
        start = random.randrange(size)
        return Span(
            start, random.randint(start + 1, min(start + 4, size)), random.choice(["PER", "ORG", "X"])
        )

    for _ in range(2000):
        tokens = random.choices(words, k=(size := random.randint(1, 12)))
        pair = Pair("1", tokens, span(size), span(size), entities=[span(size)])
        for copy in (renamer.pair(pair) or pair, swaps.copy(pair, 0)):
            assert copy.words(copy.subject) and copy.words(copy.object)
        renamer.document(Document("1", tokens), [pair.subject, pair.object, *pair.entities])
