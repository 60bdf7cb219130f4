"""Rhetorical structure (Mann and Thompson 1988): trees, their files, and a parser."""
