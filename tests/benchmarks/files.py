import io
from dataclasses import dataclass, field


@dataclass
class Files:
    """A job's files, in memory."""

    stdout: str | None = ""
    stderr: str | None = ""
    outputs: dict = field(default_factory=dict)
    remote_outputs: tuple = ()

    def open_log(self, name):
        text = getattr(self, name)
        return None if text is None else io.BytesIO(text.encode())

    def open_output(self, name):
        return io.BytesIO(self.outputs[name].encode())
