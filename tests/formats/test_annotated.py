"""Exports of annotation tools, and corpora of text, spans and links."""

import json
import random
import tarfile
import warnings

import pytest

from unslant import UnslantError, UnslantWarning, read, write
from unslant_formats import limits

TEXT = "Ida Roth runs Kelp & Co in Oslo. She hired Bo."
SPANS = [(0, 8, "PER"), (14, 23, "ORG"), (27, 31, "LOC"), (33, 36, "PER"), (43, 45, "PER")]
RELATIONS = [(0, 1, "runs"), (1, 2, "based_in"), (3, 4, "hired")]
RELATED = {("Ida Roth", "Kelp & Co", "runs"), ("Kelp & Co", "Oslo", "based_in"), ("She", "Bo", "hired")}
COREFERENCE = [(3, 0, "Coreference")]
CLUSTERS = [["Ida Roth", "She"], ["Kelp & Co"], ["Oslo"], ["Bo"]]


def units(text, offset):
    return len(text[:offset].encode("utf-16-le")) // 2


def doccano(text, spans, links):
    return {
        "id": 7,
        "text": text,
        "entities": [
            {"id": 10 + n, "label": type, "start_offset": units(text, start), "end_offset": units(text, end)}
            for n, (start, end, type) in enumerate(spans)
        ],
        "relations": [{"from_id": 10 + a, "to_id": 10 + b, "type": label} for a, b, label in links],
        "Comments": [],
    }


def prodigy(text, spans, links):
    spans = [{"start": start, "end": end, "label": type} for start, end, type in spans]
    arcs = [{"head_span": spans[a], "child_span": spans[b], "label": label} for a, b, label in links]
    return {"text": text, "spans": spans, "relations": arcs, "_input_hash": 5, "answer": "accept"}


def results(text, spans, links):
    regions = [
        {
            "id": f"r{n}",
            "type": "labels",
            "to_name": "tag",
            "value": {"start": start, "end": end, "text": text[start:end], "labels": [type]},
        }
        for n, (start, end, type) in enumerate(spans)
    ]
    arcs = [
        {"type": "relation", "from_id": f"r{a}", "to_id": f"r{b}", "labels": [label] if label else []}
        for a, b, label in links
    ]
    return regions + arcs


def label_studio(text, spans, links):
    return {
        "id": 7,
        "data": {"story": text, "site": "north"},
        "annotations": [{"result": results(text, spans, links)}],
    }


def brat(text, spans, links):
    lines = [
        f"T{n}\t{type} {start} {end}\t{' '.join(text[start:end].split())}"
        for n, (start, end, type) in enumerate(spans)
    ]
    return "\n".join(
        [*lines, *(f"R{n}\t{label} Arg1:T{a} Arg2:T{b}\t" for n, (a, b, label) in enumerate(links))]
    )


@pytest.fixture
def saved(tmp_path):
    def save(content, text=None):
        path = tmp_path / ("data" if text is None else "case.ann")
        path.write_bytes((content if isinstance(content, str) else json.dumps(content)).encode())
        if text is not None:
            (tmp_path / "case.txt").write_bytes(text.encode())
        return path

    return save


@pytest.fixture(params=[doccano, prodigy, label_studio, brat])
def exported(request, saved):
    def export(links, text=TEXT, spans=SPANS):
        return saved(request.param(text, spans, links), text if request.param is brat else None)

    return export


def said(record, span):
    return record.text[slice(*record.characters(span))]


def related(pairs):
    return {
        (said(pair, pair.subject), said(pair, pair.object), label)
        for pair in pairs
        for label in pair.labels
        if label != "no_relation"
    }


def clusters(document):
    return [[said(document, span) for span in cluster] for cluster in document.clusters]


