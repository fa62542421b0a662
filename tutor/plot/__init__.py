"""Compares a retelling with its exemplar, rates it and advises. Start at `api`."""
