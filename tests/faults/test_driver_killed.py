import ipaddress
import signal
import sys

import psutil
import pytest


def test_a_killed_driver_leaves_no_workers_and_the_run_continues(stalled):
    stalled.driver.kill()
    stalled.last_words()
    documents, rejected = stalled.rerun()
    assert list(documents["pid"].isin(stalled.pids)) == [True] * 4 + [False] * 2
    assert rejected.empty


def test_kills_at_the_same_documents_are_not_held_against_them(slow, stalled):
    for runs in range(2, 5):
        stalled.driver.kill()
        stalled.last_words()
        stalled.start()
        stalled.stalled(2 * runs)
    assert stalled.finish()[1].empty


@pytest.mark.skipif(sys.platform == "win32", reason="Windows can't send Ctrl-C to one process")
def test_a_run_listens_only_on_loopback_and_ends_on_ctrl_c(stalled):
    sockets = psutil.Process(stalled.driver.pid).net_connections()
    addresses = [ipaddress.ip_address(s.laddr.ip) for s in sockets if s.status == psutil.CONN_LISTEN]
    assert addresses
    assert all((getattr(address, "ipv4_mapped", None) or address).is_loopback for address in addresses)
    stalled.driver.send_signal(signal.SIGINT)
    assert "KeyboardInterrupt" in stalled.last_words()
