"""Corpus readers, trainers, evaluations, benchmarks and the papers’ experiments."""
