"""From text to parsed sentences of units."""
