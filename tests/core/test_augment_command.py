"""`unslant augment`."""

import os
import re
import subprocess
import sys

import pytest

import unslant
from unslant import Document, Edit, Pair, Span
from unslant.augmentation.diff import diff
from unslant.augmentation.loop import stream
from unslant.augmentation.tally import Tally

THEY = "pronouns:to=they,scope=all"


@pytest.fixture
def notes(tmp_path):
    path = tmp_path / "notes.txt"
    path.write_text("She  is late.\nIt rains.\n", "utf-8")
    return path


def test_a_line_for_each_line_with_its_spacing(cli, notes, tmp_path):
    status, out, err = cli("augment", notes, "--rule", THEY, "--out", tmp_path / "new.txt")
    assert (status, err) == (0, "")
    assert (tmp_path / "new.txt").read_text("utf-8") == "They  are late.\nIt rains.\n"
    assert f"{THEY}: changed 1 of 2 with 2 edit(s); 0 refused" in out


def test_keep_original_leaves_out_equal_copies(cli, notes, tmp_path):
    assert cli("augment", notes, "--rule", THEY, "--keep-original", "--out", tmp_path / "new.txt")[0] == 0
    assert (tmp_path / "new.txt").read_text("utf-8") == "She  is late.\nThey  are late.\nIt rains.\n"


@pytest.mark.slow
@pytest.mark.parametrize("extension", ["jsonl", "conll", "conllu"])
def test_the_fivefold_enlargement_reads_back(cli, tmp_path, extension):
    words = ["Maria", "Lopez", "said", "she", "lost", "her", "coat", "."]
    story = Document("story", words, clusters=[[(0, 2), (3, 4), (5, 6)]])
    source, out = tmp_path / f"in.{extension}", tmp_path / f"out.{extension}"
    unslant.write([story], source)
    rules = ["--rule", "r4", "--rule", "r5", "--rule", "map-pronouns"]
    assert cli("augment", source, *rules, "--policy", "paper", "--out", out)[0] == 0
    written = unslant.read(out)
    assert len({copy.id for copy in written}) == len(written) == 5
    assert all([span.bounds for span in copy.clusters[0]] == [(0, 2), (3, 4), (5, 6)] for copy in written)
    assert not {"Maria", "she", "her"} & set(written[-1].tokens)


@pytest.mark.parametrize("extension", ["jsonl", "conll", "conllu"])
def test_a_name_that_a_rule_removed_is_not_in_the_file(cli, tmp_path, extension):
    story = Document("story", ["Maria", "Lopez", "said", "she", "left"], clusters=[[(0, 2), (3, 4)]])
    source, out = tmp_path / f"in.{extension}", tmp_path / f"out.{extension}"
    unslant.write([story], source)
    assert cli("augment", source, "--rule", "r5", "--out", out)[0] == 0
    assert "Lopez" in out.read_text("utf-8") and "Maria" not in out.read_text("utf-8")


@pytest.mark.slow
def test_a_rule_that_learns_gets_a_first_pass_over_a_file_or_a_pipe(cli, tmp_path):
    pairs = [Pair(a, [a, "met", b], Span(0, 1), Span(2, 3), "knows") for a, b in ["AB", "CD", "EF"]]
    source, out = tmp_path / "in.jsonl", tmp_path / "out.jsonl"
    unslant.write(pairs, source)
    assert cli("augment", source, "--rule", "swap-names", "--out", out)[0] == 0
    assert unslant.read(out) == unslant.augment(pairs, "swap-names")
    if os.name == "posix":
        arguments = ["augment", "/dev/stdin", "--rule", "swap-names", "--out", "/dev/stdout", "--to", "jsonl"]
        piped = subprocess.run(
            [sys.executable, "-m", "unslant", *arguments], input=source.read_bytes(), capture_output=True
        )
        assert piped.stdout == out.read_bytes(), piped.stderr


def test_preview_writes_nothing_and_is_coloured_on_a_terminal(cli, notes, monkeypatch):
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    status, out, _ = cli("augment", notes, "--rule", THEY, "--preview")
    assert status == 0 and f"[-She  is-]{{+They  are+}} late.  ({THEY})" in out and "rains" not in out
    assert list(notes.parent.iterdir()) == [notes]
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    assert "\x1b[31m[-She  is-]" in cli("augment", notes, "--rule", THEY, "--preview")[1]


