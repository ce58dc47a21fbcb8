"""Coreference: the augmentation loop, metrics, the audit and mitigators."""
