"""A table: its sequence of rulings, how they are made and amended, and who sees what. No sockets here."""
