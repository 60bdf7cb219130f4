"""The disk is a small tmpfs, in a mount namespace of the test's own."""

import json
import random
import shutil
import subprocess
import sys

import pytest

# The disk grows after each failure. What each run leaves on it is copied out.
SCRIPT = """
mount -t tmpfs tmpfs disk && cp -R old disk/out || exit
for size; do
    mount -o remount,size=$size disk
    "$0" -m tersely lm in.jsonl -o disk/out --overwrite 2> errors-$size
    echo $? > status-$size
    cp -R disk left-$size
done
"""


def test_a_disk_fills_under_the_driver_then_the_workers_then_the_result(slow, tersely, tmp_path):
    if not shutil.which("unshare") or subprocess.run(["unshare", "-rm", "true"]).returncode:
        pytest.skip("needs Linux's user namespaces")
    draw = random.Random(0)
    texts = (" ".join(f"w{draw.randrange(5_000)}" for _ in range(20)) + "." for _ in range(4_000))
    (tmp_path / "in.jsonl").write_text("\n".join(json.dumps({"text": text}) for text in texts))
    (tmp_path / "disk").mkdir()
    (tmp_path / "old.txt").write_text("An older result is being replaced.")
    assert tersely("lm", "old.txt", "-o", "old").returncode == 0
    *too_small, enough = sizes = ["100k", "600k", "3m", "12m"]
    subprocess.run(["unshare", "-rm", "sh", "-c", SCRIPT, sys.executable, *sizes], cwd=tmp_path, check=True)

    records = []
    for size in too_small:
        errors, left = (tmp_path / f"errors-{size}").read_text(), tmp_path / f"left-{size}"
        assert (tmp_path / f"status-{size}").read_text() == "1\n", errors
        assert "No space left on device" in errors
        assert "disk/out" in errors
        assert "Traceback" not in errors
        assert not list(left.rglob("*.draft"))
        records.append(len(list(left.glob("out/.tersely-work/records/*.json"))))
        shutil.rmtree(left / "out/.tersely-work", ignore_errors=True)
        assert contents(left / "out") == contents(tmp_path / "old")
    assert 0 == records[0] < records[1] < records[2], "each run should get further"

    assert tersely("lm", "in.jsonl", "-o", "clean").returncode == 0
    assert contents(tmp_path / f"left-{enough}/out") == contents(tmp_path / "clean")


def contents(result):
    files = {path.relative_to(result).as_posix(): path for path in result.rglob("*") if path.is_file()}
    counts = json.loads(files.pop("manifest.json").read_text())["counts"]
    return counts, {name: path.read_bytes() for name, path in files.items()}
