import multiprocessing
import os
import signal

import pytest

from prsearch import workers


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot hold a signal back")
def test_ctrl_c_does_not_reach_a_worker_that_is_still_starting(monkeypatch):
    monkeypatch.setattr(workers, "usable_cores", lambda: 2)
    with workers.Workers() as pool:
        pool.start()
        answer = pool.submit(abs, -7)
        children = multiprocessing.active_children()
        for child in children:
            os.kill(child.pid, signal.SIGINT)

        assert children and answer.result() == 7
