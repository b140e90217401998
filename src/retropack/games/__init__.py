"""What is known of particular games."""
