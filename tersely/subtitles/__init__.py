"""Bring SRT and WebVTT subtitles down to a reading speed."""

# A common ceiling in style guides for English subtitles.
MAX_CPS = 17.0
