"""Assets in games: finding them, replacing them, and editing them as files."""
