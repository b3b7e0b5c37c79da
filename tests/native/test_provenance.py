"""Provenance at the test site, with its real Lmod."""

from pathlib import Path

import pytest

pytestmark = pytest.mark.xdist_group("centre")


@pytest.mark.parametrize(
    ("script", "keys", "modules"),
    [
        ("#!/bin/bash\ntrue", {}, ["tool/1"]),
        (
            "#!/bin/bash -eux\nmodule purge\nmodule load tool/2\n(module load tool/1)\n! module load none",
            {},
            ["tool/2"],
        ),
        ("#!/bin/tcsh\ntrue", {"modules": "tool/2"}, ["tool/2"]),
        ("#!/bin/zsh\ntrue", {"modules": "tool/2", "submit_as": "packed"}, ["tool/2"]),
    ],
)
def test_modules_of_the_login_the_experiment_and_the_script(centre_lab, script, keys, modules):
    centre_lab.write("job.sh", f"{script}\n")
    [job] = centre_lab.result(script="job.sh", **keys).jobs
    assert (job.state, job.provenance["modules"], job.provenance["scheduler"][:5]) == ("succeeded", modules, "slurm")
    assert "hpc_" not in Path(job.stdout).read_text() + Path(job.stderr).read_text()
