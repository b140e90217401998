"""Assets in games: finding them, showing them and replacing them."""
