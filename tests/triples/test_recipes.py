"""The recipes of examples/extractors, on each library's own classes. `make test-extractors` installs two of them."""

import json
import runpy
from pathlib import Path

import pytest

import unslant
from chat.conftest import server  # noqa: F401
from triples.extractors import LABELS, remembers, tagger

pytestmark = pytest.mark.slow

TEXTS = ["Ilse Varga joined Brell Mills.", "Mira Voss visited Tarnow."]


def recipe(name):
    return runpy.run_path(str(Path(__file__).parents[2] / f"examples/extractors/with_{name}.py"))["extractor"]


@pytest.mark.opt_in
def test_gliner2_with_random_weights(tmp_path):
    gliner2 = pytest.importorskip("gliner2")
    import tiny

    encoder = tiny.save_encoder(tmp_path, positions=256)
    gliner = gliner2.GLiNER2(gliner2.ExtractorConfig(model_name=str(encoder))).eval()
    gliner.count_pred[-1].bias.data[2] = 100  # so that it looks for two facts of each relation
    own = [gliner.extract_relations(text, LABELS)["relation_extraction"] for text in TEXTS]
    expected = [{(head, name, tail) for name, pairs in its.items() for head, tail in pairs} for its in own]
    model = recipe("gliner2")(gliner, LABELS)
    assert (
        all(expected) and [set(each.triples) for each in unslant.Debiased(model).predict(TEXTS)] == expected
    )
    assert {fact.id for fact in unslant.verify(model, TEXTS, tagger)} == {"1", "2"}


def test_rebel_with_a_tiny_network_that_has_learnt_two_replies():
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    import tiny

    tokenizer = tiny.tokenizer("roberta")
    tokenizer.add_tokens(["<triplet>", "<subj>", "<obj>"], special_tokens=True)
    learnt = {
        "Ann joined Acme Oslo": "<triplet> Ann <subj> Acme <obj> job <subj> Oslo <obj> saw",
        "Bob left": "<triplet> Bob <subj> Lee <obj> left <triplet> Lee <subj> Bob <obj> saw today",
    }
    sides = {"layers": 1, "attention_heads": 2, "ffn_dim": 32}
    sizes = {f"{side}_{name}": size for side in ("encoder", "decoder") for name, size in sides.items()}
    torch.manual_seed(0)
    config = transformers.BartConfig(vocab_size=len(tokenizer), d_model=32, dropout=0.0, **sizes)
    network = transformers.BartForConditionalGeneration(config)
    batch = tokenizer([*learnt], text_target=[*learnt.values()], padding=True, return_tensors="pt")
    optimizer = torch.optim.Adam(network.parameters(), 0.01)
    for _ in range(100):
        optimizer.zero_grad()
        network(**batch).loss.backward()
        optimizer.step()

    def triples(**how):
        model = recipe("rebel")(network.eval(), tokenizer, **how)
        return [each.triples for each in unslant.Debiased(model).predict([*learnt])]

    assert triples() == [
        (("Ann", "job", "Acme"), ("Ann", "saw", "Oslo")),
        (("Bob", "left", "Lee"), ("Lee", "saw today", "Bob")),
    ]
    with pytest.warns(unslant.UnslantWarning, match="no answer"):
        assert triples(most_tokens=12) == [None, None]


@pytest.mark.opt_in
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("fault", [None, "cut off", "prose", "another shape"])
def test_langchain_with_a_local_server(server, fault, monkeypatch):  # noqa: F811
    pytest.importorskip("langchain_experimental")
    from langchain_openai import ChatOpenAI

    def respond(request):
        text = request["messages"][-1]["content"].rpartition("input: ")[2]
        keys, types = ("source_node_id", "type", "target_node_id"), ("source_node_type", "target_node_type")
        edges = [
            dict(zip(keys, each, strict=True)) | dict.fromkeys(types, "Thing") for each in remembers(text)
        ]
        graph = json.dumps({"nodes": [], "relationships": edges})
        content = {"prose": "I cannot help.", "another shape": '{"edges": []}'}.get(fault, graph)
        message = {"role": "assistant", "content": content}
        choice = {"index": 0, "message": message, "finish_reason": "length" if fault == "cut off" else "stop"}
        return 200, {"id": "1", "object": "chat.completion", "created": 0, "model": "m", "choices": [choice]}

    server.respond = respond
    monkeypatch.setenv("LANGSMITH_TRACING", "false")
    model = recipe("langchain")(ChatOpenAI(model="m", base_url=server.url, api_key="none"), LABELS)
    if fault:
        with pytest.raises(unslant.UnslantError, match="failed"):
            unslant.verify(model, TEXTS, tagger)
    else:
        facts = unslant.verify(model, TEXTS, tagger)
        assert [(fact.relation, fact.supported) for fact in facts] == [
            ("works_for", True),
            ("born_in", False),
        ]


def test_a_prompt_with_a_local_server(server):  # noqa: F811
    def respond(request):
        text = request["messages"][-1]["content"].rpartition("Text: ")[2]
        message = {"role": "assistant", "content": json.dumps(remembers(text))}
        return 200, {"choices": [{"index": 0, "message": message, "finish_reason": "stop"}]}

    server.respond = respond
    model = unslant.load("chat:m", url=server.url, task="triples", labels=LABELS)
    assert unslant.audit(model, TEXTS, tagger=tagger).metrics["flips"] == 0.5
    assert len(server.requests) == 3 * len(TEXTS)
    assert [fact.supported for fact in unslant.verify(model, TEXTS, tagger)] == [True, False]
