"""Inflection, and what the form of a word shows of its class."""

import re

from .word_classes import CLOSED
from .word_lists import VERBS, WORDS

_DRUG_ENDING = re.compile(
    r"...(?:cillin|mycin|cycline|floxacin|azole|olol|pril|sartan|statin|formin|pam|pram|zolam|oxetine|traline|"
    r"apine|ipine|caine|codone|morphone|[ai]sone|olone|oxone|idone|setron|semide|pentin|parin|profen|phrine|"
    r"orphine|azine|[aeo]rol|[ao]dol|idol|mab|nib|vir)$"
)
_IRREGULAR = [row.split("/") for row in sorted(VERBS["irregular"])]
PASTS = frozenset(past for _, past, _ in _IRREGULAR)
PARTICIPLES = frozenset(participle for _, _, participle in _IRREGULAR)
PLAIN = VERBS["verb"] | VERBS["verb_or_noun"] | VERBS["noun_or_verb"] | {row[0] for row in _IRREGULAR}


def add_s(word: str) -> str:
    if re.search(r"[^aeiou]y$", word):
        return word[:-1] + "ies"
    return word + ("es" if re.search(r"(?:[sxz]|[cs]h|[^aeiou]o)$", word) else "s")


def drop_s(verb: str) -> str:
    if verb[:-1] in PLAIN or verb[:-1].rpartition("-")[2] in VERBS["silent_e"]:
        return verb[:-1]
    if verb.endswith("ies"):
        return verb[:-3] + "y"
    if verb.endswith(("quizzes", "focusses")):
        return verb[:-3]
    return verb[:-2] if re.search(r"(?:ss|x|zz|tz|[cs]h|o|focus|bias|^gas|^bus)es$", verb) else verb[:-1]


def _inflections() -> dict[str, str]:
    lemmas: dict[str, str] = {}
    for verb in sorted(
        PLAIN.union(
            *(
                VERBS[kind]
                for kind in (
                    "giving",
                    "naming",
                    "finding",
                    "moving",
                    "commenting",
                    "attitude",
                    "referring",
                    "choosing_word",
                )
            )
        )
    ):
        stem = verb.removesuffix("e")
        forms = [add_s(verb), stem + "ed", stem + "ing", verb + "ing", verb + verb[-1] + "ed"]
        forms += [verb + verb[-1] + "ing", *([verb[:-1] + "ied"] if verb.endswith("y") else [])]
        lemmas |= dict.fromkeys(forms, verb)
    lemmas |= {form: row[0] for row in _IRREGULAR for form in row}
    return lemmas | {"has": "have", "been": "be", "lying": "lie", "dying": "die"}


_LEMMAS = _inflections()


def lemma(verb: str) -> str:
    """The plain form of a listed verb; any other word as it is."""
    return _LEMMAS.get(verb, verb)


def plural_noun(noun: str) -> str:
    if noun.endswith("person"):
        return noun.removesuffix("person") + "people"
    for ending, plural in (("man", "men"), ("wife", "wives"), ("child", "children"), ("arch", "archs")):
        if noun.endswith(ending):
            return noun.removesuffix(ending) + plural
    return add_s(noun)


def is_open(word: str) -> bool:
    """Could it be a noun, an adjective or a main verb?"""
    return word[:1].isalnum() and word not in CLOSED


def is_adverb(word: str) -> bool:
    return word in WORDS["adverb"] or (
        word.endswith("ly") and word not in WORDS["not_adverb"] and word not in WORDS["adjective"]
    )


def ends_in_s(word: str) -> bool:
    """Has it the shape of a plural noun or a singular verb?"""
    return len(word) > 2 and word[-1] == "s" and word[-2] not in "sui'" and is_open(word)


def is_plural(word: str) -> bool:
    return word in ("children", "people") or word.endswith("men") or ends_in_s(word)


def is_regular_past(word: str) -> bool:
    return (
        len(word) > 3
        and word.endswith("ed")
        and word not in PLAIN
        and word.rpartition("-")[2] not in WORDS["not_past"]
    )


def is_past(word: str) -> bool:
    return word in PASTS or is_regular_past(word)


def is_participle(word: str) -> bool:
    return word in PARTICIPLES or is_regular_past(word)


def is_number(word: str) -> bool:
    return word[:1].isdigit() or word in WORDS["number"]


def is_drug(word: str) -> bool:
    return word.removesuffix("s") in WORDS["drug"] or word in WORDS["drug"] or bool(_DRUG_ENDING.search(word))


def article(word: str) -> str:
    """The indefinite article that goes before `word`."""
    if re.fullmatch(r"[a-z](?:\.|\d*)", word):  # said as a letter
        return "an" if word[0] in "aefhilmnorsx" else "a"
    vowel = re.match(r"heir|hon[oe]|hour|mx|(?!uni[^mn]|us[eu]|eu|one\b)[aeiou]", word)
    return "an" if vowel else "a"
