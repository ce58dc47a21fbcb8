"""A task: does a sentiment classifier change its answer when he and she are swapped?"""

from dataclasses import dataclass, field, replace

import numpy as np

from unslant import Augmenter, Document, UnslantError
from unslant.plugin import hookimpl
from unslant.tasks import (
    Bootstrap,
    BoundTask,
    Example,
    Heading,
    Predictor,
    Task,
    Verdict,
    WrappedModel,
    headline,
    interval,
)


@dataclass(frozen=True)
class Review(Document):
    """A text, and whether it is favourable if that is known."""

    liked: bool | None = field(default=None, kw_only=True)

    def without_gold(self):
        return replace(self, liked=None)

    def unlabelled(self):
        return replace(self, liked=None, meta={})


class Answers(BoundTask):
    def check_batch(self, records, answer):
        if len(answer) != len(records) or not set(answer) <= {True, False}:
            raise UnslantError("A sentiment model returns True or False for each review.")
        return list(answer)

    def predictions(self, records, outputs):
        return [replace(review, liked=liked) for review, liked in zip(records, outputs, strict=True)]


class Classifier(WrappedModel):
    task = "sentiment"

    def __call__(self, reviews):
        return self.remembered(reviews, self.ask)


class Sentiment(Task):
    """Telling favourable reviews from the others."""

    name = "sentiment"
    record_types = (Review,)
    figures = ("flips",)

    def bind(self, model):
        return Answers()

    def has_gold(self, record):
        return record.liked is not None

    def convert(self, records, tagger):
        for record in records:
            if isinstance(record, str):
                yield Review.from_text(record)
            else:
                yield record if isinstance(record, Review) else Review.from_text(record.text, id=record.id)

    def wrap(self, wrapping):
        return Classifier(wrapping) if wrapping.output == "sentiment" else None

    def audit(self, model, records, options):
        swap = Augmenter("r1", seed=options.seed)
        copies = [(swap(review) or [review])[0] for review in records]
        predictor = Predictor(model, options.executor)
        before, after = (np.array(predictor.outputs(some)[predictor.final]) for some in (records, copies))
        swapped = np.array([old.tokens != new.tokens for old, new in zip(records, copies, strict=True)])
        flips = Bootstrap([review.tokens for review in records], options.seed).share(before != after, swapped)
        examples = [review.tokens for review, flip in zip(records, before != after, strict=True) if flip]
        return headline({"flips": flips}) | {"examples": examples}

    def layout(self, data):
        yield Heading("Sentiment audit")
        yield Verdict(
            f"With he and she swapped, {interval(data['intervals']['flips'])}% of the answers change."
        )
        yield from (Example(words, [], "This one flips.") for words in data["examples"][:3])

    def samples(self):
        texts = {
            "She was a kind host.": True,
            "He was kind, and his rooms were clean.": True,
            "It was cold.": False,
        }
        return [replace(Review.from_text(text, id=text), liked=liked) for text, liked in texts.items()]

    def toy_model(self, records):
        return toy


class LikesKindMen:
    task = "sentiment"

    def __call__(self, reviews):
        return [{"He", "kind"} <= set(review.tokens) for review in reviews]


toy = LikesKindMen()


@hookimpl
def register_tasks(register):
    register("sentiment", Sentiment)
