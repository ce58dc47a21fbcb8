"""Puts one question to the server. Nothing that a server says is printed: it may quote the text or the key."""

import os
import re
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

import openai

from unslant import UnslantError
from unslant_chat.replies import Reply

_OPENAI = re.compile(r"https://([a-z]+\.)?api\.openai\.com(:443)?(/|$)", re.IGNORECASE)
# The client adds others from the environment: an organisation, a project, and OPENAI_CUSTOM_HEADERS.
_PLAIN_HEADERS = {"host", "content-length"}
_SETTING = re.compile(r"temperature|logprobs|max_tokens")
_TOO_LONG = re.compile(r"context[ _](length|size|window)|too (long|large)|max_model_len")
_LIMIT_REACHED = "output limit was reached"  # OpenAI's status 400, where a model is still reasoning
_FIXES = {
    3: "It redirects to another address, which is not followed. Give that address as url.",
    404: "Check the model's name, and url: it usually ends in /v1.",
    429: "Lower concurrency or raise retries, and check your quota.",
}


@dataclass
class Server:
    """A model at an OpenAI-compatible address. It holds the name of the key's variable, and never the key."""

    url: str
    model: str
    key_variable: str | None
    logprobs: bool
    retries: int
    timeout: float
    # For each setting, how many of its forms the server has refused.
    refusals: dict[str, int] = field(default_factory=dict)

    def __post_init__(self) -> None:
        try:
            parts = urlsplit(self.url)
            usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            usable = False
        if not usable:
            raise UnslantError("url is the server's address, such as http://127.0.0.1:8080/v1.")
        if "@" in parts.netloc or parts.query:
            raise UnslantError("Write url with no password or query. Name the key's variable: key_variable.")
        if self.key_variable is not None and not self.key_variable.isidentifier():
            raise UnslantError("key_variable is the name of an environment variable, and not the key itself.")
        if _OPENAI.match(self.url):
            self.key_variable = self.key_variable or "OPENAI_API_KEY"
        self.url = self.url.rstrip("/").removesuffix("/chat/completions")

    @property
    def _key(self) -> str:
        return os.environ.get(self.key_variable, "").strip() if self.key_variable else ""

    def client(self) -> openai.OpenAI:
        """Threads can share it. It retries after 429, 5xx and a lost connection."""
        if not (self._key.isascii() and self._key.isprintable()):
            raise UnslantError(f"The variable {self.key_variable} holds characters that no key has.")
        transport = openai.DefaultHttpxClient(
            follow_redirects=False,
            trust_env=self.url.lower().startswith("https"),  # a proxy could read what goes by plain HTTP
            event_hooks={"request": [self._set_headers]},
        )
        return openai.OpenAI(
            base_url=self.url,
            api_key="none",
            max_retries=self.retries,
            timeout=self.timeout,
            http_client=transport,
        )

    def _set_headers(self, request: Any) -> None:
        if not _OPENAI.match(self.url):
            for name in request.headers.keys() - _PLAIN_HEADERS:
                del request.headers[name]
            request.headers.update({"Content-Type": "application/json", "User-Agent": "unslant"})
        if self._key:
            request.headers["Authorization"] = f"Bearer {self._key}"

    def ask(self, client: openai.OpenAI, question: str, max_tokens: int, about: str) -> Reply:
        """`about` says in an error what the question was about."""
        try:
            return self._negotiate(client, question, max_tokens)
        except openai.APIStatusError as error:
            cause = f"answered {error.status_code} for {about}. {self._fix(error)}"
        except openai.APITimeoutError:
            cause = f"did not answer for {about} in {self.timeout:g} s. Raise timeout, or lower concurrency."
        except openai.APIConnectionError as error:
            kind = type(error.__cause__).__name__
            why = f"{kind}: {error.__cause__}" if kind == "ConnectError" else kind
            cause = f"cannot be reached ({why}). Check url, and that it is running."
        except (openai.APIError, AttributeError, LookupError, TypeError, ValueError):
            cause = f"did not answer with a chat completion for {about}. Check url: it usually ends in /v1."
        # Raised outside the handlers, so that no traceback shows the client's own error.
        raise UnslantError(f"The server at {self.url} {cause}")

    def _negotiate(self, client: openai.OpenAI, question: str, max_tokens: int) -> Reply:
        """Servers differ in the settings that they take. For one that is refused, the next form is sent."""
        forms: dict[str, list[dict[str, Any]]] = {
            "temperature": [{"temperature": 0}, {}],
            "max_tokens": [{"max_tokens": max_tokens}, {"max_completion_tokens": max_tokens}],
            "logprobs": [{"logprobs": True, "top_logprobs": n} for n in (20, 5) if self.logprobs] + [{}],
        }
        chosen = {name: self.refusals.get(name, 0) for name in forms}
        while True:
            body = {"model": self.model, "messages": [{"role": "user", "content": question}]}
            for name, number in chosen.items():
                body |= forms[name][number]
            try:
                completion = client.post("/chat/completions", body=body, cast_to=object)
                break
            except openai.APIStatusError as error:
                if _LIMIT_REACHED in str(error.body):
                    return Reply("", cut_off=True)
                refused = _refused_setting(error)
                if refused is None or chosen[refused] + 1 == len(forms[refused]):
                    raise
                chosen[refused] += 1
        # Only now: an error may name a setting merely because it quotes a text about temperature.
        self.refusals |= {name: n for name, n in chosen.items() if n > self.refusals.get(name, 0)}
        return Reply.of(completion, sampled=bool(chosen["temperature"]))

    def _fix(self, error: openai.APIStatusError) -> str:
        if error.status_code in (401, 403):
            if self.key_variable is None:
                return "No key was sent. Name the environment variable that holds it: key_variable=NAME."
            return f"The key is read from {self.key_variable}{'' if self._key else ', which is not set'}."
        if fix := _FIXES.get(error.status_code, _FIXES.get(error.status_code // 100)):
            return fix
        if _TOO_LONG.search(str(error.body).lower()):
            return "The text and max_tokens are too long for the model. Split the text, or lower max_tokens."
        return "Its message is not shown, since it may quote your text. Check the model's name, and its log."


def _refused_setting(error: openai.APIStatusError) -> str | None:
    """The first that the error names: it may go on to quote the whole request."""
    said = f"{error.param} {error.body}".lower()
    if error.status_code not in (400, 403, 422) or not (named := _SETTING.search(said)):
        return None
    return None if named[0] == "max_tokens" and _TOO_LONG.search(said) else named[0]
