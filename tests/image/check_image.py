"""The image, under Compose's commands. It takes minutes, so only `make test-image` runs this."""

import subprocess
import tempfile
from pathlib import Path

import psutil
import pytest

from tests.faults.test_compose import SECRETS, deployment, services_of
from tests.image.building import Image
from tests.support.client import LI_HANG, Client, ok
from tests.support.models import IRIS
from tests.support.service import START_SECONDS, eventually, free_port


@pytest.fixture(scope="module")
def image():
    with tempfile.TemporaryDirectory(prefix="novikoff-image-") as folder:
        Path(folder).chmod(0o755)
        yield Image(Path(folder))


@pytest.mark.parametrize("user", ["novikoff", "54321:54321"])
def test_the_image_trains_read_only_as_any_user_and_compiles_nothing(
    tmp_path, cluster, image, user
):
    assert image.config["User"] == "novikoff"
    port = free_port()
    services = services_of(tmp_path, PORT=str(port))

    def contained(arguments, environment):
        volume = Path(tempfile.mkdtemp(dir=tmp_path))
        volume.chmod(0o1777)
        return image.command(arguments, environment, user, volume)

    for folder in (image.config["WorkingDir"], "/var/cache/novikoff", "/usr/local/lib"):
        touch = subprocess.run(contained(["touch", f"{folder}/x"], {}), capture_output=True)
        assert b"Read-only file system" in touch.stderr

    with (
        deployment(tmp_path, cluster, services, contained) as (_, start),
        Client(f"http://127.0.0.1:{port}") as api,
    ):

        def is_healthy(name):
            return start(name, services[name]["healthcheck"]["test"][1:]).wait(START_SECONDS) == 0

        assert start("migrate").wait(START_SECONDS) == 0, (tmp_path / "log").read_text()
        running = [start("api"), start("worker")]
        eventually(lambda: is_healthy("api") and is_healthy("worker"), START_SECONDS)
        api.headers["Authorization"] = f"Bearer {SECRETS['NOVIKOFF_API_KEYS']}"
        assert api.train(LI_HANG)["classifiers"][0]["weights"] == [1, 1]
        run = api.train(IRIS, algorithm="logistic", validation={"folds": 3})
        assert api.predict(run, IRIS["features"][:1])["labels"] == IRIS["labels"][:1]
        assert api.get(f"/v1/runs/{run['id']}/export", params={"format": "onnx"}).is_success
        assert api.upload(b"x,label\n" + b"1.5,a\n2.5,b\n" * 1_000_000)["n_rows"] == 2_000_000
        assert all(api.get(page).is_success for page in ("/", "/docs"))
        ok(api.get("/readyz"))
        for process in running:
            # As an engine does. Given the signal itself, buildah kills what it runs.
            family = psutil.Process(process.pid).children(recursive=True)
            next(one for one in family if one.name() == "novikoff").terminate()
        assert [process.wait(60) for process in running] == [0, 0]
    log = (tmp_path / "log").read_text()
    assert "Worker has handed over" in log
    assert "Compiling" not in log
    # The health check has tracebacks of its own, until the API listens.
    assert "site-packages" not in log
