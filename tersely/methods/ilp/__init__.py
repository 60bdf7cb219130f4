"""The integer linear program of Clarke and Lapata (2006)."""
