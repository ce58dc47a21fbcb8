"""Files as other tools and people save them: a model's answers beside the gold, marks, exports and folders."""

import json
import shutil

import pytest

from unslant import UnslantError, UnslantWarning, read

pytestmark = pytest.mark.filterwarnings("ignore::unslant.UnslantWarning")

TEXT = "Ida Roth runs Kelp Foods."
WORDS = ["Ida", "Roth", "runs", "Kelp", "Foods", "."]
STORY = {"doc_key": "a", "sentences": [["Jo", "said", "xe", "met", "Al"]], "clusters": [[[0, 0], [2, 2]]]}
IN_CHARACTERS = {"text": "Jo said xe met Al", "clusters": [[[0, 2], [8, 10]]]}
SPERT = {
    "tokens": WORDS,
    "entities": [{"type": "P", "start": 0, "end": 2}, {"type": "O", "start": 3, "end": 5}],
    "relations": [{"type": "runs", "head": 0, "tail": 1}],
}
CROSSRE = {"sentence": WORDS, "ner": [[0, 1, "P"], [3, 4, "O"]], "relations": [[0, 1, 3, 4, "runs"]]}
ANN = "T1\tP 0 8\tIda Roth\nT2\tO 14 24\tKelp Foods\n"
WEBANNO = (
    "#FORMAT=WebAnno TSV 3.3\n#T_SP=my.Entity|value\n#T_RL=my.Link|label|BT_my.Entity\n\n\n#Text=Ida runs Kelp\n"
    "1-1\t0-3\tIda\tP\t_\t_\t\n1-2\t4-8\truns\t_\t_\t_\t\n1-3\t9-13\tKelp\tO\t{}\t1-1\t\n"
)


