"""The Leywarden server: protocol, tables, ledger, pairing, web pages and command line."""
