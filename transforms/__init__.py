"""The steps that the Beam jobs are made of."""
