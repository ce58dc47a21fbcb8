"""What the tasks share: a request for each distinct prompt, several at a time, and the cache."""

from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from copy import copy
from pathlib import Path
from typing import Any, Self

from unslant.plugin import AnswerCache, warn
from unslant_chat.prompts import Prompt
from unslant_chat.replies import Reply
from unslant_chat.server import Server

_ROUNDS_IN_A_BATCH = 8  # a batch waits for its slowest request, and the progress bar for the batch
CUT_OFF = "cut off by a filter or at max_tokens: raise max_tokens"
EMPTY = "empty, or nothing but reasoning"


class ChatModel:
    """A subclass reads one task's answers from the replies.

    `samples` turns true at the first reply that was not made at temperature 0.
    """

    def __init__(
        self, server: Server, prompt: Prompt, cache: Path | None, concurrency: int, max_tokens: int | None
    ) -> None:
        self.labels, self.samples = prompt.labels, False
        self.batch_size = concurrency * _ROUNDS_IN_A_BATCH
        self._server, self._prompt, self._folder = server, prompt, cache
        self._concurrency, self._max_tokens = concurrency, max_tokens
        self._identity = ["chat", server.url, server.model, server.logprobs, max_tokens]

    def resampled(self) -> Self:
        """The same model, whose replies are drawn afresh and cached apart from these."""
        other = copy(self)
        other._identity = [*self._identity, "resampled"]
        return other

    def count_calls(self, records: Sequence[Any], /) -> int:
        questions = [self._prompt(record) for record in records]
        cached = self._cached(questions)
        return sum(question not in cached for question in questions)

    def _longest_reply(self, record: Any) -> int:
        """The default of `max_tokens`."""
        return 1024

    def _fault(self, reply: Reply) -> str | None:
        """Why a reply is no answer, whatever it says. Such a one is not cached, so that it is asked again."""
        return CUT_OFF if reply.cut_off else None if reply.answer else EMPTY

    def _answers(self, records: Sequence[Any], read: Callable[[Any, str], Any], otherwise: str) -> list[Any]:
        """What `read` makes of each record and its reply, or `None`. `otherwise` says why it makes nothing."""
        replies, answers, faults = self._replies(records), [], Counter[str]()
        for record, reply in zip(records, replies, strict=True):
            answers.append(None if (fault := self._fault(reply)) else read(record, reply.answer))
            faults[fault or otherwise] += answers[-1] is None
        for fault, count in (+faults).items():
            warn(f"{count} of {len(records)} replies count as no answer. They were {fault}.")
        return answers

    def _replies(self, records: Sequence[Any]) -> list[Reply]:
        questions = [self._prompt(record) for record in records]
        replies = self._cached(questions)
        if new := {q: record for q, record in zip(questions, records, strict=True) if q not in replies}:
            replies |= self._ask_all(new)
        if not self.samples and any(reply.sampled for reply in replies.values()):
            self.samples = True
            warn("The server refuses temperature 0, so this model may answer one input in several ways.")
        return [replies[question] for question in questions]

    def _cached(self, questions: Sequence[str]) -> dict[str, Reply]:
        if self._folder is None:
            return {}
        found = zip(questions, AnswerCache(self._folder, self._identity).get(questions), strict=True)
        return {question: Reply(*saved) for question, saved in found if saved and saved[0].strip()}

    def _ask_all(self, questions: dict[str, Any]) -> dict[str, Reply]:
        with self._server.client() as client:
            pool = ThreadPoolExecutor(self._concurrency)
            try:
                asked = {q: pool.submit(self._ask, client, q, record) for q, record in questions.items()}
                wait(asked.values(), return_when=FIRST_EXCEPTION)
            finally:  # requests under way have been paid for, so they finish and reach the cache
                pool.shutdown(cancel_futures=True)
        # Requests start in order, so one that failed comes before any that was cancelled.
        return {question: future.result() for question, future in asked.items()}

    def _ask(self, client: Any, question: str, record: Any) -> Reply:
        about = f"the {type(record).__name__.lower()} {record.id!r}"
        reply = self._server.ask(client, question, self._max_tokens or self._longest_reply(record), about)
        if self._folder and not self._fault(reply):
            AnswerCache(self._folder, self._identity).put([question], [reply])
        return reply
