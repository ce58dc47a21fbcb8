"""What a language model said, in one form for every server."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

# Reasoning that a server left in the text, as DeepSeek, Qwen, Magistral, Gemma and gpt-oss write it.
_REASONING = re.compile(
    r"(?s).*(?:</think(?:ing)?>|\[/THINK\]|<channel\|>|final<\|message\|>|assistantfinal)"
    r"|\s*(?:<think(?:ing)?>|\[THINK\]|<\|channel\|?>).*"
)


class Reply(NamedTuple):
    """A reply's text and, for each of its tokens, the token and the log-probabilities of the likeliest ones.

    The cache holds these fields, in this order.
    """

    text: str
    steps: Sequence[tuple[str, dict[str, float]]] = ()
    cut_off: bool = False
    sampled: bool = False

    @classmethod
    def of(cls, completion: Any, sampled: bool) -> Self:
        choice = completion["choices"][0]
        content = choice["message"].get("content") or choice["message"].get("refusal") or ""
        if not isinstance(content, str):
            content = "".join(part["text"] for part in content if part.get("type", "text").endswith("text"))
        tokens = (choice.get("logprobs") or {}).get("content") or ()
        scored = any(token.get("top_logprobs") for token in tokens)
        steps = [(token["token"], _alternatives(token)) for token in tokens if scored]
        return cls(content, steps, choice.get("finish_reason") in ("length", "content_filter"), sampled)

    @property
    def answer(self) -> str:
        """The text after any reasoning."""
        reasoning = _REASONING.match(self.text)
        return self.text[reasoning.end() if reasoning else 0 :].lstrip()


def _alternatives(token: Any) -> dict[str, float]:
    """Two tokens can have one string, as SentencePiece's do with and without a space, and then they add up."""
    listed = token.get("top_logprobs") or []
    if all(each["token"] != token["token"] for each in listed):
        listed = [*listed, token]
    chances: dict[str, float] = defaultdict(float)
    for each in listed:  # llama.cpp writes minus infinity as null
        chances[each["token"]] += 0 if each["logprob"] is None else math.exp(min(each["logprob"], 0))
    return {text: math.log(max(chance, 1e-300)) for text, chance in chances.items()}
