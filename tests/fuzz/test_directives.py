"""A damaged script is refused at its line, or gives a header and a launch that say what its request says."""

import re
import subprocess

import pytest

from airflow_hpc.backends.shell.layout import launch_text
from airflow_hpc.model.errors import InputError
from airflow_hpc.model.resources import Resources
from airflow_hpc.schedulers import Envelope, dialect_named
from tests.fuzz.damage import damaged

SCRIPTS = {
    "slurm": [
        "-J relax --time=1-02:03:04 -p debug # a comment\n--nodes=2 --ntasks-per-node=4 -c2 --mem=4G --gres=gpu:a100:2",
        "--array=1-7:3,20%2 -o 'logs/%x %4a.%j' -e %A.err --open-mode=append\n-i deck.txt --signal=B:USR1@60 --requeue",
        "-n 4 --export=NONE,A=1 -d singleton --nodefile=hosts\nhetjob\n--gpus-per-node=2 --tres-per-task=cpu=2 -t 5",
    ],
    "pbspro": [
        "-N relax -l walltime=01:02:03 -q a@b # a comment\n-l select=2:ncpus=4:mem=2gb+1:ncpus=4,place=excl -A 'a b'",
        "-J 1-7:3%2 -o 'logs/a b.^array_index^' -e head:err/ -j oe -r y\n-W max_run_subjobs=2,umask=022 -k oed",
        "-S /bin/zsh@big,/bin/sh -v \"A='1,2',B\" \\\n-Vh -W depend=afterok:1 -R oe",
    ],
    "gridengine": [
        "-N relax -l h_rt=1:02:03,h_vmem=2G -q a@b # a comment\n-pe smp 2-4 -soft -l arch=x -hard -P 'a b' -cwd -V",
        "-t 1-7:3 -tc 2 -o '~/a b/$JOB_NAME.$TASK_ID' -e :err/ -j y -r y\n-S /bin/zsh -i $HOME/deck -binding pe x",
    ],
    "torque": [
        "-N relax -l walltime=1:01:02:03,mem=2gb -q a # a comment\n-l nodes=2:ppn=4:gpus=1+n1:ppn=4 -n -A 'a b'",
        "-t 1-3,20%2 -i 5 -o $PBS_JOBNAME-${PBS_JOBID}.log -e logs/ -j eo\n-d /work -w . -L tasks=2:lprocs=2 -k oe",
    ],
}


@pytest.mark.parametrize("name", SCRIPTS)
def test_a_damaged_script(name):
    dialect = dialect_named(name)
    prefix = dialect.signs.directive_prefix
    launches, refused = set(), 0
    for options in SCRIPTS[name]:
        script = re.sub(r"(?m)^(?<!\\\n)", f"{prefix} ", options)
        for number, text in enumerate(damaged(script.encode(), 300)):
            # As a script is read from its file, where a NUL is refused.
            text = "#!/bin/sh\n" + text.replace(b"\0", b"").decode(errors="surrogateescape") + "\ncd work\n"
            asked = Resources(walltime=90, cpus=8) if number % 2 and "hetjob" not in options else Resources()
            try:
                request = dialect.request(text, "job.sh", asked, Resources(), [])
                header = dialect.header(Envelope(request.name or "name", "/runs"), request.directives)
            except InputError as error:
                assert re.match(r"job\.sh:\d+: |job\.sh: \d+ ranks", str(error)), text
                refused += 1
                continue
            assert all(line.startswith("#") and "\n" not in line for line in header), text
            again = dialect.request("\n".join(["#!/bin/sh", *header]), "job.sh", Resources(), Resources(), [])
            assert again.resources.walltime == request.resources.walltime, text
            assert again.resources.queue == request.resources.queue, text
            assert asked.walltime in (None, request.resources.walltime), text
            launches.add(launch_text(request.launch, "job.sh", None, "true"))
    assert refused and len(launches) > 20
    shell_text = "".join(sorted(launches)).encode(errors="surrogateescape")
    assert subprocess.run(["sh", "-n"], input=shell_text, capture_output=True).stderr == b""
