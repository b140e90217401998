"""Console pixels to indexed pictures and back."""
