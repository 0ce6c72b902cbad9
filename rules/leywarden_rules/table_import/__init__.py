"""Random tables from CSV files and Foundry RollTables."""

from leywarden_rules.table_import.rows import from_csv, from_roll_table

__all__ = ["from_csv", "from_roll_table"]
