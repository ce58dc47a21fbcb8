"""A user's own words. `lexicon-v1.toml` pins version 1 of the format."""

from pathlib import Path

import pytest

import unslant
from unslant import Document, UnslantError

OWN = Path(__file__).with_name("lexicon-v1.toml")


def rewritten(rule, text):
    return unslant.augment([Document.from_text(text)], rule)[0].text


@pytest.mark.parametrize(
    ("rule", "old", "new"),
    [
        ("r2:", "His ex_gf and his wives", "His ex_partner and his spouses"),
        ("r2:", "His uncle", "His pibling"),
        ("r1:", "The male_victim met Sr. Ode", "The female_victim met Sra. Ode"),
        ("r1:", "The mother board and the mother", "The mother board and the father"),
        ("r5:", "Tamsin waved", "T. waved"),
        ("pronouns:to=zey,", "She has her hat", "Zey have zeir hat"),
        ("pronouns:to=xe/xem,", "She has her hat", "Xe has xir hat"),
    ],
)
def test_own_words_are_laid_over_the_built_in_ones(rule, old, new):
    assert rewritten(f"{rule}lexicon={OWN}", old) == new


def test_jargon_for_a_person_makes_they_singular():
    note = Document("d", ["primary_victim", "said", "they", "agree"], clusters=[[(0, 1), (2, 3)]])
    assert unslant.augment([note], "pronouns:to=ze/hir")[0].tokens == note.tokens
    assert unslant.augment([note], f"pronouns:to=ze/hir,lexicon={OWN}")[0].tokens[2:] == ("ze", "agrees")


def test_a_file_saved_on_windows(tmp_path):
    path = tmp_path / "my wörds.TOML"
    path.write_text(OWN.read_text("utf-8"), "utf-8-sig", newline="\r\n")
    assert rewritten(f"r2:lexicon={path}", "His uncle") == "His pibling"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "Cannot read"),
        (b"names = ['Zo\xeb']", "not UTF-8"),
        (b"names = [", "not valid TOML"),
        (b"version = 2", "version 2"),
        (b"nouns = []", "'nouns' is unknown"),
        (b"names = 'Kit'", "list of strings"),
        (b"relationships = ['a, b']", "masculine, feminine, neutral"),
        (b"people = ['primary victim']", "one word"),
        (b"[pronouns]\nzey = { forms = ['zey'] }", "five forms"),
        (b"[pronouns]\nnames = ['Kit']", "before the line"),
    ],
)
def test_mistakes_in_the_file(tmp_path, content, cause):
    path = tmp_path / "words.toml"
    if content:
        path.write_bytes(content)
    with pytest.raises(UnslantError, match=cause):
        rewritten(f"r2:lexicon={path}", "x")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("to=ze", "ambiguous.*ze/hir, ze/zir"),
        ("to=thy", "unknown"),
        ("scope=some", "cluster"),
        ("form=he", "from"),
    ],
)
def test_mistakes_in_the_options(options, cause):
    with pytest.raises(UnslantError, match=cause):
        rewritten(f"pronouns:{options}", "x")
