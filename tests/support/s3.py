"""A real S3 store on loopback: SeaweedFS, with one bucket, an owner's keys, and keys for one prefix."""

import json
import os
import secrets
import signal
from pathlib import Path

from s3fs import S3FileSystem

from tests.support.processes import Daemon, Server
from tests.support.programs import program
from tests.support.waiting import free_port, is_listening

BUCKET = "results"
PREFIX = "team"
_FLAGS = {
    "ip": "127.0.0.1",
    "ip.bind": "127.0.0.1",
    "master.telemetry": "false",
    "master.peers": "none",
    "master.volumeSizeLimitMB": 64,
    "volume.max": 32,
    "volume.minFreeSpace": "10MiB",
    "s3": "true",
    "s3.port.iceberg": 0,
    "s3.iam": "false",
}


class S3(Server):
    """`env` gives a process its keys and endpoint, so that it looks for them nowhere else."""

    def __init__(self, root: Path):
        self.root, self._daemon = root, None
        names = [f"{part}.port{kind}" for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")]
        ports = set()
        while len(ports) < len(names):
            ports.add(free_port())
        self._ports = dict(zip(names, ports, strict=True))
        self._key, self._secret = secrets.token_hex(8), secrets.token_hex(16)
        self.prefix_keys = {"key": secrets.token_hex(8), "secret": secrets.token_hex(16)}
        self.endpoint = f"http://127.0.0.1:{self._ports['s3.port']}"
        self.env = {
            "AWS_ACCESS_KEY_ID": self._key,
            "AWS_SECRET_ACCESS_KEY": self._secret,
            "AWS_ENDPOINT_URL": self.endpoint,
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        }
        self.files = S3FileSystem(
            key=self._key,
            secret=self._secret,
            endpoint_url=self.endpoint,
            client_kwargs={"region_name": "us-east-1"},
            use_listings_cache=False,
        )

    def start(self):
        """The caller's environment must hold `env` by now."""
        assert self.env.items() <= os.environ.items()
        self.root.mkdir(parents=True, exist_ok=True)
        keys = [{"accessKey": self._key, "secretKey": self._secret}]
        identity = {"name": "test", "credentials": keys, "actions": ["Admin", "Read", "Write", "List"]}
        keys = [{"accessKey": self.prefix_keys["key"], "secretKey": self.prefix_keys["secret"]}]
        actions = [f"{action}:{BUCKET}/{PREFIX}/*" for action in ("Read", "Write", "List")]
        limited = {"name": "limited", "credentials": keys, "actions": actions}
        (self.root / "s3.json").write_text(json.dumps({"identities": [identity, limited]}))
        paths = {"dir": ".", "s3.config": "s3.json", "s3.localSocket": "s3.sock", "filer.localSocket": "filer.sock"}
        flags = [f"-{name}={value}" for name, value in (_FLAGS | self._ports | paths).items()]
        command = [program("weed"), "-logtostderr", "server", *flags]
        self._daemon = Daemon(command, self.root / "weed.log", cwd=self.root, env={"HOME": str(self.root)})
        self._daemon.wait_until(lambda: is_listening(self._ports["s3.port"]), 120)
        self.files.mkdir(BUCKET)

    def stop(self):
        if self._daemon:
            self._daemon.stop(signal.SIGKILL)
            self._daemon = None
        # It has no flag for where these go.
        for name, port in self._ports.items():
            Path(f"/tmp/seaweedfs-{name.partition('.')[0]}-grpc-{port}.sock").unlink(missing_ok=True)
