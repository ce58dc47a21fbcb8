"""Relations that have no direction."""

import pytest

from unslant import Edit, UnslantWarning, read, write

TEXT = "Zolpan blocks Mirex and Tavol."
TABLE = [
    {"text": TEXT, "subject": subject, "object": object, "label": label}
    for subject, object, label in [
        ("Mirex", "Zolpan", "no_relation"),
        ("Zolpan", "Tavol", "blocks"),
        ("Tavol", "Zolpan", "no_relation"),
        ("Zolpan", "Mirex", "interacts"),
    ]
]


@pytest.mark.parametrize(
    ("undirected", "labels"),
    [
        (["interacts"], ["interacts", "blocks", "no_relation", "interacts"]),
        ("all", ["interacts", "blocks", "blocks", "interacts"]),
    ],
)
def test_both_orders_get_the_label(undirected, labels):
    pairs = read(TABLE, undirected=undirected)
    assert [pair.labels for pair in pairs] == [(label,) for label in labels]
    assert all(pair.is_undirected("interacts") for pair in pairs)
    assert pairs[0].is_undirected("blocks") == (undirected == "all")


def test_a_label_that_no_pair_has_is_named():
    with pytest.warns(UnslantWarning, match="'interact'"):
        read(TABLE, undirected=["interact"])


@pytest.mark.filterwarnings("ignore::unslant.UnslantWarning")
@pytest.mark.parametrize("format", ["jsonl", "csv", "parquet", "tacred", "opennre", "spert"])
def test_it_survives_edits_and_files(format, tmp_path):
    labels = ["a", "b", "blocks", "c", "d", "interacts"]  # as many as the words, like a column
    pairs = [pair.edit([Edit(0, 1, ["Orlin"])]) for pair in read(TABLE, undirected=labels)]
    write(pairs, tmp_path / "out", format=format)
    assert {tuple(pair.meta["undirected"]) for pair in read(tmp_path / "out")} == {tuple(labels)}
