"""The only code that imports radical.saga, which leaks threads and can hang. Run as a script.

It reads one order as JSON, and prints one line of JSON for each thing that it is about to do or has learnt.
"""

import json
import os
import re
import signal
import sys
import types
from typing import Any

_PROMPT = r"PROMPT-(\d+)->$"
_OPTIONAL = {"total_gpu_count": "TotalGPUCount", "total_physical_memory": "TotalPhysicalMemory"}


class Child:
    def __init__(self, order: dict[str, Any]) -> None:
        self.order = order
        self.answers = os.fdopen(os.dup(1), "w", buffering=1)
        os.dup2(2, 1)  # SAGA prints as it pleases.

    def say(self, **answer: object) -> None:
        signal.alarm(self.order["timeout"])  # In case nobody is left to end us.
        print(json.dumps(answer), file=self.answers)

    def run(self) -> None:
        self.say()
        try:
            service = self.open_service()
            for key, description in self.order["submit"].items():
                if not self.submit(service, key, description):
                    break
            listed = [_own_id(one) for one in service.list()] if self.order["list"] else []
            for job_id in dict.fromkeys([*self.order["look"], *filter(None, listed)]):
                self.look(service, job_id, job_id in listed)
            for job_id in self.order["cancel"]:
                self.cancel(service, job_id)
        except Exception as error:
            self.say(failed=_words(error), bad=_is_bad_request(error))
        else:
            self.say(done=True)

    def open_service(self) -> Any:
        import radical.saga
        import radical.utils
        from radical.saga.adaptors.shell import shell_job
        from radical.saga.utils import misc, pty_shell, pty_shell_factory

        # It would open a connection of its own to the host, only to time it.
        misc.get_host_latency = lambda _: 0.01
        # Its way to find an unknown shell's prompt is a race, which it often loses for ever. Our prompt is known.
        pty_shell_factory.PTYShellFactory._initialize_pty = lambda _, process, *__: process.find([_PROMPT], -1)
        pty_shell.PTYShell.initialize = _expect_our_prompt
        # It would keep the records of plain processes under this machine's path, on the other machine.
        records = {"get_radical_base": lambda _: self.order["records"]}
        shell_job.ru = types.SimpleNamespace(**vars(radical.utils) | records)
        return radical.saga.job.Service(self.order["url"], session=radical.saga.Session(default=False))

    def submit(self, service: Any, key: str, attributes: dict[str, Any]) -> bool:
        import radical.saga

        self.say(trying=key)
        try:
            description = radical.saga.job.Description()
            supported = service._adaptor._adaptor.get_info()["capabilities"]["jdes_attributes"]
            for name, value in attributes.items():
                if name not in _OPTIONAL or _OPTIONAL[name] in supported:
                    setattr(description, name, value)
            job = service.create_job(description)
            job.run()
            self.say(submitted=key, id=_own_id(job.id))
        except Exception as error:
            self.say(submitted=key, error=_words(error), bad=_is_bad_request(error))
            return False
        return True

    def look(self, service: Any, job_id: str, is_listed: bool) -> None:
        try:
            job = service.get_job(f"[{service.url}]-[{job_id}]")
            self.say(seen=job_id, state=job.state, name=job.name)
        except Exception as error:
            self.say(unseen=job_id, error=_words(error), listed=is_listed)

    def cancel(self, service: Any, job_id: str) -> None:
        try:
            service.get_job(f"[{service.url}]-[{job_id}]").cancel()
            self.say(cancelled=job_id)
        except Exception as error:
            self.say(cancelled=job_id, error=_words(error))


def _expect_our_prompt(shell: Any) -> None:
    shell.prompt, shell.prompt_re = _PROMPT, re.compile(rf"^(.*?){_PROMPT}\s*$", re.DOTALL)
    shell.initialized, shell.finalized = True, False


def _own_id(saga_id: str) -> str:
    return saga_id.rpartition("]-[")[2].removesuffix("]").strip()


def _words(error: BaseException) -> str:
    words = getattr(error, "_plain_message", None) or str(error) or type(error).__name__
    # Some adaptors say only that they could not write the script, and chain the reason.
    if error.__cause__ and (cause := _words(error.__cause__)) not in words:
        words = f"{words}: {cause}"
    return " ".join(words.split())[:600]


def _is_bad_request(error: Exception) -> bool:
    return type(error).__name__ in ("BadParameter", "IncorrectURL", "NotImplemented")


if __name__ == "__main__":
    Child(json.load(sys.stdin)).run()
    os._exit(0)  # SAGA's threads never end.
