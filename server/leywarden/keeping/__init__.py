"""Keeping tables safe while the server runs: daily backups, downloads and restores."""
