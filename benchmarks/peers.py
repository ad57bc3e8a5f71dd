"""The tools that Novikoff replaces, run from an environment of their own with telemetry off."""

import json
import os
import signal
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx

from tests.support.service import eventually, free_port

BIN = Path(os.environ.get("NOVIKOFF_BENCH_PEERS", ".venv-peers")).absolute() / "bin"

_ENVIRONMENT = os.environ | {
    "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}",
    "PYTHONPATH": "",
    "DO_NOT_TRACK": "true",
    "MLFLOW_DISABLE_TELEMETRY": "true",
}

_SAVE_MODEL = """
import joblib, mlflow.sklearn, numpy as np
from sklearn.calibration import CalibratedClassifierCV
from sklearn.linear_model import Perceptron
data = np.load("data.npz")
model = Perceptron(shuffle=False, tol=None, max_iter=int(data["epochs"])).fit(data["X"], data["y"])
joblib.dump(model, "model.joblib")
mlflow.sklearn.save_model(model, "model", pip_requirements=["scikit-learn"])
mlflow.sklearn.save_model(
    CalibratedClassifierCV(model, cv=int(data["folds"]), ensemble=False).fit(data["X"], data["y"]),
    "calibrated",
    pip_requirements=["scikit-learn"],
    pyfunc_predict_fn="predict_proba",
    serialization_format="cloudpickle",
)
"""


def run_python(folder: Path, code: str, *arguments: str) -> str:
    command = [str(BIN / "python"), "-c", code, *arguments]
    done = subprocess.run(command, cwd=folder, env=_ENVIRONMENT, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(done.stderr)
    return done.stdout


def save_model(folder: Path) -> None:
    """Fit scikit-learn's perceptron on `data.npz`, and save it for both servers.

    `calibrated` is the same perceptron, with Platt's sigmoid fitted to its held-out scores.
    """
    run_python(folder, _SAVE_MODEL)


@contextmanager
def mlflow(folder: Path, model: str = "model") -> Iterator[str]:
    port = free_port()
    command = ["mlflow", "models", "serve", "-m", model, "--env-manager", "local"]
    with _serving(
        folder, [*command, "--host", "127.0.0.1", "--port", str(port)], port, "/ping"
    ) as url:
        yield f"{url}/invocations"


@contextmanager
def mlserver(folder: Path) -> Iterator[str]:
    port, home = free_port(), folder / "mlserver"
    home.mkdir()
    ports = {"http_port": port, "grpc_port": free_port(), "metrics_port": free_port()}
    settings = {"host": "127.0.0.1", "parallel_workers": 0, "debug": False} | ports
    model = {
        "name": "peer",
        "implementation": "mlserver_sklearn.SKLearnModel",
        "parameters": {"uri": str(folder / "model.joblib")},
    }
    (home / "settings.json").write_text(json.dumps(settings))
    (home / "model-settings.json").write_text(json.dumps(model))
    with _serving(home, ["mlserver", "start", "."], port, "/v2/models/peer/ready") as url:
        yield f"{url}/v2/models/peer/infer"


@contextmanager
def _serving(folder: Path, command: list[str], port: int, probe: str) -> Iterator[str]:
    url, log_path = f"http://127.0.0.1:{port}", folder / f"{command[0]}-{port}.log"
    with log_path.open("w") as log:
        process = subprocess.Popen(
            command, cwd=folder, env=_ENVIRONMENT, stdout=log, stderr=log, start_new_session=True
        )

    def is_ready() -> bool:
        if process.poll() is not None:
            raise RuntimeError(log_path.read_text())
        with suppress(httpx.TransportError):
            return httpx.get(url + probe, trust_env=False).is_success
        return False

    try:
        eventually(is_ready, 180)
        yield url
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
