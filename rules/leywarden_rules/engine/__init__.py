"""Runs a system on a command, for a ruling, for a form with odds, or for a panel."""
