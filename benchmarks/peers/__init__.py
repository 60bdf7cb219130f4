"""Tersely beside other text compressors. docs/peers.md gives the method."""
