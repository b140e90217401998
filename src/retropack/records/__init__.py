"""The plain records that consoles, games and commands hand to each other."""
