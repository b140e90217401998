"""A game as a folder of editable files: the manifest, extracting and building."""