@pytest.fixture
def save(tmp_path):
    def run(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
        return path

    return run


@pytest.fixture
def score(cli, save, tmp_path):
    """The figures of a file against itself, or the error."""

    def run(name, content, *flags):
        path = save(name, content)
        status, _, error = cli("score", path, path, "--json", tmp_path / "report.json", *flags)
        return error if status else json.loads((tmp_path / "report.json").read_text())["metrics"]

    return run


def mentions(pair):
    return [(" ".join(pair.words(span)), span.type) for span in (pair.subject, pair.object)]


@pytest.mark.parametrize(
    ("record", "key", "wrong", "figure"),
    [
        (STORY, "predicted_clusters", [[[1, 1], [4, 4]]], "conll_f1"),
        (STORY, "pred_clusters", [[[1, 1], [4, 4]]], "conll_f1"),
        (STORY, "predictions", [], "conll_f1"),
        (IN_CHARACTERS, "systemClusters", [[[3, 7], [15, 17]]], "conll_f1"),
        (SPERT, "predicted_relations", [], "micro_f1"),
        (CROSSRE, "relations_pred", [[3, 4, 0, 1, "runs"]], "micro_f1"),
    ],
)
def test_wrong_answers_beside_the_gold_score_nothing(score, record, key, wrong, figure):
    assert score("both.jsonl", {**record, key: wrong, "model": None, "output_files": []})[figure] == 0


def test_of_two_models_answers_the_user_names_one(score):
    record = {**STORY, "pred_a": STORY["clusters"], "pred_b": [[[1, 1], [4, 4]]]}
    assert "--column prediction=pred_a" in score("two.jsonl", record)
    assert score("two.jsonl", record, "--column", "prediction=pred_a")["conll_f1"] == 1
    assert score("two.jsonl", record, "--column", "prediction=pred_b")["conll_f1"] == 0


@pytest.mark.parametrize("header", ["label,prediction", "true_label,pred_label", "y_true,y_pred"])
def test_a_table_of_gold_and_answers_is_scored_against_itself(score, header):
    assert score("both.csv", f"id,{header}\n1,runs,owns\n2,owns,runs\n")["micro_f1"] == 0


def test_answers_that_are_no_gold_label_are_not_passed_over(score):
    assert "prediction=model_answer" in score("both.csv", "id,label,model_answer\n1,runs,leads\n")


def test_an_answer_may_be_a_pipelines_and_a_score_may_have_a_decimal_comma(save):
    [answer] = read([{"id": "1", "prediction": {"label": "runs", "score": 0.5}}])
    assert [answer] == read(save("a.csv", "id;prediction;score\n1;runs;0,5\n"))
    assert (answer.label, answer.score) == ("runs", 0.5)


@pytest.mark.parametrize(
    ("text", "types"),
    [
        ("[SUBJ-P] Ida [/SUBJ-P] runs [OBJ-O] Kelp [/OBJ-O].", "PO"),
        ("<S:P> Ida </S:P> runs <O:O> Kelp </O:O>.", "PO"),
        ('<e1 type="P">Ida</e1> runs <e2 type="O">Kelp</e2>.', "PO"),
        ("@ * P * Ida @ runs # ^ O ^ Kelp # .", "PO"),
        ("$ Ida $ runs # Kelp #.", (None, None)),
        ("[unused0] Ida [unused1] runs [unused2] Kelp [unused3] .", (None, None)),
        ("E1_START Ida E1_END runs E2_START Kelp E2_END .", (None, None)),
    ],
)
def test_marks(text, types):
    [pair] = read([{"text": text, "label": "runs"}])
    assert pair.tokens == ("Ida", "runs", "Kelp", ".")
    assert mentions(pair) == list(zip(("Ida", "Kelp"), types, strict=True))


def test_punctuation_is_text_where_the_mentions_are_named():
    text = "Ida paid $ 5 or $ 6 for # 1 or # 2 at Kelp"
    [pair] = read([{"text": text, "head": "Ida", "tail": "Kelp"}])
    assert pair.text == text


@pytest.mark.parametrize("typed", ["Zoë O'Day", "Zoe\u0308 O’Day", "zoë o'day"])
def test_a_mention_is_found_however_it_was_typed(typed):
    [pair] = read([{"text": "Kelp hired Zoë O’Day.", "head": typed, "tail": "Kelp"}])
    assert mentions(pair)[0] == ("Zoë O’Day", None)


def test_cells_as_numpy_and_spreadsheets_print_them(save):
    header = "text,head_start,head_end,tail,label,site"
    [pair] = read(
        save("a.csv", f"{header}\n{TEXT},0.00E+00,8.00,Kelp Foods,['runs' 'is head of'], north \n"),
        ends="exclusive",
    )
    assert (mentions(pair)[0][0], pair.labels, pair.meta["site"]) == (
        "Ida Roth",
        ("runs", "is head of"),
        "north",
    )


def test_a_frames_missing_labels_are_refused():
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame({"text": TEXT, "head": "Ida Roth", "tail": "Kelp Foods", "label": [2, None]})
    with pytest.raises(UnslantError, match=r"row 2.*keep_default_na"):
        read(frame)
    assert [pair.label for pair in read(frame[:1]) + read(frame.drop(columns="label"))] == ["2", None, None]


def test_a_partitioned_table_has_the_column_of_its_folders(tmp_path):
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame(
        {"text": TEXT, "head": "Ida Roth", "tail": "Kelp Foods", "label": ["org:ceo/chair"]}
    )
    frame.to_parquet(tmp_path, partition_cols=["label"])
    (tmp_path / "_SUCCESS").touch()
    assert [pair.label for pair in read(tmp_path)] == ["org:ceo/chair"]


def test_label_studio_with_predictions_by_id_or_from_storage(save):
    result = [
        {"id": "a", "type": "labels", "value": {"start": 0, "end": 8, "labels": ["P"]}},
        {"id": "b", "type": "labels", "value": {"start": 14, "end": 24, "labels": ["O"]}},
        {"type": "relation", "from_id": "a", "to_id": "b", "labels": ["runs"]},
    ]
    task = {"id": 7, "data": {"text": TEXT}}
    exported = read(save("all.json", [{**task, "annotations": [{"result": result}], "predictions": [31]}]))
    assert exported == read(save("12.json", {"id": 12, "result": result, "task": task}))
    assert [pair.label for pair in exported] == ["runs", "no_relation"]


@pytest.mark.parametrize(("text", "spans"), [("data", "label"), ("text", "entities")])
def test_doccano_without_relations(text, spans):
    pairs = read([{text: TEXT, spans: [[0, 8, "P"], [14, 24, "O"]]}], "relations")
    assert mentions(pairs[0]) == [("Ida Roth", "P"), ("Kelp Foods", "O")]


def test_fewrel_from_the_hub_and_a_name_that_is_not_at_its_offsets():
    head, tail = (
        {"text": "ida roth", "type": "Q1", "indices": [[0, 1]]},
        {"text": "oslo", "indices": [[3, 4]]},
    )
    with pytest.warns(UnslantWarning, match="not the words at its offsets"):
        [pair] = read([{"relation": "P169", "tokens": WORDS, "head": head, "tail": tail}])
    assert (mentions(pair), pair.label) == ([("Ida Roth", None), ("Kelp Foods", None)], "P169")


def test_clusters_from_allennlp_and_from_a_frame_saved_as_csv(save):
    predicted = {"document": STORY["sentences"][0], "clusters": STORY["clusters"], "top_spans": [[0, 0]]}
    table = save("a.csv", 'text,clusters\nJo said xe met Al,"[[(0, 2), (8, 10)]]"\n')
    for [document] in (read([predicted]), read(table)):
        assert [document.words(span) for span in document.clusters[0]] == [("Jo",), ("xe",)]


def test_clusters_whose_ends_or_strings_do_not_fit():
    with pytest.raises(UnslantError, match="seem to be inclusive"):
        read([{**IN_CHARACTERS, "clusters": [[[0, 1], [8, 9]]]}])
    with pytest.raises(UnslantError, match="holds 'xe', not 'Al'"):
        read([{**IN_CHARACTERS, "clusters_strings": [["Jo", "Al"]]}])


@pytest.mark.parametrize("zipped", [False, True])
def test_a_brat_folder_whose_first_text_has_no_link(save, tmp_path, zipped):
    for name in ("a.txt", "b.TXT", "unopened.txt"):
        save(f"in/{name}", TEXT)
    save("in/a.ann", ANN)
    with pytest.raises(UnslantError, match="no link to show"):
        read(tmp_path / "in")
    save("in/b.ANN", f"{ANN}R1\truns Arg1:T1 Arg2:T2\n")
    path = shutil.make_archive(tmp_path / "in", "zip", tmp_path / "in") if zipped else tmp_path / "in"
    with pytest.warns(UnslantWarning, match="no .ann file: 'unopened.txt'"):
        pairs = read(path)
    assert [(p.meta["document"], p.label) for p in pairs[::2]] == [("a", "no_relation"), ("b", "runs")]


def test_a_damaged_zip(save, tmp_path):
    save("in/a.txt", TEXT)
    archive = tmp_path / shutil.make_archive(tmp_path / "in", "zip", tmp_path / "in")
    archive.write_bytes(archive.read_bytes()[:-30])
    with pytest.raises(UnslantError, match="damaged or cut short"):
        read(archive)


def test_an_inception_project_gives_the_curated_version_where_there_is_one(save, tmp_path):
    save("exportedproject.json", {"name": "cases"})
    save("source/a.txt", "Ida runs Kelp")
    for name in (
        "annotation/a.txt/kim",
        "annotation/b.txt/INITIAL_CAS",
        "annotation/b.txt/kim",
        "curation/a.txt/CURATION_USER",
    ):
        save(f"{name}.tsv", WEBANNO.format("curated" if "curation" in name else "drawn"))
    found = {pair.meta["document"]: pair.label for pair in read(tmp_path)[::2]}
    assert found == {"b.txt/kim": "drawn", "a.txt/CURATION_USER": "curated"}


def test_a_folder_of_narratives_of_any_shape(save, tmp_path):
    texts = {"a.txt": "1 Intake\n2 Findings", "b.md": "Jo left.", "c-2021.03": "Xe took the I-95"}
    for name, text in texts.items():
        save(name, text)
    assert [document.text for document in read(tmp_path)] == list(texts.values())


@pytest.mark.parametrize(
    "text", ["Ida B-PER\nruns O\nKelp B-ORG\n", "Q1\tIda\tKelp\truns\tIda runs Kelp .\n"]
)
def test_other_annotation_is_not_taken_for_plain_text(save, text):
    with pytest.raises(UnslantError, match="layout is unknown"):
        read(save("train.txt", text))
