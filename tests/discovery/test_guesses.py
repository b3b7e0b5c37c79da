"""What `init` makes of a script's text, of a host's name and of the folders that it has seen."""

from pathlib import Path

import pytest

from airflow_hpc.discovery import inputs
from airflow_hpc.discovery.naming import cluster_name, experiment_name
from airflow_hpc.discovery.queues import closed_queue, missing_queue
from airflow_hpc.discovery.scratch import Folder, choose_work_root
from airflow_hpc.schedulers.base import Queue

pytestmark = pytest.mark.fast

BESIDE = {
    "deck.txt": "",
    "my mesh.dat": "",
    "result.csv": "",
    "solver": "\0",
    "python": "",
    "Makefile": "",
    "data/in_1.txt": "",
    "data/in_2.txt": "",
    "data/notes": "",
    "env.sh": "DECK=deck.txt\n",
    "train.py": "import os, model\nfrom pack.deep import x\nopen('deck.txt')\n",
    "model.py": "import train",
    "pack/__init__.py": "",
    "os/readme": "",
    "study/include/clusters.yaml": "",
}


@pytest.fixture
def find(tmp_path):
    for name, text in BESIDE.items():
        (tmp_path / "here" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "here" / name).write_text(text)
    (tmp_path / "above.txt").touch()
    return lambda text, name="job.sh", **more: inputs.find_inputs(
        tmp_path / "here" / name, text, tmp_path / "here" / "study", **more
    )


@pytest.mark.parametrize(
    ("text", "entries"),
    [
        ("srun ./solver --deck=deck.txt \\\n 'my mesh.dat' >result.csv 2>&1", ["deck.txt", "my mesh.dat", "solver"]),
        ("./solver -o result.csv <deck.txt; wc result.csv", ["deck.txt", "solver"]),
        ("# deck.txt isn't read\necho deck.txt # nor is data, it's said\nmodule load python", []),
        ('cat "$SLURM_SUBMIT_DIR/deck.txt" ${PBS_O_WORKDIR}/data/notes $HOME/solver', ["data/notes", "deck.txt"]),
        ("cat data/in_${SLURM_ARRAY_TASK_ID}.txt", ["data/in_1.txt", "data/in_2.txt"]),
        ("D=$(pwd)/data; cat $D/notes ${DECK:-deck.txt}", ["data/notes", "deck.txt"]),
        ('echo "$(wc -l deck.txt)"', ["deck.txt"]),
        ("cat data/notes; (cd data; cat deck.txt); make", ["Makefile", "data"]),
        ("source env.sh", ["deck.txt", "env.sh"]),
        ("python train.py", ["deck.txt", "model.py", "pack", "train.py"]),
        ("lmp <<'END'\nread_data deck.txt\ncd /\nEND\n./solver", ["deck.txt", "solver"]),
        ("cd $TMPDIR; cp $SGE_O_WORKDIR/deck.txt .; ./solver; cd $SGE_O_WORKDIR", ["deck.txt"]),
        (
            "mkdir -p data; cat data/notes; echo n=1 >>deck.txt; diff <(./solver) -",
            ["data/notes", "deck.txt", "solver"],
        ),
        ('ls . * study "$1" / job.sh ""; case $x in *) ;; esac', []),
        ("cc -o prog main.c && ./prog; mkdir -p data; cd data", []),
    ],
)
def test_the_files_that_a_script_names_are_its_inputs(find, text, entries):
    found = find(text)
    assert (found.entries, found.warnings, found.imports_modules) == (entries, [], False)
    assert sorted(found.files) == sorted(name for name in BESIDE if {name, name.split("/")[0]} & set(entries))


