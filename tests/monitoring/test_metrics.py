from tests.support.client import LI_HANG, XOR, ok
from tests.support.embedded import embedded
from tests.support.metrics import metric
from tests.support.service import Process, eventually


def test_each_api_process_reports_the_totals_of_all_processes(tmp_path, database_url):
    with embedded(database_url) as one, embedded(database_url) as other:
        runs = [ok(one.start(LI_HANG), 202), ok(other.start(XOR), 202)]
        other.request("BREW", "/made/up")
        other.context.tally.flush()
        train = {"method": "POST", "route": "/v1/train"}
        for api in (one, other):
            assert metric(api, "requests_total", **train, status="202") == 2
            assert metric(api, "requests_total", method="other", route="other") == 1
            assert metric(api, "request_duration_seconds_bucket", **train, le="+Inf") == 2
            assert metric(api, "request_duration_seconds_sum", **train) > 0
            assert metric(api, "queue_depth", queue="training") == 2
            assert (metric(api, "runs", status="queued"), metric(api, "workers")) == (2, 0)

        with Process(tmp_path, database_url, "worker") as worker:
            worker.worker_id()
            updates = sum(one.run(run, wait=True)["progress"]["updates"] for run in runs)
            eventually(lambda: metric(one, "workers") == 1)
            assert worker.stop() == 0
        assert metric(other, "updates_total") == updates == 11
        assert [metric(other, name) for name in ("workers", "takeovers_total")] == [0, 0]
        assert metric(other, "trace_bytes") > 0
        for run in runs:
            one.delete(f"/v1/runs/{run['id']}")
        assert (metric(other, "trace_bytes"), metric(other, "updates_total")) == (0, 11)
