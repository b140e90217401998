"""What every format stands on: errors, buffers, the match finder and the parser."""
