"""The balance lab: adventuring days played through the real rules, by a caster who knows no system."""
