"""The audit and the scoring of coreference resolvers."""
