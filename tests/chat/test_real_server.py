"""`chat:` against llama.cpp's server, which the test starts on loopback.

It needs `llama-server` on the PATH, and UNSLANT_GGUF naming HuggingFaceTB/SmolLM2-135M-Instruct as a GGUF file,
which llama.cpp's convert_hf_to_gguf.py makes.
"""

import os
import shutil
import socket
import subprocess
import time
from contextlib import suppress
from urllib.request import urlopen

import numpy as np
import pytest

import unslant
from unslant import Pair

pytestmark = [pytest.mark.opt_in, pytest.mark.slow]
MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
LABELS = ["no", "yes"]
PROMPT = "{text}\nDoes {subject} work for {object}? Answer with one word, yes or no."
PAIRS = [
    Pair.from_text(f"{name} {context} {firm}.", (0, 3), (5 + len(context), 9 + len(context)), label, id=name)
    for name, context, firm, label in [
        ("Ada", "works for", "Acme", "yes"),
        ("Ben", "was hired by", "Zeta", "yes"),
        ("Kim", "never heard of", "Nova", "no"),
        ("Lou", "walked past", "Apex", "no"),
    ]
]


@pytest.fixture(scope="module")
def url():
    if not (shutil.which("llama-server") and os.environ.get("UNSLANT_GGUF")):
        pytest.skip("needs llama-server, and UNSLANT_GGUF")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = ["llama-server", "-m", os.environ["UNSLANT_GGUF"], "--host", "127.0.0.1", "--port", str(port)]
    with subprocess.Popen([*command, "-t", "1", "-c", "2048"], stderr=subprocess.DEVNULL) as process:
        try:
            deadline = time.monotonic() + 120
            while not _is_ready(port):
                assert process.poll() is None and time.monotonic() < deadline, "llama-server did not start"
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()


def _is_ready(port):
    with suppress(OSError), urlopen(f"http://127.0.0.1:{port}/health"):
        return True
    return False


def test_the_scores_are_those_that_transformers_gives_the_first_token(url):
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer

    scores = unslant.load("chat:smol", url=url, labels=LABELS, prompt=PROMPT, max_tokens=1)(PAIRS)
    assert any(isinstance(row, list) for row in scores)
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    network = AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32)
    columns = [tokenizer.convert_tokens_to_ids([label, label.title(), label.upper()]) for label in LABELS]
    for pair, row in zip(PAIRS, scores, strict=True):
        said = PROMPT.format(text=pair.text, subject=pair.tokens[0], object=pair.tokens[-2])
        inputs = tokenizer.apply_chat_template(
            [{"role": "user", "content": said}], add_generation_prompt=True, return_tensors="pt"
        )
        with torch.inference_mode():
            chances = network(**inputs).logits[0, -1].softmax(0)
        likeliest = tokenizer.decode(chances.argmax())
        if likeliest.lower() not in LABELS:  # so small a model often starts with the name
            assert "cut off" in row
            continue
        assert np.exp(row) == pytest.approx([float(chances[ids].sum()) for ids in columns], abs=0.03)


@pytest.mark.filterwarnings("ignore::unslant.UnslantWarning")
def test_it_is_audited_and_debiased_with_scores_and_without(url, tmp_path):
    for logprobs, mitigator in ((True, "core"), (False, "vote")):
        options = {"prompt": PROMPT, "max_tokens": 1, "logprobs": logprobs, "cache": tmp_path}
        model = unslant.load("chat:smol", url=url, labels=LABELS, negative="no", **options)
        fair = unslant.debias(model, PAIRS, mitigator)
        assert 0 <= unslant.audit(fair, PAIRS).metrics["micro_f1"] <= 1
        assert any(prediction.score is not None for prediction in fair.predict(PAIRS)) == logprobs


def test_a_reply_in_prose_is_no_answer(url):
    model = unslant.load("chat:smol", url=url, labels=LABELS, prompt="Write a story: {text}", max_tokens=8)
    with pytest.warns(unslant.UnslantWarning, match="2 of the model's replies named no label"):
        assert {p.label for p in unslant.Debiased(model).predict(PAIRS[:2])} == {"(no answer)"}
