"""Turns a lab's cluster into one that SAGA drives."""

from importlib.util import find_spec

import pytest


def use_saga(request, lab, adaptor):
    """`adaptor` is fork, ssh or slurm."""
    if not find_spec("radical"):
        pytest.skip("needs the saga extra")
    keys = {"saga_url": "fork://localhost"}
    if adaptor != "fork":
        scheme = "ssh" if adaptor == "ssh" else "slurm+ssh"
        keys = {
            "saga_url": f"{scheme}://127.0.0.1:{request.getfixturevalue('sshd').port}",
            "ssh_conn_id": request.getfixturevalue("ssh_connection"),
        }
    if adaptor == "slurm":
        keys["bin_dir"] = str(request.getfixturevalue("slurm").bin_dir)
    lab.work_root = lab.root / "work"
    lab.configure(scheduler="saga", work_root=str(lab.work_root), **keys)
    return lab
