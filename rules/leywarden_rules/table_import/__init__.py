"""Random tables from spreadsheets, pasted text and Foundry RollTables, as a preview that a GM can correct."""

from leywarden_rules.table_import.reading import read

__all__ = ["read"]
