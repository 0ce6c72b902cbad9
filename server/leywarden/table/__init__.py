"""One group's game, called a table: its rulings, and the requests that add to or read them. No sockets here."""