def previewed(document, rules):
    lines = []
    list(stream(unslant.Augmenter(rules), [document], Tally(), lambda *both: lines.extend(diff(*both))))
    return [line.plain for line in lines]


def test_the_diff_shows_the_net_change_of_all_rules():
    def first(record, random):
        return [Edit(0, 1, ["a", "b"]), Edit(29, 30, [])]

    def second(record, random):
        return [Edit(1, 2, ["c"]), Edit(4, 4, ["d"])]

    assert previewed(Document("d", list(map(str, range(30)))), [first, second]) == [
        "d:",
        "  [-0-]{+a c+} 1 2 {+d+} 3 4 5 6 7 8 ...  (first, second)",
        "  ... 23 24 25 26 27 28 [-29-]  (first)",
    ]


def test_the_diff_shows_the_text_as_it_was_typed():
    document = Document.from_text("58 y/o M, V's ex (b/f).")
    assert previewed(document, lambda *_: [Edit(4, 5, ["N", "/", "A"], gaps=["", ""])])[1] == (
        "  58 y/o [-M-]{+N/A+}, V's ex (b/ ...  (<lambda>)"
    )


def test_text_cannot_steer_the_terminal():
    document = Document("\x1b]0;id\x07", ["he", "\x1b[2J", "\x9b1m", "\u202eevil", "[bold]x[/bold]"])
    shown = "".join(previewed(document, lambda *_: [Edit(0, 1, ["\x1b[5m"])]))
    assert not re.search("[\x00-\x1f\x9b\u202e]", shown) and "[bold]x[/bold]" in shown


def test_records_stream_one_at_a_time():
    taken = []
    endless = (taken.append(n) or Document(str(n), ["he"]) for n in range(10**9))
    next(stream(unslant.Augmenter(THEY), endless, Tally()))
    assert taken == [0]


def test_mistakes_leave_files_as_they_were(cli, notes, tmp_path):
    out = tmp_path / "out.txt"
    out.write_text("earlier", "utf-8")
    for arguments, cause in [
        (["--rule", THEY], "--preview"),
        (["--rule", THEY, "--out", notes], "also an input"),
        (["--rule", THEY, "--preview", "--to", "jsonl"], "--out"),
        (["--rule", THEY, "--out", out, "--tagger", "hf:none"], "None of the rules uses --tagger"),
        (["--rule", THEY, "--out", out, "--ends", "inclusive"], "--ends"),
        (["--rule", f"r2:lexicon={out}", "--out", out], "also an input"),
        (["--rule", f"swap-names:names={out}", "--out", out], "also an input"),
        (["--rule", "pronoun", "--out", out], "Did you mean 'pronouns'"),
        (["--rule", THEY, "--policy", "all", "--out", out], "Unknown policy"),
        (["--rule", "swap-names", "--out", out], "must find the names"),
    ]:
        status, _, err = cli("augment", notes, *arguments)
        assert status == 2 and cause in err
    assert out.read_text("utf-8") == "earlier"


def test_declined_sentences_are_counted_and_shown(cli, tmp_path):
    source = tmp_path / "notes.txt"
    source.write_text("She gave birth in May.\nShe left.\n", "utf-8")
    status, out, _ = cli("augment", source, "--rule", "r1", "--preview")
    assert status == 0 and "declined: She gave birth in May.  (r1: a swap could contradict" in out
    out = cli("augment", source, "--rule", "r1", "--out", tmp_path / "new.txt")[1]
    assert "1 sentence(s) declined" in out and "--preview shows" in out


def test_a_table_of_narratives_keeps_its_columns(cli, tmp_path):
    source, out = tmp_path / "cases.csv", tmp_path / "out.jsonl"
    source.write_text("case,story,site\n1,She is late.,north\n", "utf-8")
    status, _, err = cli(
        "augment", source, "--rule", THEY, "--column", "text=story", "--task", "coref", "--out", out
    )
    assert status == 0, err
    [copy] = unslant.read(out)
    assert (copy.text, copy.meta["site"]) == ("They are late.", "north")
