"""The word-based model of Hori and Furui (2004), as Clarke and Lapata (2006) changed it."""
