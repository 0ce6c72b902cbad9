"""The Leywarden server: protocol, tables, ledger, pairing, web pages and command line."""

__version__ = "0.2.0"
