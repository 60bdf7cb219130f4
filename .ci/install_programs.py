"""Install the programs of tests/cluster from conda-forge: `python .ci/install_programs.py FOLDER`."""

import asyncio
import sys
from pathlib import Path

import rattler

PROGRAMS = ["seaweedfs 4.18.*", "docker-compose", "shellcheck"]


async def install(folder: Path) -> None:
    records = await rattler.solve(["conda-forge"], PROGRAMS, virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, folder, show_progress=False)


if __name__ == "__main__":
    asyncio.run(install(Path(sys.argv[1]).absolute()))
