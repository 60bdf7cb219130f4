"""Fetch data that isn't on PyPI from conda-forge, once."""

import asyncio
import shutil
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def fetch_once(
    spec: str, sha256: str, target: Path, is_whole: Callable[[Path], object], take: Callable[[Path], Path]
) -> None:
    """Make sure of the folder `target`. `take` finds or builds it in the unpacked package."""
    if is_whole(target):
        return
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent) as package:
            # A thread of its own, because a notebook's thread already runs an event loop.
            with ThreadPoolExecutor(1) as thread:
                thread.submit(
                    asyncio.run, asyncio.wait_for(_fetch(spec, sha256, Path(package)), 600)
                ).result()
            folder = take(Path(package))
            if not is_whole(target):
                shutil.rmtree(target, ignore_errors=True)
                folder.rename(target)
    except Exception:
        # Another process may have finished the same download first.
        if not is_whole(target):
            raise


async def _fetch(spec: str, sha256: str, folder: Path) -> None:
    from rattler import Client, Gateway
    from rattler.package_streaming import download_and_extract

    found = await Gateway(cache_dir=folder / "index").query(["conda-forge"], ["noarch"], [spec], False)
    digest = bytes.fromhex(sha256)
    (url,) = {record.url for records in found for record in records if record.sha256 == digest}
    await download_and_extract(Client(), url, folder, digest)