def told(path, **options):
    """The records, and all that the user is told of them."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        return read(path, **options), " ".join(str(each.message) for each in caught)


def test_relations_give_every_pair_of_a_sentence(exported):
    pairs, notes = told(exported(RELATIONS))
    assert (related(pairs), notes) == (RELATED, "")
    assert [pair.text for pair in pairs] == [TEXT[:32]] * 6 + ["She hired Bo."] * 2
    assert (pairs[0].subject.type, pairs[0].object.type, len(pairs[0].entities)) == ("PER", "ORG", 3)
    assert len({pair.id for pair in pairs}) == 8


def test_coreference_gives_a_document(exported, tmp_path):
    [document], notes = told(exported(COREFERENCE))
    assert (document.text, clusters(document), len(document.sentences), notes) == (TEXT, CLUSTERS, 2, "")
    write([document], tmp_path / "out.jsonl")
    assert read(tmp_path / "out.jsonl") == [document]


def test_the_task_chooses_and_the_rest_is_counted(exported):
    path = exported(RELATIONS + COREFERENCE)
    pairs, notes = told(path, task="relations")
    assert related(pairs) == RELATED
    assert "coreference links: 1" in notes
    [document], notes = told(path, task="coref")
    assert clusters(document) == CLUSTERS
    assert "links labelled 'runs': 1" in notes


def test_the_label_of_coreference_can_be_named(exported):
    path = exported([(3, 0, "is")])
    assert "no coreference link" in told(path, task="coref")[1]
    assert clusters(read(path, columns={"coref": "is"})[0]) == CLUSTERS
    with pytest.raises(UnslantError, match="'subject'"):
        read(path, columns={"subject": "is"})


def test_spans_alone_do_not_say_what_is_wanted(exported):
    with pytest.raises(UnslantError, match='task="relations" or task="coref"'):
        read(exported([]))
    assert "every pair is labelled none" in told(exported([]), task="relations", negative="none")[1]


def test_two_links_on_a_pair_are_two_labels(exported):
    pairs = read(exported([(0, 1, "runs"), (0, 1, "owns"), (0, 1, "runs")]))
    assert (len(pairs), pairs[0].labels) == (8, ("runs", "owns"))


def test_a_link_across_sentences_is_kept_if_they_are_near(exported):
    pairs, notes = told(exported([(4, 1, "works_at")]))
    assert related(pairs) == {("Bo", "Kelp & Co", "works_at")}
    assert (len(pairs), [pair.text for pair in pairs if pair.label == "works_at"]) == (9, [TEXT])
    assert "crosses the end of a sentence" in notes
    far = "Al met Di. " + "It rained. " * 4 + "Ed left."
    pairs, notes = told(exported([(0, 2, "knows")], far, [(0, 2, "P"), (7, 9, "P"), (55, 57, "P")]))
    assert not related(pairs)
    assert "not within 5 sentences: 1" in notes


def test_spans_are_trimmed_and_may_cut_a_word(exported):
    pairs, notes = told(exported([(0, 1, "of")], "The Oslo-born exminister", [(3, 8, "L"), (16, 24, "P")]))
    assert related(pairs) == {("Oslo", "minister", "of")}
    assert "inside a word" in notes


def test_a_sentence_never_ends_inside_a_span(exported):
    pairs = read(exported([(0, 1, "in")], "Yahoo! Japan is in Tokyo", [(0, 12, "O"), (19, 24, "L")]))
    assert (len(pairs), related(pairs)) == (2, {("Yahoo! Japan", "Tokyo", "in")})


@pytest.mark.filterwarnings("ignore::unslant.UnslantWarning")
@pytest.mark.parametrize("seed", range(8))
def test_any_text_keeps_its_spans(exported, seed):
    rng = random.Random(seed)
    text, spans = "", []
    for _ in range(30):
        word = rng.choice(["Zoë", "𝒜da", "😀", "Mr. Li", "met", "王芳", "O'Neil", "end."])
        if rng.random() < 0.4:
            spans.append((len(text), len(text) + len(word), "X"))
        text += word + rng.choice([" ", "  ", "\r\n", "\n", "\xa0"])
    [document] = read(exported([(0, n, "coref") for n in range(1, len(spans))], text, spans))
    assert document.text == text
    assert [document.characters(span) for span in document.clusters[0]] == [span[:2] for span in spans]


def test_limits(exported, monkeypatch):
    monkeypatch.setattr(limits, "ENTITIES", 2)
    with pytest.raises(UnslantError, match="more than 2 entities"):
        read(exported(RELATIONS))
    monkeypatch.setattr(limits, "TEXT", 9)
    with pytest.raises(UnslantError, match="longer than 9 characters"):
        read(exported(RELATIONS))


@pytest.mark.parametrize(
    ("text", "start"),
    [
        ("😀😀 so Al met Di", 6),  # as Python counts
        ("😀😀 so Al met Di", 8),  # as JavaScript does
        ("a\r\nb\r\nAl met Di", 6),
        ("a\r\nb\r\nAl met Di", 4),  # the text got its CRLF later
        ("a\nb\nAl met Di", 6),  # or lost it
        ("\ufeffAl met Di", 1),
        ("\ufeffAl met Di", 0),
    ],
)
def test_the_quoted_text_settles_how_offsets_count(saved, text, start):
    lines = (
        f"T1\tP {start} {start + 2}\tAl\r\nT2\tP {start + 7} {start + 9}\tDi\r\nR1\tmet Arg2:T2 Arg1:T1\r\n"
    )
    pairs, notes = told(saved(lines, text))
    assert (related(pairs), notes) == ({("Al", "Di", "met")}, "")


def test_without_a_quote_an_unusual_count_is_told(saved):
    [document], notes = told(saved({"text": "😀😀 Ida fell. She rose", "clusters": [[[5, 8], [15, 18]]]}))
    assert clusters(document) == [["Ida", "She"]]
    assert "UTF-16" in notes
    assert "two ways" in told(saved({"text": "😀王芳说她来了", "clusters": [[[1, 3], [4, 5]]]}))[1]


def test_character_clusters(saved):
    line = {"id": "a", "text": "Ida's up. She's out.", "clusters": [[[0, 3], [10, 13]]], "ward": 4}
    [document], notes = told(saved(line))
    assert (document.id, clusters(document), document.meta, notes) == ("a", [["Ida", "She"]], {"ward": 4}, "")
    assert read(saved({**line, "clusters": [[[0, 2], [10, 12]]]}), ends="inclusive") == [document]
    with pytest.raises(UnslantError, match="beyond the text"):
        read(saved({**line, "clusters": [[[0, 30]]]}))


def test_brat_reads_equivalences_and_counts_what_it_leaves(saved):
    more = [
        "*\tEquiv T0 T3",
        "T8\tHire 37 42\thired",
        "E1\tHire:T8 Agent:T3",
        "R5\tCause Arg1:E1 Arg2:T0",
        "A1\tNegated E1",
        "#1\tAnnotatorNotes T1\tsure?",
        "T9\tPER 0 3;9 13\tIda runs",
    ]
    [document], notes = told(saved("\n".join([brat(TEXT, SPANS, []), *more]), TEXT))
    assert (document.id, clusters(document)) == ("case", [CLUSTERS[0], ["Ida Roth runs"], *CLUSTERS[1:]])
    for note in ("events: 1", "links to events: 1", "attributes: 1", "notes: 1", "discontinuous"):
        assert note in notes


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("T9\tPER 1 4\tIda", "holds 'da ', not 'Ida'"),
        ("T1\tPER 0 3\tIda", "line 6 uses the id T1 again"),
        ("R1\tknows Arg1:T1 Arg2:T9", "names 'T9'"),
        ("T9\tPER 0", "line 6 is no brat annotation"),
    ],
)
def test_brat_faults(saved, line, message):
    with pytest.raises(UnslantError, match=message):
        read(saved(f"{brat(TEXT, SPANS, [])}\n{line}", TEXT))


def test_a_brat_collection(tmp_path):
    (folder := tmp_path / "cases").mkdir()
    for name, content in (("a", brat(TEXT, SPANS, RELATIONS)), ("b", ""), ("c", brat(TEXT, SPANS, []))):
        (folder / f"{name}.ann").write_text(content)
        (folder / f"{name}.txt").write_text(TEXT)
    (folder / "annotation.conf").write_text("[entities]\nPER\n")
    with tarfile.open(tmp_path / "cases.tar", "w") as archive:
        archive.add(folder, "cases")
    pairs = told(folder)[0]
    assert [pair.meta["document"] for pair in pairs] == ["a"] * 8 + ["c"] * 8
    assert told(tmp_path / "cases.tar")[0] == pairs
    (folder / "a.txt").unlink()
    with pytest.raises(UnslantError, match="needs its text"):
        read(folder / "a.ann")


@pytest.mark.parametrize(
    ("direction", "subjects"),
    [("right", {"Ida Roth"}), ("left", {"Kelp & Co"}), ("bi", {"Ida Roth", "Kelp & Co"})],
)
def test_label_studio_directions(saved, direction, subjects):
    task = label_studio(TEXT, SPANS, RELATIONS[:1])
    task["annotations"][0]["result"][-1]["direction"] = direction
    assert {subject for subject, _, _ in related(read(saved([task])))} == subjects


def test_label_studio_links_without_a_label(saved):
    path = saved([label_studio(TEXT, SPANS, [(0, 1, None)])])
    assert clusters(read(path)[0])[0] == ["Ida Roth", "Kelp & Co"]
    pairs, notes = told(path, task="relations")
    assert [pair.label for pair in pairs[:2]] == [None, "no_relation"]
    assert "has no label" in notes


def test_label_studio_with_several_annotators(saved):
    def of(*annotations):
        return told(saved([{"id": 7, "data": {"text": TEXT}, "annotations": annotations}]))

    first = {"completed_by": 1, "result": results(TEXT, SPANS, RELATIONS)}
    second = {"completed_by": {"id": 2}, "result": results(TEXT, SPANS, RELATIONS[:1])}
    alone = of(first)[0]
    assert of(first, {"completed_by": 3, "result": first["result"][::-1]}) == (alone, "")
    for other, note in (
        (first | {"ground_truth": True}, "ground truth: 1"),
        (first, "cancelled annotations: 1"),
    ):
        pairs, notes = of(second | {"was_cancelled": other is first}, other)
        assert pairs == alone
        assert note in notes
    pairs, notes = of(first, second)
    assert [(pair.meta["document"], pair.meta["annotator"]) for pair in pairs[::8]] == [("7", 1), ("7#2", 2)]
    assert "each is read" in notes


def test_label_studio_names_what_it_cannot_settle(saved):
    task = label_studio(TEXT, SPANS, RELATIONS)
    unopened = {"id": 6, "data": task["data"], "annotations": []}
    assert "fewer than two spans: 1" in told(saved([unopened, task]))[1]
    task["data"]["draft"] = TEXT.replace("hired", "fired")
    with pytest.raises(UnslantError, match="could be 'story', 'draft'"):
        read(saved([task]))
    assert read(saved([task]), columns={"text": "draft"})[-1].text == "She fired Bo."
    with pytest.raises(UnslantError, match="JSON-MIN"):
        read(saved([{"text": TEXT, "label": [], "annotator": 1, "annotation_id": 1}]))


def test_prodigy_reads_only_accepted_tasks(saved):
    line = prodigy(TEXT, SPANS, RELATIONS)
    lines = [line | {"answer": "reject"}, line | {"_session_id": "s-al", "meta": {"site": "x"}}, line]
    pairs, notes = told(saved("\n".join(map(json.dumps, lines))))
    assert (len(pairs), pairs[0].meta) == (16, {"site": "x", "annotator": "s-al", "document": "2"})
    assert "tasks answered 'reject': 1" in notes
    assert "more than once" in notes
    with pytest.raises(UnslantError, match="tasks answered 'ignore': 1"):
        read(saved(line | {"answer": "ignore"}))


def test_prodigy_arcs_between_tokens(saved):
    line = {
        "text": "Ida Roth saw Bo",
        "tokens": [{"text": word} for word in ("Ida", "Roth", "saw", "Bo")],
        "spans": [{"start": 0, "end": 8}],
        "relations": [{"head": 1, "child": 3, "label": "saw"}],
    }
    assert related(read(saved(line))) == {("Ida Roth", "Bo", "saw")}


def test_texts_before_the_first_link_keep_their_place(saved):
    lines = [doccano(TEXT, SPANS, []) | {"id": 1}, doccano(TEXT, SPANS, COREFERENCE)]
    assert [(d.id, len(d.clusters)) for d in read(saved(lines))] == [("1", 5), ("7", 4)]


def test_doccano_spans_without_relations_are_pairs_to_predict(saved):
    pairs = read(saved({"text": TEXT, "label": [list(span) for span in SPANS]}), task="relations")
    assert [pair.label for pair in pairs] == [None] * 8


WEBANNO = r"""#FORMAT=WebAnno TSV 3.3
#T_SP=de.tudarmstadt.ukp.dkpro.core.api.lexmorph.type.pos.POS|PosValue
#T_SP=de.tudarmstadt.ukp.dkpro.core.api.ner.type.NamedEntity|identifier|value
#T_CH=de.tudarmstadt.ukp.dkpro.core.api.coref.type.CoreferenceLink|referenceRelation|referenceType
#T_RL=webanno.custom.Tie|kind|BT_de.tudarmstadt.ukp.dkpro.core.api.ner.type.NamedEntity


