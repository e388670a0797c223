"""Chooses each sentence."""
