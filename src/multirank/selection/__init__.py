"""Choosing among objectives on held-out rows."""
