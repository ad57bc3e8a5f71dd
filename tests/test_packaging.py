"""Install the project as a user would, outside the checkout."""

import json
import re
import shutil
import subprocess
import sys

import pytest

from tests.support.client import LI_HANG, ROOT, ok
from tests.support.curved import curved_run
from tests.support.manual import readme_example, wrong_comments
from tests.support.models import numeric_run
from tests.support.orders import LOGISTIC, USED, as_csv, orders
from tests.support.service import Server

pytestmark = pytest.mark.packaging

UV = [sys.executable, "-m", "uv"]


def call(*command):
    subprocess.run(command, check=True)


def install(source, venv):
    """Lend it the checkout's compiled loops, which Numba takes only for the same source."""
    call(*UV, "pip", "install", "-q", "--python", venv, "-c", ROOT / "requirements.lock", source)
    (packages,) = venv.glob("lib/*/site-packages")
    for path in (ROOT / "service").rglob("*.nb[ci]"):
        copy = packages / path.relative_to(ROOT / "service")
        if copy.parents[1].is_dir():
            copy.parent.mkdir(exist_ok=True)
            shutil.copy(path, copy)


def wheel(folder, venv):
    """It keeps only the compiled loops that the image's build asks for."""
    call(sys.executable, "-m", "build", "--installer", "uv", "--outdir", folder / "dist", ROOT)
    install(next((folder / "dist").glob("*.whl")), venv)
    (line,) = re.findall(r'^RUN (\["python".*)', (ROOT / "Dockerfile").read_text(), re.MULTILINE)
    # Numba then names each file that it loads or saves.
    command = ["env", "NUMBA_DEBUG_CACHE=1", venv / "bin/python", *json.loads(line)[1:]]
    printed = subprocess.check_output(command, text=True)
    for path in list(venv.rglob("*.nbc")):
        if path.name not in printed:
            path.unlink()


def git_url(_, venv):
    install(f"git+{ROOT.as_uri()}", venv)


_PYTHON_USER = """
import importlib.util, json, pathlib, sys, warnings
import novikoff, pyarrow.csv
warnings.simplefilter("ignore")
assert not any(map(importlib.util.find_spec, ["sklearn", "pandas"]))
assert pathlib.Path(novikoff.__file__).with_name("py.typed").exists()
for name, rows in json.load(sys.stdin).items():
    print(json.dumps(novikoff.load(name).decision_function(rows).tolist()))
orders = pyarrow.csv.read_csv("orders.csv")
model = novikoff.Classifier(url=sys.argv[1], folds=2, pairs=0)
model.fit(orders.drop_columns("late"), orders["late"])
print(json.dumps([model.run_id_, model.predict_proba(orders).tolist()]))
"""


def check_python_interface(venv, server, folder):
    """Without scikit-learn or pandas, it gives the service's numbers for each kind of term."""
    api, file = server.api, as_csv(orders())
    (folder / "orders.csv").write_bytes(file)
    with_words = api.train(api.upload(file)["id"], use=USED, **LOGISTIC)
    runs = [(with_words, [[1, "red", "25/03/2021 10:00", "urgent parcel", "S3"]])]
    runs += [numeric_run(api, kind) for kind in ("standardized", "landmarks", "rbf")]
    runs += [curved_run(api, kind) for kind in ("pairs", "landmarks", "sparse")]
    for run, _ in runs:
        (folder / run["id"]).write_bytes(api.get(f"/v1/runs/{run['id']}/export").content)
    printed = subprocess.check_output(
        [venv / "bin/python", "-I", "-c", _PYTHON_USER, server.url],
        input=json.dumps({run["id"]: rows for run, rows in runs}),
        cwd=folder,
        text=True,
    )
    *scores, (run_id, probabilities) = map(json.loads, printed.splitlines())
    assert scores == [api.predict(run, rows)["scores"] for run, rows in runs]
    served = ok(api.post(f"/v1/runs/{run_id}/predict", files={"file": file}))
    assert probabilities == served["probabilities"]


@pytest.mark.parametrize("install_from", [wheel, git_url])
def test_an_installed_novikoff_migrates_trains_and_runs_the_readme_s_example(
    tmp_path, install_from
):
    venv = tmp_path / ".venv"
    call(*UV, "venv", "-q", "--python", sys.executable, venv)
    install_from(tmp_path, venv)
    compiled = set(venv.rglob("*.nbc"))
    with Server(tmp_path, "", command=[venv / "bin/novikoff"]) as server:
        assert server.api.train(LI_HANG, algorithm="dual")["converged"]
        assert server.api.train(LI_HANG)["classifiers"][0]["weights"] == [1, 1]
        for path in ("/", "/viewer/run/run.js", "/viewer/plot/plot.js"):
            assert server.api.get(path).status_code == 200
        assert wrong_comments(readme_example(), server, tmp_path, programs=venv / "bin") == {}
        if install_from is wheel:
            check_python_interface(venv, server, tmp_path)
    assert (tmp_path / "novikoff.db").exists()
    assert set(venv.rglob("*.nbc")) == compiled or install_from is git_url
