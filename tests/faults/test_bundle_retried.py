import json

import pandas as pd

REPEAT = "--direct_runner_bundle_repeat=2"


def test_a_bundle_is_retried_after_half_its_work_and_after_all_of_it(job):
    """Each part is attempted three times. The first leaves its tables and no record."""
    job.write(["go " * 12_000, "segfault", "go " * 12_000, "go"])
    job.start(REPEAT)
    _, rejected = job.finish()
    assert len(list(job.folder.glob("attempted-*"))) == 3
    assert rejected[["id", "row", "content", "reason"]].to_numpy().tolist() == [
        [1, 2, "segfault", "It crashed its process (SIGSEGV)."]
    ]


def test_retries_double_no_count_in_a_shuffle(slow, tersely, tmp_path):
    pairs = (
        {"text": f"The {n} old dogs barked loudly.", "compressions": ["The dogs barked."]} for n in range(300)
    )
    (tmp_path / "pairs.jsonl").write_text("\n".join(map(json.dumps, pairs)))
    for output, beam_args in (("once", []), ("thrice", [REPEAT])):
        run = tersely("count", "pairs.jsonl", "-o", output, "--", *beam_args)
        assert run.returncode == 0, run.stderr
    once, thrice = (pd.read_parquet(tmp_path / output / "rules").astype(str) for output in ("once", "thrice"))
    assert len(once)
    assert sorted(once.to_numpy().tolist()) == sorted(thrice.to_numpy().tolist())
