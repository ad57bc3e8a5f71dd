"""Build the Dockerfile and run the image with buildah, which needs no engine and pulls nothing."""

import json
import os
import shutil
import ssl
import subprocess
from pathlib import Path

from tests.support.client import ROOT


def _run(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def _make_base(root):
    """Make a Debian with `python` and `pip` in /usr/local, that trusts what this machine trusts."""
    packages = "--include=python3,python3-venv,ca-certificates"
    _run("debootstrap", "--variant=minbase", packages, "bookworm", root)
    _run("chroot", root, "/usr/bin/python3", "-m", "venv", "/usr/local")
    shutil.copy(ssl.get_default_verify_paths().cafile, root / "etc/ssl/certs/ca-certificates.crt")
    settings = ["[global]", "cert = /etc/ssl/certs/ca-certificates.crt"]
    if index := os.environ.get("UV_DEFAULT_INDEX"):
        settings.append(f"index-url = {index}")
    (root / "etc/pip.conf").write_text("\n".join(settings))


class Image:
    """All that it stores is in `folder`."""

    def __init__(self, folder):
        places = [f"--root={folder}/storage", f"--runroot={folder}/run"]
        self._buildah = ["buildah", "--storage-driver=vfs", *places]
        _make_base(folder / "base")
        base = self._call("from", "scratch")
        self._call("add", base, folder / "base", "/")
        self._call("config", "--env", "PATH=/usr/local/bin:/usr/sbin:/usr/bin", base)
        self._call("commit", "--rm", base, "localhost/base")
        options = ["--isolation=chroot", "--pull-never", "--build-arg=BASE=localhost/base"]
        self._call("build", *options, "--tag=localhost/novikoff", ROOT)
        described = json.loads(self._call("inspect", "--type=image", "localhost/novikoff"))
        self.config = described["OCIv1"]["config"]
        self._container = self._call("from", "--pull-never", "localhost/novikoff")
        self._root = Path(self._call("mount", self._container))

    def command(self, arguments, environment, user, temporary_folder):
        """Give the command that runs these arguments where only /tmp can be written to."""
        read_only = ["etc", "home", "opt", "root", "usr", "var"]
        return [
            *self._buildah,
            "run",
            "--isolation=chroot",
            f"--user={user}",
            *(f"--volume={self._root / name}:/{name}:ro" for name in read_only),
            f"--volume={temporary_folder}:/tmp",
            *(f"--env={name}={value}" for name, value in environment.items()),
            self._container,
            "--",
            *arguments,
        ]

    def _call(self, *arguments):
        return _run(*self._buildah, *arguments)
