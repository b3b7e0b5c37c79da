"""What OpenPBS and Torque say when they refuse: the exit status, and standard error."""

_UNREACHABLE = "\nUnable to communicate with vm(127.0.0.1)\nCannot connect to specified server host 'vm'.\n"
_REFUSED = "{command}: cannot connect to server vm (errno=111) Connection refused\n"
_COMPLETE = "{command}: Request invalid for state of job MSG=invalid state for job - COMPLETE {id}\n"

# A key is a fault, with a command before it where that command has words of its own.
REFUSALS = {
    "pbspro": {
        "down": (162, "Connection refused\n{command}: cannot connect to server vm (errno=15010)\n"),
        "qstat down": (255, "Connection refused\nqstat: cannot connect to server vm (errno=15010)\n"),
        "qdel down": (162, "Connection refused\nCouldn't connect to cluster: vm\n"),
        "unknown": (153, "{command}: Unknown Job Id {id}\n"),
        "finished": (35, "{command}: Job has finished\n"),
        "qdel finished": (35, "qdel: Job has finished {id}\n"),
        "qstat finished": (
            35,
            "qstat: {id} Job has finished, use -x or -H to obtain historical job information\n",
        ),
        "qstat no history": (0, "qstat: PBS is not configured to maintain job history {id}\n"),
        "qselect no history": (0, "qselect: PBS is not configured to maintain job history\n"),
        "not running": (168, "qsig: Request invalid for state of job {id}\n"),
        "operators only": (159, "qsig: Unauthorized Request  {id}\n"),
        "member": (156, "{command}: Invalid request {id}\n"),
        "no queue": (170, "qsub: Unknown queue\n"),
        "disabled": (173, "qsub: Queue is not enabled\n"),
        "resource": (187, "qsub: Unknown resource Resource_List.{id}\n"),
        "walltime": (166, "qsub: Illegal attribute or resource value Resource_List.walltime\n"),
        "unset variable": (1, "qsub: cannot send environment with the job\n"),
        "crlf": (1, "qsub: script contains cr, lf\n"),
    },
    "torque": {
        "down": (111, _UNREACHABLE + _REFUSED),
        "qstat down": (111, _UNREACHABLE * 3 + _REFUSED + "qstat: Error (111 - Connection refused) \n"),
        "no connections": (153, "qstat: cannot connect to server vm (errno=15035) No free connections\n"),
        "unknown": (153, ""),
        "qstat unknown": (153, "qstat: Unknown Job Id Error {id}\n"),
        "qdel unknown": (153, "qdel: nonexistent job id: {id}\n"),
        "qsig unknown": (153, "qsig: Unknown Job Id Error MSG=cannot locate job {id}\n"),
        "finished": (170, _COMPLETE),
        "not running": (170, "qsig: Request invalid for state of job {id}\n"),
        "operators only": (159, "qsig: Unauthorized Request  {id}\n"),
        "no queue": (172, "qsub: submit error (Unknown queue MSG=requested queue not found)\n"),
        "disabled": (
            175,
            "qsub: submit error (Queue is not enabled MSG=queue is disabled: user hpcuser@localhost, queue disabled)\n",
        ),
        "resource": (189, "qsub: submit error (Unknown resource type  Resource_List.{id})\n"),
        "walltime": (
            168,
            "qsub: submit error (Illegal attribute or resource value for Resource_List.walltime)\n",
        ),
        "crlf": (1, "qsub:  script is written in DOS/Windows text format\n"),
    },
}
VERSIONS = {"pbspro": "pbs_version = 23.06.06\n", "torque": "Version: 6.1.3\n"}
OPTIONS = {
    "pbspro": {
        "qsub": "a:A:c:C:e:fhj:J:k:l:m:M:N:o:p:q:r:R:S:u:v:VW:XzP:",
        "qstat": "BEfQtwx",
        "pbsnodes": "av",
        "qselect": "N:Tu:x",
        "qdel": "W:",
        "qsig": "s:",
    },
    "torque": {
        "qsub": "a:A:b:c:C:d:D:e:EfF:hi:j:k:K:l:L:m:M:nN:o:p:P:q:r:S:t:T:u:v:Vw:W:Xxz",
        "qstat": "1BfQt",
        "pbsnodes": "a",
        "qselect": "N:s:u:",
        "qsig": "s:",
    },
}
RESOURCES = {"select", "place", "nodes", "procs", "ncpus", "mem", "pmem", "vmem", "cput", "walltime"}
