import pytest

EXPERIMENT = """\
name: a
script: job.sh
params: {SIZE: 1}
sweep: {N: [1, 2]}
resources: {nodes: "{{ N * SIZE }}"}
"""


@pytest.fixture
def render(lab):
    lab.configure(scheduler="pbspro")
    lab.write("job.sh", "#!/bin/sh\r\n#PBS -z -q long\r\n./solve\r\n")
    lab.write("experiment.yaml", EXPERIMENT)
    return lambda *options: lab.cli("render", lab.folder, *options)


def test_it_shows_what_one_job_gets_and_stages_nothing(lab, render):
    done = render("--cluster", "test", "-p", "SIZE=3", "--job", "1")
    assert {"#PBS -q long", "#PBS -l select=6", "export SIZE=3", "export N=2", "./solve"} <= {*done.stdout.split("\n")}
    assert "job.sh:2: -z is overridden" in done.stderr
    assert not lab.work_root.exists()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["-p", "SIZE=$(id)"], "is not a number"),
        (["--job", "2"], "from 0 to 1"),
        (["--cluster", "tset"], "mean 'test'"),
    ],
)
def test_a_bad_option_exits_2(render, options, words):
    done = render(*options)
    assert (done.returncode, done.stdout, words in done.stderr) == (2, "", True)
