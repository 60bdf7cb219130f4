import psutil


def test_a_dead_worker_ends_the_run_and_the_next_continues(stalled):
    psutil.Process(stalled.pids[0]).parent().kill()
    assert "A worker died" in stalled.last_words()
    documents, rejected = stalled.rerun()
    assert list(documents["pid"].isin(stalled.pids)) == [True] * 4 + [False] * 2
    assert rejected.empty


def test_a_workers_child_may_be_killed_twice_at_one_document_and_the_run_ends_whole(slow, stalled):
    psutil.Process(stalled.pids[0]).kill()
    (successor,) = stalled.stalled(3) - set(stalled.pids)
    psutil.Process(successor).kill()
    stalled.stalled(4)
    assert stalled.finish()[1].empty


def test_a_failure_in_one_worker_does_not_wait_for_the_other(slow, stalled):
    (stalled.folder / "gate").write_text(f"fail {stalled.pids[0]}")
    assert "A worker failed: The model can't be read\n" in stalled.last_words()
    assert stalled.rerun()[1].empty
