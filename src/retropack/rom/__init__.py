"""ROM images: their address maps, the streams and free space in them, and patches."""
