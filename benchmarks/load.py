"""Send one request over and over with wrk, to loopback, for a fixed time."""

import json
import shutil
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import httpx

_REPORT = """
function done(summary, latency)
  local errors = summary.errors
  io.write(string.format("\\n[%f, %f, %d]", summary.requests / summary.duration * 1e6,
    latency:percentile(99) / 1000, errors.status + errors.read + errors.write + errors.timeout))
end
"""


@dataclass(frozen=True)
class Request:
    url: str
    body: bytes
    headers: dict[str, str] = field(default_factory=lambda: {"Content-Type": "application/json"})

    def send(self) -> httpx.Response:
        response = httpx.post(self.url, content=self.body, headers=self.headers, trust_env=False)
        return response.raise_for_status()

    def load(self, connections: int, seconds: int = 1) -> tuple[float, float]:
        """Give the requests a second, and the 99th percentile of their times in ms."""
        if not shutil.which("wrk"):
            raise SystemExit("The serving benchmarks need the load generator wrk on the PATH.")
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "body").write_bytes(self.body)
            script = 'wrk.method = "POST"\nwrk.body = io.open("body", "rb"):read("*a")\n' + _REPORT
            Path(folder, "post.lua").write_text(script)
            command = ["wrk", "-t1", f"-c{connections}", f"-d{seconds}s", "-s", "post.lua"]
            for name, value in self.headers.items():
                command += ["-H", f"{name}: {value}"]
            done = subprocess.run([*command, self.url], cwd=folder, capture_output=True, check=True)
        rate, slow, failed = json.loads(done.stdout.splitlines()[-1])
        if failed:
            raise RuntimeError(f"{failed} requests to {self.url} failed.")
        return rate, slow
