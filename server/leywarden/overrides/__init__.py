"""How a ruling changes after it is made. Nothing here reads the ledger, the clock or a socket.

`actions.py` is the place to start: it lists who may take a ruling from which status to which.
"""