#Text=😀 Ida Roth runs
#Text=Oslo_Kelp.
1-1 0-2 😀 SYM _ _ _ _ _ _
1-2 3-6 Ida NNP *[1] PER[1] *->1-1 *[1] _ _
1-3 7-11 Roth NNP *[1] PER[1] *->1-1 *[1] _ _
1-4 12-16 runs VBZ _ _ _ _ _ _
1-5 17-26 Oslo_Kelp NNP * ORG _ _ runs|co\_owns 1-2[1_0]|1-2[1_0]
1-5.1 17-21 Oslo _ * LOC _ _ based\_in 1-5
1-6 26-27 . . _ _ _ _ _ _

#Text=She left
2-1 29-32 She PRP _ _ *->1-2 *[1] _ _
2-2 33-37 left VBD _ _ _ _ _ _
"""
WEBANNO = "\n".join(
    line if line[:1] in "#" else line.replace(" ", "\t") + "\t" for line in WEBANNO.split("\n")
)


def test_webanno(saved):
    pairs, notes = told(saved(WEBANNO))
    assert related(pairs) == {
        ("Ida Roth", "Oslo_Kelp", "runs"),
        ("Ida Roth", "Oslo_Kelp", "co_owns"),
        ("Oslo_Kelp", "Oslo", "based_in"),
    }
    assert (len(pairs), [span.type for span in pairs[0].entities]) == (6, ["PER", "LOC", "ORG"])
    for note in ("layer POS", "feature identifier", "coreference clusters: 1"):
        assert note in notes
    [document], _ = told(saved(WEBANNO), task="coref")
    assert (document.text, clusters(document)) == (
        "😀 Ida Roth runs\nOslo_Kelp.  She left",
        [["Ida Roth", "She"]],
    )


def test_webanno_coreference_as_arcs(saved):
    header = "#FORMAT=WebAnno TSV 3.2\n#T_SP=c.Referent|entity\n#T_RL=c.Coref|type|BT_c.Referent\n\n\n"
    rows = [
        "1-1 0-2 Al person ana|bridge 1-2[1_0]|1-2[2_0]",
        "1-2 3-6 his person[1]|object[2] _ _",
        "1-3 7-10 car object[2] _ _",
    ]
    body = "\n".join(rows).replace(" ", "\t")
    [document], notes = told(saved(f"{header}#Text=Al his car\n{body}"), task="coref")
    assert clusters(document) == [["Al", "his"], ["his car"]]
    assert "'bridge': 1" in notes


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("TSV 3.3", "TSV 2", "version 3"),
        ("\tVBZ", "", "line 13 has 6 columns of annotation, not 7"),
        ("in\t1-5", "in\t1-4", "does not join two spans"),
        ("\tleft", "\twent", "'went' on line 20 is not next"),
        ("She left", "She left early", "cut short"),
        ("identifier|value", "one|two", "could be 'one', 'two'"),
    ],
)
def test_webanno_faults(saved, old, new, message):
    with pytest.raises(UnslantError, match=message):
        read(saved(WEBANNO.replace(old, new)))


DOCRED = {
    "title": "Kelp",
    "sents": [["Ida", "\xa0", "Roth", "runs", "Kelp", "."], ["Roth", "left", "Oslo", ",", "said", "Roth"]],
    "vertexSet": [
        [
            {"sent_id": s, "pos": pos, "type": "PER"}
            for s, pos in ((0, [0, 3]), (1, [0, 1]), (1, [5, 6]), (1, [0, 1]))
        ],
        [{"sent_id": 0, "pos": [4, 5], "type": "ORG"}],
        [{"sent_id": 1, "pos": [2, 3], "type": "LOC"}],
    ],
    "labels": [
        {"h": h, "t": t, "r": r} for h, t, r in ((0, 1, "P1"), (0, 1, "P2"), (1, 2, "P3"), (0, 2, "P4"))
    ],
}


def test_docred(saved):
    with pytest.warns(UnslantWarning, match="share no sentence: 1"):
        pairs = read(saved([DOCRED]))
    assert [(pair.id, *pair.labels) for pair in pairs] == [
        ("Kelp/0:0-1", "P1", "P2"),
        ("Kelp/0:1-0", "no_relation"),
        ("Kelp/1:0-1", "P4"),
        ("Kelp/1:1-0", "no_relation"),
        ("Kelp/1:1-2", "no_relation"),
        ("Kelp/1:2-1", "P4"),
    ]
    assert (pairs[0].text, said(pairs[0], pairs[0].subject)) == ("Ida Roth runs Kelp .", "Ida Roth")
    [document], _ = told(saved([DOCRED]), task="coref")
    assert clusters(document) == [["Ida Roth", "Roth", "Roth"], ["Kelp"], ["Oslo"]]
    keys = {"head": "h", "tail": "t", "relation_id": "r"}
    columns = {name: [each[key] for each in DOCRED["labels"]] for name, key in keys.items()}
    assert told(saved([DOCRED | {"labels": columns}]))[0] == pairs
    assert {pair.label for pair in read(saved([DOCRED | {"labels": None}]))} == {None}


DYGIE = {
    "doc_key": "d",
    "sentences": [["Ida", "Roth", "rang", "."], ["She", "runs", "Kelp", "in", "Oslo"]],
    "ner": [[[0, 1, "PER"]], [[4, 4, "PER"], [6, 6, "ORG"]]],
    "relations": [[], [[4, 4, 6, 6, "runs"]]],
    "clusters": [[[0, 1], [4, 4]], [[8, 8]]],
}


def test_dygie(saved):
    pairs, _ = told(saved(DYGIE))
    assert (len(pairs), related(pairs)) == (2, {("She", "Kelp", "runs")})
    [document], notes = told(saved(DYGIE), task="coref")
    assert (clusters(document), document.meta) == ([["Ida Roth", "She"], ["Oslo"]], {})
    assert "relations: 1" in notes
    both = saved(DYGIE | {"predicted_relations": [[], [[6, 6, 4, 4, "owns", 3.5, 0.9]]]})
    assert 'For "predicted_relations" beside it' in told(both)[1]
    assert related(told(both, columns={"relations": "predicted_relations"})[0]) == {("Kelp", "She", "owns")}


FEWREL = {
    "P1": [
        {
            "tokens": ["Ida", "Roth", "runs", "Kelp"],
            "h": ["ida roth", "Q1", [[0, 1]]],
            "t": ["kelp", "Q2", [[3]]],
        }
    ]
}


@pytest.mark.parametrize("indent", [None, 2])
def test_fewrel(saved, indent):
    pairs = read(saved(json.dumps({"P0": [], **FEWREL, "P2": FEWREL["P1"]}, indent=indent)))
    assert related(pairs) == {("Ida Roth", "Kelp", "P1"), ("Ida Roth", "Kelp", "P2")}
    assert [pair.id for pair in pairs] == ["1", "2"]


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ("9|t|Salt helps.\n9|a|Or not.\n", "PubTator"),
        ({"text": TEXT, "spo_list": [["a", "b", "c"]]}, "triple list"),
    ],
)
def test_layouts_without_mentions_are_refused_by_name(saved, content, name):
    with pytest.raises(UnslantError, match=name):
        read(saved(content), "relations", skip_invalid=True)


def test_fewrel_may_be_longer_than_one_record(saved, monkeypatch):
    monkeypatch.setattr(limits, "RECORD", 70_000)
    assert len(read(saved({"P1": FEWREL["P1"] * 2300}))) == 2300


def damaged(value):
    """Copies of a JSON value, each with one part of another type."""
    yield from (None, "x", -1, 99, [], [[]], {}, [{}])
    if isinstance(value, dict):
        yield from ({**value, key: new} for key in value for new in damaged(value[key]))
    elif isinstance(value, list) and value:
        yield from ([new, *value[1:]] for new in damaged(value[0]))
        yield from ([*value[:-1], new] for new in damaged(value[-1]))


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::unslant.UnslantWarning")
@pytest.mark.parametrize(
    ("format", "value"),
    [
        ("doccano", doccano(TEXT, SPANS, RELATIONS)),
        ("prodigy", prodigy(TEXT, SPANS, RELATIONS)),
        ("label-studio", label_studio(TEXT, SPANS, RELATIONS)),
        ("character-clusters", {"text": TEXT, "clusters": [[[0, 8], {"start": 33, "end": 36}]]}),
        ("docred", DOCRED),
        ("dygie", DYGIE),
        ("fewrel", FEWREL),
    ],
)
def test_a_damaged_record_is_a_users_error(saved, format, value):
    refused = 0
    for each in damaged(value):
        for task in ("relations", "coref"):
            try:
                read(saved(each), format=format, task=task)
            except UnslantError:
                refused += 1
    assert refused > 20


@pytest.mark.slow
def test_published_corpora(shared):
    folder = shared / "data" / "relations"
    pairs, notes = told(folder / "redocred" / "dev_revised.json.gz")
    assert f"share no sentence: {17_284 - 7_982:,}" in notes
    assert len({pair.meta["document"] for pair in pairs}) == 500
    pairs = read(folder / "fewrel" / "val_pubmed.json")
    assert (len(pairs), len({pair.label for pair in pairs})) == (1000, 10)


def test_score_never_takes_gold_for_the_answers_beside_it(saved, cli):
    def score(content, *flags):
        path = saved(content)
        status, output, error = cli("score", path, path, "--json", path.with_name("report.json"), *flags)
        assert status == 0, output + error
        return json.loads(path.with_name("report.json").read_text())["metrics"]

    assert score(DYGIE)["micro_f1"] == 1
    assert score(DYGIE | {"predicted_relations": [[], [[6, 6, 4, 4, "runs"]]]})["micro_f1"] == 0
    task = label_studio(TEXT, SPANS, RELATIONS[:1])
    assert (
        score([task | {"predictions": [{"result": results(TEXT, SPANS, [(1, 0, "runs")])}]}])["micro_f1"] == 0
    )
    line = {"text": TEXT, "clusters": [[[0, 8], [33, 36]]]}
    assert score(line)["conll_f1"] == 1
    assert score(line | {"predicted_clusters": [[[14, 23], [43, 45]]]})["conll_f1"] == 0


def test_webanno_spans_of_no_width_are_counted(saved):
    hidden = "2-2.1\t37-37\t\t_\t*\tPER\t_\t_\t_\t_\t\n"
    pairs, notes = told(saved(WEBANNO.rstrip("\t") + hidden))
    assert pairs == told(saved(WEBANNO))[0]
    assert "spans with no width: 1" in notes