def test_a_python_script_gets_its_modules_and_a_directive_its_standard_input(find):
    found = find("#!/usr/bin/env python3\nimport pack\n", "job", stdin="'my mesh.dat'")
    assert (found.entries, found.imports_modules) == (["my mesh.dat", "pack"], True)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("\nmpirun -n 2 ./absent; ./absent", "job.sh:2: absent is not beside the script."),
        ("source venv/bin/activate", "job.sh:1: venv/bin/activate is not beside the script."),
        ("cd ..", "job.sh:1: .. is outside the script's folder"),
        ("cat ../above.txt", "job.sh:1: ../above.txt is outside the script's folder"),
        ("\n\ncd $SCRATCH/run\n./solver deck.txt", "job.sh:3: it goes to a folder of its own choice."),
    ],
)
def test_what_cannot_be_taken_along_is_said_once(find, text, words):
    found = find(text)
    [warning] = found.warnings
    assert warning.startswith(words) and not found.entries


def test_a_link_that_leads_back_and_a_name_that_is_no_text_are_left_out(find, tmp_path):
    (tmp_path / "here" / "data" / "up").symlink_to("..")
    (tmp_path / "here" / "caf\udce9.dat").touch()
    found = find("cat data caf*; ./x$PWD")
    assert sorted(found.files) == ["data/in_1.txt", "data/in_2.txt", "data/notes"]
    assert found.warnings == [r"job.sh:1: 'caf\udce9.dat' was not copied: its name is not UTF-8 text. Rename it."]


@pytest.mark.parametrize(("limit", "most"), [("MOST_BYTES", 1), ("MOST_FILES", 2)])
def test_what_is_too_large_is_named_and_not_copied(find, tmp_path, monkeypatch, limit, most):
    monkeypatch.setattr(inputs, limit, most)
    (tmp_path / "here" / "data" / "notes").write_text("long")
    found = find("cat data deck.txt")
    assert found.entries == ["deck.txt"] and found.warnings[0].startswith("job.sh also names data, but")


@pytest.mark.parametrize(
    ("host", "name"),
    [
        ("login.example.org", "example"),
        ("me@login02.hpc.Polaris.example.org", "polaris"),
        ("ssh://me@polaris-login1.example.org:2222", "polaris"),
        ("polaris", "polaris"),
        ("login1", "login1"),
        ("local", "hpc"),
        ("192.0.2.7", "192.0.2.7"),
        ("2001:db8::7", "2001_db8_7"),
    ],
)
def test_a_cluster_is_named_after_its_host(host, name):
    assert cluster_name(host) == name


@pytest.mark.parametrize(
    ("file", "name"),
    [("a/job.sh", "job"), ("Mein Lauf (größer).pbs", "Mein_Lauf_gro_er"), ("a..b.sh.j2", "a_b"), ("計算", "job")],
)
def test_an_experiment_is_named_after_its_script(file, name):
    assert experiment_name(Path(file)) == name


def folder(path, file_system="lustre", device="2", real_path=None, is_own=True):
    return Folder("$SCRATCH", path, real_path or path, file_system, device, is_own)


@pytest.mark.parametrize(
    ("first", "parent"),
    [
        (folder("/scratch/me/"), "/scratch/me"),
        (folder("/scratch", is_own=False), "/scratch/me"),
        (folder("/scratch/me", is_own=False), "/scratch/me"),
        (folder("/scratch/me", "xfs", device="1"), "/scratch/me"),
        (folder("/scratch/me", "xfs"), "/work/me"),
        (folder("/scratch/me", "tmpfs"), "/work/me"),
        (folder("/scratch/me", "xfs", device="1", real_path="/var/tmp/me"), "/work/me"),
    ],
)
def test_the_first_folder_that_is_not_one_nodes_own_is_chosen(first, parent):
    root = choose_work_root([first, folder("/work/me", "gpfs", "3")], folder("/home/me", "xfs", "1"), "me")
    assert (root.path, len(root.passed_over)) == (f"{parent}/airflow-hpc-runs", parent == "/work/me")


def test_a_request_may_name_several_queues_or_another_servers():
    queues = [Queue("short", True, is_open=False), Queue("long.q")]
    assert not any(missing_queue(request, queues) for request in (None, "short,long.q", "*.q", "far@server"))
    assert "no queue 'gpu'" in missing_queue("short,gpu", queues) and not missing_queue("gpu", [])
    assert "short is closed" in closed_queue(None, queues) and not closed_queue("short,long.q", queues)
