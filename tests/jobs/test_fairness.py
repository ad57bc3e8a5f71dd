from tests.support.client import LI_HANG, ok
from tests.support.embedded import embedded
from tests.support.service import Process, eventually


def test_a_cheap_run_passes_a_backlog_and_a_stream_of_them_starves_nothing(tmp_path):
    url = f"sqlite:///{tmp_path}/n.db"
    with embedded(url) as api:
        backlog = [api.start_endless() for _ in range(30)]
        cheap = ok(api.start(LI_HANG), 202)
        with Process(tmp_path, url, "worker", worker_slots=1) as worker:
            worker.worker_id()
            assert api.run(cheap, wait=True)["status"] == "succeeded"
            assert api.run(backlog[-1])["status"] == "queued"

            for run in backlog[2:]:
                api.delete(f"/v1/runs/{run['id']}")
            before = api.run(backlog[0])["progress"]["updates"]

            def moves_on_amid_cheap_runs():
                for _ in range(5):
                    ok(api.start(LI_HANG), 202)
                return api.run(backlog[0])["progress"]["updates"] > before

            eventually(moves_on_amid_cheap_runs)
