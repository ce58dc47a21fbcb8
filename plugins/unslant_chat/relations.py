"""A language model as a relation classifier: from its reply to a label, and to a score for each label."""

import math
import re
from collections.abc import Sequence
from typing import Any, Literal

from unslant import Pair, UnslantError
from unslant.plugin import warn
from unslant_chat.model import ChatModel
from unslant_chat.replies import Reply

# What may come before the label: a heading such as "Answer:", and quotes or emphasis.
_OPENING = re.compile(r"(?:\W*(?:the )?(?:answer|label|relation)(?:\W*?:| is\b))?[\W_]*", re.IGNORECASE)
_CONTROL_TOKEN = re.compile(r"<[^<>\s]+>")  # such as </s>, <end_of_turn> or <|im_end|>
_LEAST_PROBABILITY = 1e-9
# Where the server does not show the token that ended a reply: any other had from 0 to a half.
_UNSEEN_ENDING = 0.25
_NO_LABEL = "something other than one label: check the prompt"


class ChatClassifier(ChatModel):
    """It answers with scores where its server gives them, else with a label, or else with why it has none."""

    task: Literal["relations"] = "relations"
    _told_of_scores = False

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.labels_only = None if self._server.logprobs else True
        self._plain = [_plain(label) for label in self.labels]
        self._letters = [_letters(label) for label in self.labels]
        for label, spelt in zip(self.labels, self._plain, strict=True):
            if not spelt or self._plain.count(spelt) > 1:
                raise UnslantError(
                    f"The label {label!r} must differ from the others in its letters or digits."
                )

    def __call__(self, pairs: Sequence[Pair], /) -> list[str | list[float]]:
        return [self._fault(reply) or self._read(reply) for reply in self._replies(pairs)]

    def _fault(self, reply: Reply) -> str | None:
        """A cut does no harm after the label's line, or where one token was asked for and tells the label."""
        if reply.cut_off and (found := self._find(reply.answer)):
            rest, column = found
            alone = sum(label.startswith(self._letters[column]) for label in self._letters) == 1
            if "\n" in rest or (self._max_tokens == 1 and alone):
                return None
        return super()._fault(reply)

    def _read(self, reply: Reply) -> str | list[float]:
        if not (found := self._find(reply.answer)):
            return _NO_LABEL  # never the reply itself, which may quote the text and is shown to the user
        rest, column = found
        if steps := _steps_from(reply, rest):
            return [math.log(max(share, _LEAST_PROBABILITY)) for share in self._shares(steps, column)]
        if (reply.steps or self._server.refusals.get("logprobs")) and not self._told_of_scores:
            self._told_of_scores = True
            warn("The server gave no log-probabilities for a label, so such answers have no scores.")
        return self.labels[column]

    def _find(self, answer: str) -> tuple[str, int] | None:
        """The text from the label on, and its column. Its line must hold it alone: "not spouse" is none."""
        for text in (answer, _CONTROL_TOKEN.sub("\n", answer).lstrip()):
            for rest in (text, _OPENING.sub("", text, count=1)):
                if (line := _plain(rest.partition("\n")[0])) in self._plain:
                    return rest, self._plain.index(line)
        return None

    def _shares(self, steps: Sequence[tuple[str, dict[str, float]]], column: int) -> list[float]:
        """Follow the reply a token at a time. A token not taken gives its probability to the labels it begins."""
        shares = [0.0] * len(self.labels)
        possible, written, reached = set(range(len(self.labels))), "", 1.0
        for token, logprobs in steps:
            chances = {other: math.exp(logprob) for other, logprob in logprobs.items()}
            following = self._begun(written, token, possible) | {column}
            unseen = possible - following
            for other in chances.keys() - {token}:
                unseen -= (begun := self._begun(written, other, possible))
                for each in begun:
                    shares[each] += reached * chances[other] / len(begun)
            # A token that the server did not list is no likelier than any listed, nor than what they leave.
            unlisted = max(min(*chances.values(), 1 - sum(chances.values())), 0)
            for each in unseen:
                shares[each] += reached * unlisted / len(unseen)
            possible, written, reached = following, written + _letters(token), reached * chances[token]
            if len(possible) == 1:
                break
        longer = possible - {column}
        for each in longer:
            shares[each] += reached * _UNSEEN_ENDING / len(longer)
        shares[column] += reached * (1 - _UNSEEN_ENDING if longer else 1)
        return shares

    def _begun(self, written: str, token: str, columns: set[int]) -> set[int]:
        """The labels that a reply may be, if this token follows the letters that are `written`."""
        if more := _letters(token):
            return {column for column in columns if self._letters[column].startswith(written + more)}
        if not written:
            return set()
        whole = {column for column in columns if self._letters[column] == written}
        if not token or "\n" in token or _CONTROL_TOKEN.search(token):
            return whole
        # A mark ends a label, unless another goes on with it: the "." of people.person.x, or any "_" or " ".
        longer = columns - whole
        goes_on = rf"(?:[\W_]*[^\W_]){{{len(written)}}}{re.escape(token[0])}"
        marked = {column for column in longer if re.match(goes_on, self.labels[column])}
        return longer if not whole or (longer and token in "_- ") else marked or whole


def _plain(text: str) -> str:
    """Lower case, with one space for each run of anything but letters and digits."""
    return re.sub(r"[\W_]+", " ", text.casefold()).strip()


def _letters(text: str) -> str:
    """Servers differ in the spaces that they keep in tokens, so only letters and digits are compared."""
    return _plain(_CONTROL_TOKEN.sub("", text).replace("Ġ", " ").replace("Ċ", " ")).replace(" ", "")


def _steps_from(reply: Reply, rest: str) -> Sequence[tuple[str, dict[str, float]]]:
    """The steps from the one in which `rest` starts. They may begin with reasoning that the text lacks."""
    tokens = [_letters(token) for token, _ in reply.steps]
    spelt, text, wanted = "".join(tokens), _letters(reply.text), _letters(rest)
    start = len(text) - len(wanted) if text.startswith(spelt) else spelt.rfind(wanted)
    for number, token in enumerate(tokens):
        if 0 <= start < len(token):
            return reply.steps[number:]
        start -= len(token)
    return ()
