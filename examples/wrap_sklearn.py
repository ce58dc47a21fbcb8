"""Debias a scikit-learn pipeline. Run it, or use it as python:wrap_sklearn:model."""

from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import unslant
from unslant.demo import corpus

# Stands in for the pipeline that you already have.
train = corpus("train")
pipeline = make_pipeline(CountVectorizer(), LogisticRegression(max_iter=1000))
pipeline.fit([pair.text for pair in train], [pair.label for pair in train])


def probabilities(pairs):
    return pipeline.predict_proba([pair.text for pair in pairs])


# The vectoriser drops "_", so a masked word counts as no word.
model = unslant.wrap(probabilities, labels=pipeline.classes_, output="probabilities", mask_token="_")

if __name__ == "__main__":
    print(unslant.audit(unslant.debias(model, corpus("dev")), corpus("test")))
