"""The game, with no I/O, clock or global randomness.

The modules at this level, with `mechanics` and `srd`, are what a magic system is written with. The other packages run
systems, and a system never imports them.
"""
