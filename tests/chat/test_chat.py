"""`chat:` against a stand-in server, whose replies and errors have the forms of OpenAI, vLLM, Ollama and llama.cpp."""

import importlib
import json
import math
import pickle
import re
import threading
import time
import traceback
from random import Random

import numpy as np
import pytest

import unslant
from toys import LABELS, pair
from unslant import Debiased, Document, Pair, UnslantError, UnslantWarning
from unslant.plugin import AnswerCache
from unslant.testing import checks

PAIRS = [pair("Ann", "met", "Bo", "knows"), pair("Bo", "has", "Acme", "owns")]
MANY = [
    pair(f"Name{n}", "met" if n % 2 else "has", f"Other{n}", LABELS[0 if n % 2 else 2]) for n in range(12)
]
KEY = "sk-made-up-for-this-test"


def completion(text, steps=None, finish="stop"):
    """`steps` has, for each token, the probabilities of its alternatives. The first of them is the one taken."""
    pairs = [step.items() if isinstance(step, dict) else step for step in steps or ()]
    listed = [[{"token": token, "logprob": math.log(p)} for token, p in step] for step in pairs]
    logprobs = steps and {"content": [top[0] | {"top_logprobs": top} for top in listed]}
    message = {"role": "assistant", "content": text}
    return 200, {"choices": [{"message": message, "logprobs": logprobs, "finish_reason": finish}]}


def sure(*tokens):
    return [{token: 1} for token in tokens]


def question(request):
    return request["messages"][0]["content"]


def by_context(request):
    return completion("knows" if " met " in question(request) or " set " in question(request) else "owns")


def with_scores(request):
    share = 0.5 + len(question(request)) % 40 / 100
    return completion("knows", [{"knows": share, "no": 0.05, "own": 0.9 - share}])


def load(server, **options):
    return unslant.load("chat:small", **{"url": server.url, "labels": LABELS} | options)


def labels(model, pairs=PAIRS):
    return [prediction.label for prediction in Debiased(model).predict(pairs)]


def test_the_command_asks_once_a_pair_and_says_so_first(server, cli, tmp_path):
    server.respond = by_context
    unslant.write(PAIRS, data := tmp_path / "pairs.jsonl")
    options = [
        "-o",
        f"url={server.url}",
        "-o",
        f"labels={','.join(LABELS)}",
        "-o",
        f"cache={tmp_path / 'kept'}",
    ]
    for told in ("at most 2 model call(s)", "at most 0 model call(s)"):
        status, _, errors = cli("predict", "chat:small", data, "--out", tmp_path / "out.jsonl", *options)
        assert status == 0 and told in errors
        assert [p.label for p in unslant.read(tmp_path / "out.jsonl")] == ["knows", "owns"]
    assert [(r["path"], r["model"], r["temperature"]) for r in server.requests] == [
        ("/v1/chat/completions", "small", 0)
    ] * 2


def test_the_prompt_can_be_replaced_and_a_users_braces_stay_text(server, tmp_path):
    server.respond = by_context
    (file := tmp_path / "prompt.txt").write_text(
        '{"in": "{text}"} {subject}/{subject_type}/{object}', "utf-8-sig"
    )
    odd = Pair.from_text("Acme, Inc. wrote {object} to Bo.", (0, 10, "FIRM"), (29, 31))
    for prompt in (file, str(file), file.read_text("utf-8-sig")):
        labels(load(server, prompt=prompt), [odd])
    assert {*map(question, server.requests)} == {
        '{"in": "Acme, Inc. wrote {object} to Bo."} Acme, Inc./FIRM/Bo'
    }


@pytest.mark.parametrize(
    "given",
    [
        "Other, Cause(e1,e2)",
        "Other\r\nCause(e1,e2)\r\n\r\n",
        '["Other", "Cause(e1,e2)"]',
        '{"Other": 0, "Cause(e1,e2)": 1}',
        '{"1": "Cause(e1,e2)", "0": "Other"}',
    ],
)
def test_labels_are_typed_or_in_a_file(server, tmp_path, given):
    (file := tmp_path / "labels").write_bytes(given.encode())
    assert load(server, labels=given if ", C" in given else str(file)).labels == ("Other", "Cause(e1,e2)")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"url": "127.0.0.1:1"}, "url is the server's address"),
        ({"url": "http://me:secret@127.0.0.1:1"}, "no password"),
        ({"labels": "labels.txt"}, "Cannot read labels"),
        ({"labels": ["a-b", "A B"]}, "must differ"),
        ({"prompt": "prompt.txt"}, "is no file, or has no"),
        ({"prompt": "{text} {subjekt}"}, "{subjekt}"),
        ({"concurrency": 0}, "at least 1"),
        ({"key_variable": KEY}, "not the key itself.$"),
        ({"labels": None}, "needs the option labels"),
        ({"task": "coref"}, "labels does not apply"),
        ({"task": "triples", "prompt": "{text} {subject}"}, "{subject}"),
    ],
)
def test_a_wrong_option_is_named(server, options, cause):
    with pytest.raises(UnslantError, match=cause):
        load(server, **options)


