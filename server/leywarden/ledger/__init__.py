"""The SQLite ledger. All SQL is in this package."""
