import importlib
import io
import re
import subprocess
import sys

import pytest

from tests.support.client import ROOT

pytestmark = [pytest.mark.clients, pytest.mark.one_database]

# It needs an older httpx than the project's, so uv gives it an environment of its own.
GENERATOR = "openapi-python-client==0.29.1"


@pytest.fixture(scope="module")
def generated(tmp_path_factory):
    folder = tmp_path_factory.mktemp("generated")
    (folder / "config.yaml").write_text("post_hooks: []")
    options = ["--meta", "none", "--config", "config.yaml", "--output-path", "novikoff_client"]
    command = [sys.executable, "-m", "uv", "tool", "run", GENERATOR, "generate", *options]
    command += ["--path", ROOT / "openapi.yaml"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    # It knows no raw bodies but octet-stream, which every such route also takes.
    warnings = re.findall(r"WARNING.*\n+(.*)", done.stdout + done.stderr)
    assert set(warnings) == {
        f"Unsupported content type {kind}" for kind in ("text/csv", "application/x-npy")
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        yield lambda name: importlib.import_module(f"novikoff_client.{name}")


def test_a_generated_client_goes_from_upload_to_bound(server, generated):
    models = generated("models")
    client = generated("client").Client(server.url, httpx_args={"trust_env": False})

    def call(operation, *ids, **given):
        return generated(f"api.{operation}").sync(*ids, client=client, **given)

    with client:
        content = io.BytesIO(b"a,b,label\n3,3,yes\n4,3,yes\n1,1,no\n")
        upload = models.CreateDatasetFilesBody(generated("types").File(content, "points.csv"))
        dataset = call("datasets.create_dataset", body=upload)
        assert (dataset.name, dataset.n_rows) == ("points.csv", 3)
        run = call("runs.train", body=models.TrainRequest(dataset_id=dataset.id))
        run = call("runs.get_run", run.id, prefer="wait=60")
        assert (run.status, run.classifiers[0].weights) == ("succeeded", [1, 1])
        rows = models.PredictRequest(features=[[4, 4], [0, 1]])
        assert call("predictions.predict", run.id, body=rows).labels == ["yes", "no"]
        trace = call("traces.get_trace", run.id)
        assert (trace.total_steps, trace.steps[-1].bias) == (7, -3)
        bound = call("bounds.get_run_bound", run.id, prefer="wait=60")
        assert (bound.holds, bound.bound) == (True, pytest.approx(117))

        call("models.put_model", "generated", body=models.PointRequest(run_id=run.id))
        assert call("models.predict_by_name", "generated", body=rows).version == 1
        asked = models.EvaluateRequest(dataset_id=dataset.id)
        assert call("evaluations.evaluate", run.id, body=asked).accuracy == 1
        assert call("exports.export_run", run.id).classifiers[0].bias == -3
        assert "no run" in call("runs.get_run", "nothing").detail