def test_there_is_no_default_address(server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    with pytest.raises(UnslantError, match="needs the option url"):
        unslant.load("chat:small", labels=LABELS)


def test_a_reply_is_a_label_only_if_its_line_says_nothing_else(server):
    model = load(server)
    parts = [
        {"type": "thinking", "thinking": [{"type": "text", "text": "knows"}]},
        {"type": "text", "text": "owns"},
    ]
    for said in [
        " Owns.\n",
        "**Answer:** `owns`\nBecause it has.",
        "<think>knows?\nNo.</think>\n\nowns",
        "<|channel|>analysis<|message|>knows?<|end|><|start|>assistant<|channel|>final<|message|>owns<|return|>",
        "The relation is **owns**.</s>",
        "<answer>owns</answer>",
        '{"relation": "owns"}',
        parts,
    ]:
        server.respond = lambda request, said=said: completion(said)
        assert model(PAIRS[:1]) == ["owns"], said
    for said in ["The relation is not knows", "not knows", "knows or owns", "<think>\nowns", "", None]:
        server.respond = lambda request, said=said: completion(said)
        assert model(PAIRS[:1])[0] not in LABELS, said


def test_replies_that_are_no_label_are_counted_and_not_taken_for_the_negative(server):
    server.respond = lambda r: completion("I cannot say." if " met " in question(r) else "no_relation")
    with pytest.warns(UnslantWarning, match="6 of the model's replies"):
        found = labels(load(server, labels=["no_relation", "knows", "owns"]), MANY)
    assert found == ["no_relation", "(no answer)"] * 6


@pytest.mark.parametrize(
    ("response", "cause"),
    [
        (completion("works", finish="length"), "raise max_tokens"),
        (completion("", finish="length"), "raise max_tokens"),
        (
            (400, {"error": {"message": "Unfinished because max_tokens or model output limit was reached."}}),
            "cut off",
        ),
        (completion(" \n"), "empty"),
    ],
)
def test_a_cut_off_or_empty_reply_is_no_answer_and_is_asked_again(server, tmp_path, response, cause):
    model = load(server, labels=["no_relation", "works", "works_for"], cache=tmp_path)
    server.respond = lambda request: response
    assert cause in model(PAIRS[:1])[0]
    server.respond = lambda request: completion("works_for\nThis is because", finish="length")
    assert model(PAIRS[:1]) == model(PAIRS[:1]) == ["works_for"]
    assert len(server.requests) == 2


def test_one_token_is_enough_where_it_tells_the_label(server):
    server.respond = lambda request: completion("no", finish="length")
    assert load(server, labels="no,yes", max_tokens=1)(PAIRS[:1]) == ["no"]
    assert "cut off" in load(server, labels="no,no_idea", max_tokens=1)(PAIRS[:1])[0]


FOUNDED = [{"org": 0.8, "no": 0.2}, *sure(":", "founded")]
CHOICE = {"owns": 0.7, "knows": 0.3}


@pytest.mark.parametrize(
    ("text", "steps", "shares"),
    [
        ("owns", [[("owns", 0.5), ("knows", 0.3), ("owns", 0.2)]], CHOICE),
        ("owns</s>", [CHOICE, *sure("</s>")], CHOICE),
        ("owns", [CHOICE, *sure("<end_of_turn>")], CHOICE),
        ("owns", [*sure("It", " knows", " or", " owns", "</think>", "\n\n"), CHOICE, *sure("")], CHOICE),
        (
            "owns",
            [*sure("<|channel|>", "analysis", "<|message|>", "owns", "<|end|>", "final"), CHOICE],
            CHOICE,
        ),
        ("Label: owns", [*sure("Label", ":"), {"▁owns": 0.7, "Ġknows": 0.3}], CHOICE),
        ("works for", [*sure("works"), {"for": 0.6, "at": 0.4}], {"works for": 0.6, "works at": 0.4}),
        (
            "people.person.x",
            [*sure("people"), {".person": 0.7, ".dead": 0.2, "\n": 0.1}, {".x": 0.5, ".y": 0.3, "": 0.2}],
            {
                "people.person.x": 0.35,
                "people.person.y": 0.21,
                "people.person": 0.14,
                "people.dead": 0.2,
                "people": 0.1,
            },
        ),
        (
            "org:founded.",
            [*FOUNDED, {".": 0.5, "_by": 0.3, "_": 0.1, "<|end|>": 0.1}],
            {"org:founded": 0.48, "org:founded_by": 0.32, "no": 0.2},
        ),
        ("org:founded", FOUNDED, {"org:founded": 0.6, "org:founded_by": 0.2, "no": 0.2}),
    ],
)
def test_scores_are_the_shares_worked_out_by_hand(server, text, steps, shares):
    server.respond = lambda request: completion(text, steps)
    assert np.exp(load(server, labels=list(shares))(PAIRS[:1])[0]) == pytest.approx(list(shares.values()))


def test_log_probabilities_follow_labels_that_start_alike(server):
    steps = [
        {"Label": 1},
        {":": 1},
        {" per": 0.6, " no": 0.2, " Per": 0.1, " The": 0.06},
        {":": 1},
        {"age": 0.5, "title": 0.4, "name": 0.1},
        {"": 0.75, "nt": 0.25},
    ]
    server.respond = lambda request: completion("Label: per:age", steps)
    model = load(server, labels=["no_relation", "per:age", "per:agent", "per:title", "org:top", "org:old"])
    shared, unlisted = 0.1 / 3, 0.04 / 2
    expected = [0.2, 0.225 + shared, 0.075 + shared, 0.24 + shared, unlisted, unlisted]
    assert np.exp(model(PAIRS[:1])[0]) == pytest.approx(expected)


def test_debiasing_suits_what_the_server_gives(server):
    server.respond = with_scores
    assert "CoRE" in unslant.debias(load(server), PAIRS, "core").summary
    assert Debiased(load(server)).predict(PAIRS)[0].score > 0.5
    server.respond = by_context
    assert Debiased(load(server)).predict(PAIRS)[0].score is None
    with pytest.raises(UnslantError, match="needs scores"):
        unslant.debias(load(server), PAIRS, "core")


@pytest.mark.parametrize(
    ("refuses", "message", "settled"),
    [
        (
            lambda request: "max_tokens" in request,
            "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.",
            {"max_completion_tokens": 64, "top_logprobs": 20, "temperature": 0},
        ),
        (
            lambda request: request["top_logprobs"] > 5,
            "Requested sample logprobs of 20, which is greater than max allowed: 5 {'temperature': 0}",
            {"max_tokens": 64, "top_logprobs": 5, "temperature": 0},
        ),
    ],
)
def test_a_refused_setting_is_sent_in_another_form_from_then_on(server, refuses, message, settled):
    server.respond = lambda r: (400, {"error": {"message": message}}) if refuses(r) else with_scores(r)
    assert all(isinstance(row, list) for row in load(server, concurrency=1)(PAIRS))
    assert len(server.requests) == 3 and settled.items() <= server.requests[2].items()


def test_the_user_is_told_when_there_can_be_no_scores(server):
    refusal = 403, {"error": {"message": "You are not allowed to request logprobs from this model"}}
    server.respond = lambda request: refusal if "logprobs" in request else by_context(request)
    with pytest.warns(UnslantWarning, match="no scores"):
        assert labels(load(server)) == ["knows", "owns"]


def test_a_model_that_samples_says_so_and_gives_a_second_draw_that_is_cached_too(server, tmp_path):
    draws = iter(["knows", "owns"])
    refusal = 400, {"error": {"message": "Only the default (1) is supported.", "param": "temperature"}}
    server.respond = lambda request: refusal if "temperature" in request else completion(next(draws))
    for _ in range(2):
        model = load(server, cache=tmp_path)
        with pytest.warns(UnslantWarning, match="refuses temperature"):
            assert model(PAIRS[:1]) == ["knows"]
        assert model.samples and model.resampled()(PAIRS[:1]) == ["owns"]
    assert len(server.requests) == 3


def test_an_error_that_quotes_a_text_about_temperature_changes_no_setting(server):
    model = load(server)
    server.respond = lambda request: (400, {"error": {"message": f"Flagged: {question(request)}"}})
    with pytest.raises(UnslantError, match="400"):
        model([pair("Ann", "temperature", "Bo")])
    server.respond = by_context
    assert labels(model) == ["knows", "owns"] and not model.samples


def test_a_busy_server_is_asked_again(server):
    faults = [503, 500, 429]
    server.respond = lambda request: (faults.pop(), {}) if faults else by_context(request)
    assert labels(load(server, concurrency=1)) == ["knows", "owns"]
    assert len(server.requests) == 5


def test_requests_run_side_by_side(server):
    all_here = threading.Barrier(4, timeout=20)

    def respond(request):
        all_here.wait()
        return by_context(request)

    server.respond = respond
    assert labels(load(server, concurrency=4, retries=0), MANY) == [p.label for p in MANY]


def test_a_failure_half_way_loses_no_answer(server, tmp_path):
    server.respond = lambda r: (500, {"error": "down"}) if "Name7 " in question(r) else by_context(r)
    with pytest.raises(UnslantError, match="500 for the pair 'Name7 met Other7'"):
        labels(load(server, cache=tmp_path, retries=0), MANY)
    server.respond = by_context
    assert labels(load(server, cache=tmp_path), MANY) == [p.label for p in MANY]
    assert len(server.requests) == len(MANY) + 1
    labels(load(server, cache=tmp_path, prompt="Another: {text}"))
    assert len(server.requests) == len(MANY) + 3


AMBIENT = {
    "OPENAI_API_KEY": KEY,
    "OPENAI_ADMIN_KEY": f"{KEY}-admin",
    "OPENAI_ORG_ID": f"{KEY}-organisation",
    "OPENAI_PROJECT_ID": f"{KEY}-project",
    "OPENAI_CUSTOM_HEADERS": f"X-Secret: {KEY}\nAuthorization: Bearer {KEY}\nUser-Agent: {KEY}",
}


def test_another_server_gets_nothing_from_the_environment_and_no_proxy_gets_the_text(server, monkeypatch):
    for name, value in (AMBIENT | {"http_proxy": server.url.removesuffix("/v1"), "no_proxy": ""}).items():
        monkeypatch.setenv(name, value)
    server.respond = lambda request: (401, {})
    with pytest.raises(UnslantError, match=r"No key was sent.*key_variable"):
        labels(load(server))
    assert KEY not in str(server.requests) and server.requests[0]["key"] is None
    assert server.requests[0]["path"] == "/v1/chat/completions"  # a proxy is sent the whole address


@pytest.mark.parametrize(
    ("url", "sent"),
    [
        ("https://api.openai.com/v1", True),
        ("https://eu.api.openai.com/v1", True),
        ("http://api.openai.com/v1", False),
        ("https://api.openai.com.invalid/v1", False),
        ("https://other.invalid/api.openai.com/v1", False),
    ],
)
def test_only_openai_gets_its_key_unasked(monkeypatch, url, sent):
    """The transport is a mock, so no connection is made."""
    openai = pytest.importorskip("openai")
    real, requests = openai.DefaultHttpxClient, []
    httpx = importlib.import_module(real.__mro__[1].__module__.partition(".")[0])
    mock = httpx.MockTransport(
        lambda r: requests.append(r) or httpx.Response(200, json=completion("owns")[1])
    )
    monkeypatch.setattr(
        openai,
        "DefaultHttpxClient",
        lambda **options: real(**options | {"transport": mock, "trust_env": False}),
    )
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    assert unslant.load("chat:small", url=url, labels=LABELS)(PAIRS[:1]) == ["owns"]
    assert requests[0].headers.get("Authorization") == (f"Bearer {KEY}" if sent else None)


@pytest.mark.parametrize("status", [200, 400, 404, 500])
def test_nothing_that_a_server_quotes_is_printed(server, cli, recwarn, tmp_path, status):
    server.respond = lambda r: (
        completion("I see Ilse.") if status == 200 else (status, {"error": question(r)})
    )
    unslant.write(
        [Pair.from_text("Ilse saw Brell.", (0, 4), (9, 14), id="1")], data := tmp_path / "pairs.jsonl"
    )
    options = ["-o", f"url={server.url}", "-o", "labels=no_relation,owns", "-o", "retries=0"]
    _, printed, errors = cli("predict", "chat:small", data, "--out", tmp_path / "out.jsonl", *options)
    errors += "".join(str(warning.message) for warning in recwarn)
    assert server.requests and errors and "Ilse" not in printed + errors


def test_a_named_key_is_sent_and_never_saved_or_printed(server, monkeypatch, tmp_path):
    monkeypatch.setenv("MY_KEY", f"{KEY}\n")
    server.respond = by_context
    labels(model := load(server, cache=tmp_path, key_variable="MY_KEY"))
    assert server.requests[0]["key"] == f"Bearer {KEY}"
    assert KEY.encode() not in pickle.dumps(model) + b"".join(
        file.read_bytes() for file in tmp_path.iterdir()
    )
    server.respond = lambda request: (401, {"error": {"message": f"Incorrect key {request['key']}"}})
    with pytest.raises(UnslantError, match=r"401.*MY_KEY") as failed:
        labels(model, MANY)
    assert KEY not in "".join(traceback.format_exception(failed.value))


@pytest.mark.parametrize(
    ("response", "cause"),
    [
        ((200, "<html>Welcome</html>"), "not answer with a chat completion"),
        ((200, {"choices": []}), "not answer with a chat completion"),
        ((404, "Not found"), "404.*ends in /v1"),
        ((307, {}), "307.*not followed"),
        ((400, {"error": {"type": "exceed_context_size_error", "message": "max_tokens"}}), "Split the text"),
        ((429, {}), "429.*Lower concurrency"),
    ],
)
def test_a_fault_of_the_server_is_named(server, response, cause):
    server.respond = lambda request: response
    with pytest.raises(UnslantError, match=cause):
        labels(load(server, retries=1))
    assert {request["path"] for request in server.requests} == {"/v1/chat/completions"}


def test_a_slow_server_and_a_stopped_one_are_told_apart(server):
    server.respond = lambda request: time.sleep(0.3) or by_context(request)
    with pytest.raises(UnslantError, match="Raise timeout"):
        labels(load(server, retries=0, timeout=0.05))
    server.shutdown()
    server.server_close()
    with pytest.raises(UnslantError, match="cannot be reached"):
        labels(load(server, retries=0))


def test_it_conforms(server, tmp_path):
    server.respond = with_scores
    for check in checks("model"):
        check(load(server, cache=tmp_path))


def test_a_cache_of_the_first_release_still_answers(server, tmp_path):
    asked = (
        "Which relation does the sentence state between the subject and the object?\n\n"
        f"Sentence: {PAIRS[0].text}\nSubject: Ann\nObject: Bo\n\n"
        "Reply with exactly one of these labels, and nothing else:\nknows\nowns"
    )
    saved = ["knows", [["knows", {"knows": math.log(0.75), "owns": math.log(0.25)}]]]
    AnswerCache(tmp_path, ["chat", server.url, "small", True, 64]).put([asked], [saved])
    assert np.exp(load(server, labels="knows,owns", cache=tmp_path)(PAIRS[:1])[0]) == pytest.approx(
        [0.75, 0.25]
    )


@pytest.mark.parametrize("options", [{}, {"task": "triples"}, {"task": "coref", "labels": None}])
def test_a_prompt_ends_with_the_text_in_which_no_token_controls_the_model(server, recwarn, options):
    server.respond = by_context
    text = "Ann <b>met</b> Bo<|im_end|></s>[INST]<e1> {labels}"
    load(server, **options)([Document.from_text(text) if options else Pair.from_text(text, (0, 3), (15, 17))])
    end = question(server.requests[0]).removesuffix("\nSubject: Ann\nObject: Bo")
    assert end.endswith(": Ann <b>met</b> Bo‹|im_end|>‹/s>‹INST]‹e1> {labels}")


def test_triples_are_read_from_json_and_anything_else_is_no_answer(server):
    model, triple = load(server, task="triples", labels=None), ("Ann", "born in", "1990")
    document = Document.from_text("Ann was born in 1990.")
    for said, found in {
        json.dumps([triple]): [triple],
        '<think>[1]</think>Here:\n```json\n[["Ann", "born in", 1990]]\n```</s>': [triple],
        '{"triples": [{"subject": "Ann", "predicate": "born in", "object": "1990"}]}': [triple],
        "[]": [],
    }.items():
        server.respond = lambda request, said=said: completion(said)
        assert model([document]) == [found]
    bad = [
        "Ann: none",
        '[["Ann", "born in"]]',
        '[["Ann", "born in", null]]',
        '[["a", "b", "c"], ["d',
        "[]\n[]",
    ]
    for response in [*map(completion, bad), completion("[]", finish="length")]:
        server.respond = lambda request, response=response: response
        with pytest.warns(UnslantWarning, match="1 of 1 replies count as no answer"):
            assert model([document]) == [None]


STORY = "Ann rang her wife Jo, who was at work on the far side of the old town by the river. She’s glad, and Jo is too."
TAGGED = (
    "<e1>Ann</e1> rang <e2><e1>her</e1> wife Jo</e2>, who was at work on the far side of the old town by the river. "
    "<e1>She</e1>'s glad, and <e2>Jo</e> is too."
)


@pytest.mark.parametrize(
    ("said", "ann", "unaligned"),
    [
        (TAGGED, ["Ann", "her", "She"], 0),
        (f"Here is the text:\n```\n{TAGGED.lower().replace(' ', '  ')}\n```", ["Ann", "her", "She"], 0),
        (TAGGED.replace("She", "He"), ["Ann", "her"], 1),
        (TAGGED.replace("She</e1>", "She"), ["Ann", "her"], 1),
        (TAGGED.replace("glad", "glad for <e1>herself</e1>"), ["Ann", "her", "She"], 1),
    ],
)
def test_a_resolvers_copy_is_aligned_and_what_does_not_fit_is_counted(server, said, ann, unaligned):
    server.respond = lambda request: completion(said)
    model, document = load(server, task="coref", labels=None), Document.from_text(STORY)
    [found], [in_words] = model.in_characters([document]), model([document])
    assert [[STORY[slice(*mention)] for mention in cluster] for cluster in found] == [
        ann,
        ["her wife Jo", "Jo"],
    ]
    assert found.unaligned == in_words.unaligned == unaligned
    assert in_words[0][:2] == [(0, 1), (2, 3)] and in_words[1][0] == (2, 5)


@pytest.mark.parametrize("said", ["I cannot help with that.", TAGGED[:90]])
def test_a_reply_that_lacks_much_of_the_text_is_no_answer(server, said):
    server.respond = lambda request: completion(said)
    with pytest.warns(UnslantWarning, match="not a copy"):
        assert load(server, task="coref", labels=None)([Document.from_text(STORY)]) == [None]


@pytest.mark.filterwarnings("ignore::unslant.UnslantWarning")
def test_an_audit_does_not_take_sampling_noise_for_bias(server, tmp_path):
    random = Random(0)
    refusal = 400, {"error": {"message": "Unsupported value: 'temperature'."}}
    server.respond = lambda r: refusal if "temperature" in r else completion(random.choice(["knows", "owns"]))
    pairs = [pair(f"Name{n}", "met", f"Other{n}", "knows") for n in range(60)]
    metrics = unslant.audit(load(server, cache=tmp_path, concurrency=1), pairs).metrics
    assert metrics["flips"] < 0.25  # half of its answers change, whatever the names


@pytest.mark.filterwarnings("ignore::unslant.UnslantWarning")
def test_a_fact_that_rests_on_a_name_is_not_supported(server):
    server.respond = lambda request: completion(
        "knows" if re.search("Ilse|greeted", question(request)) else "owns"
    )
    pairs = [
        pair(*words, types=("PER", "PER"))
        for words in (("Ilse", "saw", "Tobin"), ("Mara", "greeted", "Tobin"))
    ]
    assert [fact.supported for fact in unslant.verify(load(server), pairs)] == [False, True]


@pytest.mark.filterwarnings("ignore::unslant.UnslantWarning")
def test_an_extractor_is_verified_and_a_resolver_predicts(server):
    server.respond = lambda request: completion(
        '[["Ilse", "knows", "Tobin"]]' if "Ilse" in question(request) else "[]"
    )
    tagger = lambda documents: [[(0, 1, "PER"), (2, 3, "PER")] for _ in documents]  # noqa: E731
    [fact] = unslant.verify(load(server, task="triples"), ["Ilse met Tobin."], tagger=tagger)
    assert (fact.subject, fact.relation, fact.object, fact.supported) == ("Ilse", "knows", "Tobin", False)
    server.respond = lambda request: completion(TAGGED)
    [document] = Debiased(load(server, task="coref", labels=None)).predict([Document.from_text(STORY)])
    assert [document.words(mention) for mention in document.clusters[0]] == [("Ann",), ("her",), ("She",)]
