"""The one folder that Tersely writes to on its own."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def home() -> Path:
    """`TERSELY_HOME`, or else the user's cache folder. It may not exist yet."""
    chosen = os.environ.get("TERSELY_HOME")
    return Path(chosen).expanduser().absolute() if chosen else user_cache_path("tersely", appauthor=False)
