"""Retelling lessons: exemplars, assignments, submissions and ratings."""
