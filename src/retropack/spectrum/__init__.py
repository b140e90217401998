"""Animations for the ZX Spectrum: from pictures to tapes and binaries, and back."""
