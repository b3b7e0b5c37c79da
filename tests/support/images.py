"""A container image made of this machine's own programs, and a registry on loopback that serves it."""

import gzip
import hashlib
import io
import json
import os
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import threading
from functools import cached_property
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from tests.support.programs import program

_PROGRAMS = ("sh", "bash", "cat", "sleep", "ls", "uname")
_MANIFEST = "application/vnd.docker.distribution.manifest.v2+json"
PYTHON = os.path.realpath(sys.executable)
PYTHON_BINDS = [sys.base_prefix, f"/usr/lib/{sysconfig.get_config_var('MULTIARCH')}"]
"""With these, the image also runs `PYTHON`."""


class Images:
    """Each has `/which-image`, and sets GREETING itself."""

    def __init__(self, root: Path):
        self.root, self.folder = root, root / "folder"
        root.chmod(0o755)
        for name in ("bin", "tmp", "proc", "sys", "dev", "etc", "root", "var/tmp", ".singularity.d/env"):
            (self.folder / name).mkdir(parents=True)
        for name in _PROGRAMS:
            path = shutil.which(name, path="/usr/bin:/bin")
            shutil.copy(path, self.folder / "bin")
            for library in re.findall(r"(/\S+) \(", subprocess.check_output(["ldd", path], text=True)):
                (self.folder / library[1:]).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(library, self.folder / library[1:])
        for name in ("passwd", "group"):
            (self.folder / "etc" / name).touch()
        (self.folder / "which-image").write_text("ours\n")
        (self.folder / ".singularity.d/env/90-environment.sh").write_text("export GREETING=the-images-own\n")

    @property
    def env(self):
        """For a job. Root needs the user namespace too, where it lacks a capability."""
        path = f"{Path(program('apptainer')).parent}:/usr/bin:/bin"
        return {"APPTAINER_USERNS": "1", "APPTAINER_NOHTTPS": "1", "PATH": path}

    @cached_property
    def file(self):
        path = self.root / "image.sif"
        subprocess.run([program("apptainer"), "build", path, self.folder], check=True, capture_output=True)
        return path

    @cached_property
    def layer(self):
        content = io.BytesIO()
        with tarfile.open(fileobj=content, mode="w") as tar:
            tar.add(self.folder, ".")
        return content.getvalue()


def _digest(content):
    return f"sha256:{hashlib.sha256(content).hexdigest()}"


class Registry(ThreadingHTTPServer):
    """It has `solver:1`, which it hands out while `is_open` is set."""

    def __init__(self, images: Images):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.layer = gzip.compress(images.layer, compresslevel=1)
        architecture = {"x86_64": "amd64", "aarch64": "arm64"}[platform.machine()]
        rootfs = {"type": "layers", "diff_ids": [_digest(images.layer)]}
        config = json.dumps({"architecture": architecture, "os": "linux", "config": {}, "rootfs": rootfs}).encode()

        def entry(kind, content):
            return {"mediaType": f"application/vnd.docker.{kind}", "size": len(content), "digest": _digest(content)}

        parts = {"config": entry("container.image.v1+json", config)}
        parts["layers"] = [entry("image.rootfs.diff.tar.gzip", self.layer)]
        manifest = json.dumps({"schemaVersion": 2, "mediaType": _MANIFEST, **parts}).encode()
        self.digest, self.pulls, self.is_open = _digest(manifest), 0, threading.Event()
        self.address = f"docker://127.0.0.1:{self.server_port}"
        self.files = {"/v2/": b"{}"} | {f"/v2/solver/manifests/{name}": manifest for name in ("1", self.digest)}
        self.files |= {f"/v2/solver/blobs/{_digest(blob)}": blob for blob in (config, self.layer)}
        self.is_open.set()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_):
        self.is_open.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    # A client tries TLS first, and waits for an answer.
    timeout = 0.2

    def do_HEAD(self):
        content = self.server.files.get(self.path)
        self.send_response(404 if content is None else 200)
        self.send_header("Content-Type", _MANIFEST if "/manifests/" in self.path else "application/octet-stream")
        self.send_header("Content-Length", str(len(content or b"")))
        self.send_header("Docker-Content-Digest", _digest(content or b""))
        self.end_headers()
        return content or b""

    def do_GET(self):
        self.connection.settimeout(None)
        self.server.is_open.wait()
        content = self.do_HEAD()
        self.server.pulls += content is self.server.layer
        self.wfile.write(content)

    def log_message(self, *_):
        pass
