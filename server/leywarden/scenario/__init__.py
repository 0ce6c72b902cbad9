"""Scenario files, played through the same table, ledger and rules as a live game."""
