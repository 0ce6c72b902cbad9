"""Mechanics that magic systems share."""
