"""Reading a site's `scheduler_options` from its own configuration, for `init` and `doctor`."""

import re

from airflow_hpc.schedulers.gridengine.amounts import MEMORIES

COMMAND = """\
qconf -sc || exit
for hpc_pe in $(qconf -spl); do qconf -sp "$hpc_pe"; done
for hpc_queue in $(qconf -sql); do qconf -sq "$hpc_queue"; done
! qconf -sprjl >/dev/null || echo has_projects"""
_RESOURCE = re.compile(r"^(\w[\w.-]*) +\S+ +[A-Z]+ +(\S+) +(?:YES|FORCED) +(YES|JOB|HOST|NO) ", re.MULTILINE)
_ENVIRONMENT = re.compile(r"^pe_name +([\w.+-]+)$.*?^allocation_rule +(\S+).*?^control_slaves +(\w+)", re.M | re.DOTALL)
_GPUS = ("gpu", "gpus", "ngpus", "gpu_card", "cuda")


def read_options(text: str) -> dict[str, str]:
    """Only those of which the configuration speaks."""
    text = re.sub(r"\\\n *", "", text)
    resources = {name: (relation, consumable) for name, relation, consumable in _RESOURCE.findall(text)}
    counted = {name: "slot" if how == "YES" else "job" for name, (_, how) in resources.items() if how != "NO"}
    found = {"account_as": "project" if "\nhas_projects" in text else "account"}
    for option, names in (("memory", MEMORIES), ("gpus", _GPUS)):
        if name := next((name for name in names if name in counted), None):
            found |= {option: name, f"{option}_per": counted[name]}
    if name := next((name for name, (relation, _) in resources.items() if relation == "EXCL"), None):
        found["exclusive"] = name
    modes = set(re.findall(r"^shell_start_mode +(.*?) *$", text, re.MULTILINE))
    if modes in ({"posix_compliant"}, {"unix_behavior"}):
        found["shell_start_mode"] = modes.pop()
    return found | _environments(text)


def _environments(text: str) -> dict[str, str]:
    offered = set(re.findall(r"[\w.+-]+", " ".join(re.findall(r"^pe_list +(.*)", text, re.MULTILINE))))
    rules = [(name, rule, slaves) for name, rule, slaves in _ENVIRONMENT.findall(text) if name in offered]
    on_one = [name for name, rule, _ in rules if rule == "$pe_slots"]
    # Round robin is the rule that spreads the slots evenly, whatever their number.
    on_many = sorted(
        (rule != "$round_robin", name) for name, rule, slaves in rules if rule[0] == "$" and slaves == "TRUE"
    )
    choices = {
        "one_node_pe": sorted(on_one, key=lambda name: name != "smp"),
        "many_nodes_pe": sorted((name for _, name in on_many if name not in on_one), key=lambda name: name != "mpi"),
    }
    return {option: names[0] for option, names in choices.items() if names}
