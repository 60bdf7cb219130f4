"""Paths as people write them in a recipe."""

import os
import re
from pathlib import Path

from tersely.errors import UsageError
from tersely.transforms import storage

_VARIABLE = re.compile(r"\$(?:\{(\w+)\}|([A-Z_][A-Z0-9_]*)(?=[/\\]|$))")


def expand_variables(text: str) -> str:
    """A scheduler has few variables. A missing one must not leave a shorter path that happens to exist."""

    def look_up(match: re.Match[str]) -> str:
        if not (value := os.environ.get(name := match[1] or match[2])):
            raise UsageError(f"The variable {name} is not set. Under cron, set it in the crontab.")
        return value

    return _VARIABLE.sub(look_up, text)


def read_path(text: str, base: str) -> str:
    """`base` is the recipe's folder. If it is local, builds run in it, and a relative path stays one.

    So the ids and file names in a result don't depend on where the folder is mounted.
    """
    if re.search(r"[\x00-\x1f]", text):
        raise UsageError(
            f"The path {text!r} has a control character. Between double quotation marks, a backslash "
            "starts an escape. Use single ones, or forward slashes."
        )
    if not (path := expand_variables(text.strip())):
        raise UsageError("A path is empty.")
    if not storage.is_local(path):
        return path.rstrip("/")
    if os.name != "nt" and re.match(r"[A-Za-z]:[/\\]|\\\\", path):
        raise UsageError(f"{path} is a Windows drive or share. Give its path on this machine.")
    place = Path(os.path.expanduser(path.replace("\\", "/")))  # noqa: PTH111 (pathlib's raises on ~typo)
    if storage.is_local(base) or place.is_absolute():
        return f"./{place.as_posix()}" if place.as_posix().startswith(("-", "@")) else place.as_posix()
    host, _, folder = base.partition("://")
    return f"{host}://{Path(os.path.normpath(Path(folder, place))).as_posix()}"


def would_hold(path: str, folder: str) -> bool:
    """Whether files that are written under the folder could turn up in this input."""
    fixed = re.split(r"[^/]*[*?[]", path, maxsplit=1)[0]
    top, place = storage.resolve(fixed or "."), storage.resolve(folder)
    if not f"{place}/".startswith(f"{top.rstrip('/')}/"):
        return False
    steps = [name for name in place[len(top) :].split("/") if name]
    if any(name.startswith(".") for name in steps):
        return False
    for pattern, name in zip(filter(None, path[len(fixed) :].split("/")), [*steps, "0Z"], strict=False):
        if "**" in pattern:
            return True
        if not Path(name).match(pattern):
            return False
    return True
