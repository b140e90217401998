"""Files within files, and data that is spread over several."""
