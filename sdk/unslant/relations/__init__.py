"""Relation extraction: maskers, estimators, mitigators, metrics and the audit."""
