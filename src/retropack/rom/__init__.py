"""Works on an image through its platform, its game and its codecs, and names none of them."""
