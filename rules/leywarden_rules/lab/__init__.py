"""The balance lab: a simulated player, who works with any system, plays adventuring days through the real rules."""
