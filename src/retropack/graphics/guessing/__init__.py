"""Works out from the bytes alone what unnamed data shows, and which tiles, map and palette belong together."""
