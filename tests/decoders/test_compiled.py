import os
import subprocess
import sys

SCRIPT = """
import sys
from tersely.decoders.compiled import compiled

@compiled
def total(count):
    return sum([number * number for number in range(count)])

print("ready", flush=True)
sys.stdin.readline()
print(total(4), len(total.stats.cache_misses))
"""


def test_processes_that_start_on_a_cold_cache_compile_once_between_them(tmp_path):
    (tmp_path / "decoder.py").write_text(SCRIPT)
    environment = os.environ | {"TERSELY_HOME": str(tmp_path), "NUMBA_CACHE_DIR": ""}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    runs = [
        subprocess.Popen([sys.executable, tmp_path / "decoder.py"], env=environment, **pipes) for _ in "ab"
    ]
    assert [run.stdout.readline() for run in runs] == ["ready\n"] * 2
    for run in runs:
        print(file=run.stdin, flush=True)
    assert sorted(run.communicate()[0] for run in runs) == ["14 0\n", "14 1\n"]
