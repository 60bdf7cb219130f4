"""The discriminative model of McDonald (2006)."""
