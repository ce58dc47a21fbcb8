"""Fitting a mitigator to a model, predicting with it, and saving it."""

from unslant.debiasing.fitting import debias, restore
from unslant.debiasing.predictor import Debiased, Predictor

__all__ = ["Debiased", "Predictor", "debias", "restore"]
