import sys

from novikoff.learning.rules import RULES
from tests.support.client import XOR, ok
from tests.support.service import Server

KERNELS = [{"algorithm": "dual", "kernel": {"type": kind}} for kind in ("polynomial", "rbf")]


def test_no_request_compiles_a_loop_not_even_to_cancel_a_queued_dual_run(tmp_path, monkeypatch):
    # Numba then prints a line for each loop that it compiles, or that it finds compiled.
    monkeypatch.setenv("NUMBA_DEBUG_CACHE", "1")
    command = [sys.executable, "-u", "-m", "novikoff"]
    with Server(tmp_path, f"sqlite:///{tmp_path}/n.db", "--no-worker", command=command) as server:
        api, at_start = server.api, server.log.count("[cache]")
        assert at_start
        for dataset in (api.add(XOR), api.upload(b"1 1:1\n-1 2:1\n1 1:1 2:1\n")):
            for params in (*({"algorithm": name} for name in RULES), *KERNELS):
                run = api.cancel(ok(api.start(dataset["id"], **params), 202))
                assert run["separable"] is not None
                assert len(api.steps(run, from_step=0, include="loss,theorem")) == 1
                assert api.predict(run, [[1, 0]])["scores"] == [[0]]
        assert server.log.count("[cache]") == at_start
