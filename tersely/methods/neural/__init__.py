"""The neural method: a small encoder that scores each unit."""
