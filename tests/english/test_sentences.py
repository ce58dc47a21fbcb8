"""Text with no annotation. In `cases/`, "> RULE" names a rule, and {old|new} marks what it must change."""

import re
from pathlib import Path

import pytest

import unslant
from unslant import Document

CHANGE = re.compile(r"\{(.*?)\|(.*?)\}")


def groups():
    found = {}
    for path in sorted((Path(__file__).parent / "cases").glob("*.txt")):
        for line in path.read_text("utf-8").splitlines():
            if line.startswith("> "):
                lines = found.setdefault((path.stem, line[2:]), [])
            elif not line.startswith("#"):
                lines.append((CHANGE.sub(r"\1", line), CHANGE.sub(r"\2", line)))
    return [pytest.param(rule, lines, id=f"{name}-{rule}") for (name, rule), lines in found.items()]


@pytest.mark.parametrize(("rule", "lines"), groups())
def test_running_text(rule, lines):
    copies = unslant.augment([Document.from_text(old) for old, _ in lines], rule)
    assert [copy.text for copy in copies] == [new for _, new in lines]


def treebank_words(text):
    return [
        piece
        for token in Document.from_text(text).tokens
        for piece in re.split(r"(?i)(n['’]t$|['’](?:s|re|ve|d|ll)$)", token)
        if piece
    ]


@pytest.mark.parametrize(
    ("rule", "lines"),
    [group for group in groups() if "pronouns" in group.values[0] and "markup" not in group.id],
)
def test_text_split_as_in_a_treebank(rule, lines):
    # Without spacing, ".38" cannot be told from a full stop and a number. No treebank splits "hes".
    lines = [(old, new) for old, new in lines if " .38" not in old and not old.startswith("hes ")]
    copies = unslant.augment([Document("", treebank_words(old)) for old, _ in lines], rule)
    assert [list(copy.tokens) for copy in copies] == [treebank_words(new) for _, new in lines]


def test_spacing_is_untouched():
    [copy] = unslant.augment([Document.from_text("\t She \u00a0is  late ,isn't   she?  ")], "pronouns")
    assert copy.text == "\t They \u00a0are  late ,aren't   they?  "


@pytest.mark.parametrize(
    ("name", "forms"),
    [
        ("he", "he him his his himself"),
        ("it", "it it its its itself"),
        ("ze/hir", "ze hir hir hirs hirself"),
        ("ze/zir", "ze zir zir zirs zirself"),
        ("xe/xem", "xe xem xyr xyrs xemself"),
        ("xey/xem", "xey xem xeir xeirs xemself"),
        ("ey/em", "ey em eir eirs emself"),
        ("e/em", "e em eir eirs emself"),
        ("ne/nem", "ne nem nir nirs nemself"),
        ("ve/ver", "ve ver vis vis verself"),
        ("ae/aer", "ae aer aer aers aerself"),
        ("fae/faer", "fae faer faer faers faerself"),
        ("per", "per per per pers perself"),
        ("thon", "thon thon thons thons thonself"),
        ("co", "co co cos cos coself"),
        ("hu/hum", "hu hum hus hus huself"),
        ("hy/hym", "hy hym hys hys hymself"),
    ],
)
def test_five_forms_there_and_back(name, forms):
    frame = "Kit says {} knows we saw {} , that {} coat is {} , and that we let Kit dress {} ."
    words = frame.format("she", "her", "her", "hers", "herself").split()
    cluster = [(at, at + 1) for at, word in enumerate(words) if word.startswith(("Kit", "she", "her"))]
    [there] = unslant.augment([Document("", words, clusters=[cluster])], f"pronouns:to={name}")
    assert there.text == frame.format(*forms.split())
    [back] = unslant.augment([there], f"pronouns:to=she,from={name}")
    assert list(back.tokens) == words


@pytest.mark.parametrize(
    ("rule", "text", "wrong"),
    [
        ("pronouns:to=he", "They got her help.", "They got his help."),
        ("pronouns:to=he", "It is her off day.", "It is him off day."),
        ("pronouns", "She's taken to drinking.", "They're taken to drinking."),
        ("pronouns", "The ship lost her mast.", "The ship lost their mast."),
        ("r1", "Mr. James Bates", "Ms. James Bates"),
        ("r5", "Tamsin waved.", "Tamsin waved."),
    ],
)
def test_the_limits_that_the_manual_states(rule, text, wrong):
    assert unslant.augment([Document.from_text(text)], rule)[0].text == wrong


def test_they_stays_singular_while_the_same_person_is_the_subject():
    story = Document.from_text("Kit is a poet. They write songs and essays. Their books sell.")
    [copy] = unslant.augment([story], "pronouns:to=she,from=they")
    assert copy.text == "Kit is a poet. She writes songs and essays. Her books sell."


def test_markup_inside_a_token_stays_round_the_new_word():
    document = Document(
        "", ["<i>She</i>", "is", "he\u200b", "of", "(her@example.org)"], clusters=[[(0, 1)], [(4, 5)]]
    )
    [copy] = unslant.augment([document], "pronouns")
    assert copy.tokens == ("<i>They</i>", "are", "they\u200b", "of", "(her@example.org)")
