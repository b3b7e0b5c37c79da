"""Whether a submit limit is 0, as on an account that has run out. Slurm's refusal reads the same as at a full one."""

import re

from airflow_hpc.model.evidence import Reply

COMMAND = 'scontrol --oneliner show assoc_mgr users="$(id -un)" flags=assoc'
_FIELDS = {"AssocMaxSubmitJobLimit": "MaxSubmitJobs", "AssocGrpSubmitJobsLimit": "GrpSubmitJobs"}


def is_zero(reply: Reply, refusal: str, account: str | None, queue: str | None) -> bool:
    """Of the user's association, or of an account above it."""
    field = next((field for words, field in _FIELDS.items() if words in refusal), None)
    records = [dict(re.findall(r"(\w+)=(\S*)", line)) for line in reply.stdout.decode(errors="replace").splitlines()]
    own = [
        record
        for record in records
        if record.get("UserName")
        and record.get("Partition") in ("", queue)
        and (record.get("Account") == account.lower() if account else record.get("DefAssoc") == "Yes")
    ]
    chain = sorted(own, key=lambda record: record["Partition"])[-1:]
    accounts = {record.get("Account"): record for record in records if record.get("UserName") == ""}
    # A user's own maximum is in the association already. A group's limit holds at every level.
    name = chain[0]["Account"] if chain and field == "GrpSubmitJobs" else None
    while above := accounts.pop(name, None):
        chain.append(above)
        name = above.get("ParentAccount", "").partition("(")[0]
    return any(record.get(field or "", "").startswith("0(") for record in chain)
