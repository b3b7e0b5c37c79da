"""Scripts for qsub: its options, signals and variables."""

from tests.native.comparing import Case

_VARIABLES = (
    "env | grep -E '^(PBS_|OMP_|NCPUS|ENVIRONMENT)'"
    " | grep -vE '^PBS_(JOBCOOKIE|NODEFILE|GPUFILE|MICFILE|MOMPORT|TASKNUM|O_PATH)=' | sort"
)
_AS_SWEEP = "runs as a sweep"


def script(options, body):
    directives = (f"#PBS {line}\n" for line in options.splitlines())
    return "".join(["#!/bin/bash\n", *directives, 'cd "$PBS_O_WORKDIR"\n', body, "\n"])


_BOTH = [
    Case("variables", script("-l walltime=5:00 -A science", _VARIABLES), "PBS_JOBNAME=job.sh"),
    Case("its name", script("-N relax", 'echo "$PBS_JOBNAME"; qstat -f "$PBS_JOBID" | grep Job_Name'), "= relax"),
    Case("two logs", script("-o out.log\n-e logs/err", "echo out; echo err >&2"), "/logs/err", {"logs/a": ""}),
    Case("joined logs", script("-o all.log -j oe", "echo one; echo two >&2; echo three"), "one\ntwo\nthree"),
    Case("joined the other way", script("-e all.log -j eo", "echo one; echo two >&2"), "one\ntwo"),
    Case("joined, unnamed", script("-j oe", "echo one; echo two >&2"), "two"),
    Case("all variables", script("-V", 'echo "[$FROM_RC]"'), "[interactive]"),
    Case("some variables", script("-v FROM_RC,A=1", 'echo "[$FROM_RC $A]"'), "[interactive 1]", warns="your login"),
    Case("no variables", script("-m n", 'echo "[$OMP_STACKSIZE]"; umask'), "[8M]"),
    Case("shell", '#PBS -S /bin/zsh\ncd "$PBS_O_WORKDIR"\necho "${PBS_ENVIRONMENT}"\n', "PBS_BATCH"),
    Case("not rerunnable", script("-r n", 'qstat -f "$PBS_JOBID" | grep Rerunable'), "False"),
    Case("rerunnable by default", script("-m n", 'qstat -f "$PBS_JOBID" | grep Rerunable'), "True"),
    Case("renames itself", script("-N first", 'qalter -N other "$PBS_JOBID" 2>/dev/null; sleep 5; echo on'), "on"),
    Case(
        "a signal to the job",
        script(
            "-m n",
            'trap \'echo got URG >>caught\' URG; qsig -s SIGURG "$PBS_JOBID" 2>&- || qsig -s 23 "$PBS_JOBID"; sleep 4',
        ),
        "got URG",
    ),
    Case(
        "a task that looks for the job's folder",
        script("-v A=1", """pbsdsh -n 0 -- /bin/sh -c 'cd "$PBS_O_WORKDIR"; cat deck >task; echo $A >>task'"""),
        "cards\n1",
        {"deck": "cards\n"},
        warns="batch.out",
    ),
    Case(
        "queues its successor",
        script("-o /dev/null -e /dev/null", "echo link >>chain; [ $(wc -l <chain) = 3 ] || qsub job.sh >/dev/null"),
        "link\nlink\nlink",
    ),
]
PBSPRO = [
    *_BOTH,
    Case(
        "two nodes",
        script(
            "-l select=2:ncpus=2:mpiprocs=2 -l place=scatter", 'sort "$PBS_NODEFILE" | uniq -c | wc -l; pbsdsh -- true'
        ),
        "2",
        warns="batch.out",
    ),
    Case("attributes", script("-W Job_Name=relax,Output_Path=log", "echo $PBS_JOBNAME"), "relax"),
    Case("no array, so no index", script("-o out.^array_index^", "echo out"), "out.^array_index^"),
    Case(
        "threads for each rank",
        script("-m n", "echo threads $OMP_NUM_THREADS; wc -l <$PBS_NODEFILE"),
        "threads 1",
        keys={"resources": {"ranks": 4}},
        options="-l select=1:ncpus=4:mpiprocs=4:ompthreads=1",
    ),
    Case("log in a folder", script("-o logs -e logs/", "echo out"), "/logs/<id>", {"logs/a": ""}),
    Case("log written at once", script("-o log -k oed", "echo out; cp log copy"), "out"),
    Case(
        "array",
        script("-J 1-7:3%2 -o out.^array_index^", "echo task $PBS_ARRAY_INDEX"),
        "task 7",
        warns=_AS_SWEEP,
    ),
    *(
        Case(
            f"array as {way} jobs",
            script("-J 2-4 -W max_run_subjobs=2", "echo task $PBS_ARRAY_INDEX"),
            "task 4",
            keys={"submit_as": way},
            warns=_AS_SWEEP,
        )
        for way in ("separate", "packed")
    ),
]
TORQUE = [
    *_BOTH,
    Case("cpus", script("-l nodes=1:ppn=4", 'echo "$PBS_NP of $(wc -l <"$PBS_NODEFILE")"'), "4 of 4"),
    Case("variables in a log's name", script("-N x -o $PBS_JOBNAME-${PBS_JOBID}.log -j oe", "echo out"), "/x-<id>"),
    Case("log by way of a host", script("-o localhost:$PBS_O_WORKDIR/log -j oe", "echo out"), "/log"),
    Case("log in a folder", script("-N x -o logs/ -j oe", "echo out; cat logs/a"), "out", {"logs/a": ""}),
    Case(
        "array", script("-t 1-3,20%2 -o out -j oe", "echo task $PBS_ARRAYID $PBS_JOBNAME"), "task 20", warns=_AS_SWEEP
    ),
]
