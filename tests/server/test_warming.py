import sys
from contextlib import suppress

import httpx

from novikoff.learning.rules import RULES
from tests.support import slow_compiler
from tests.support.client import LI_HANG, XOR, Client, ok
from tests.support.service import START_SECONDS, Process, Server, eventually, free_port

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
        assert api.upload(b"0.5,1,no\n1.5,2,yes\n" * 30_000)["n_rows"] == 60_000
        assert server.log.count("[cache]") == at_start
        assert not server.events("Compiling")


def test_while_loops_are_compiled_only_the_work_that_needs_them_waits(tmp_path):
    port, settings = free_port(), {"prepare": slow_compiler.prepare, "worker_slots": 1}
    with (
        Process(tmp_path, "", "serve", "--port", str(port), **settings) as server,
        Client(f"http://127.0.0.1:{port}") as api,
    ):

        def readiness():
            with suppress(httpx.TransportError):
                return ok(api.get("/readyz"))

        assert eventually(readiness, START_SECONDS)["compiling"] == ["training", "dual training"]
        assert server.events("Compiling the loops for training")
        dual = ok(api.start(api.add(XOR)["id"], **KERNELS[0]), 202)
        assert not server.events("Worker is ready")

        (tmp_path / "training").touch()
        server.worker_id()
        assert api.train(LI_HANG)["converged"]
        assert api.run(dual)["progress"]["updates"] == 0
        assert readiness()["compiling"] == ["dual training"]

        (tmp_path / "dual training").touch()
        assert api.run(dual, wait=True)["converged"]
        assert readiness() == {"status": "ok"}
