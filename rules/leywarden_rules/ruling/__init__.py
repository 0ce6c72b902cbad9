"""What goes into a ruling, what its actors share while it is made, and what comes out."""
