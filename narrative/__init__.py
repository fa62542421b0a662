"""Turns text into events."""
