"""The game: magic systems and the mechanics they share. No I/O, clock or global randomness."""
