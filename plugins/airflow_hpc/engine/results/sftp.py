"""A results store over SFTP. fsspec's options log in, but its files are neither atomic nor safe in threads."""

import io
import logging
import os
import posixpath
import stat
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any

import paramiko  # type: ignore[import-untyped]
from fsspec.implementations.sftp import SFTPFileSystem

_TIMEOUT_S = 60

# Or each failure would also be printed as a traceback.
if logging.getLogger("paramiko").level == logging.NOTSET:
    logging.getLogger("paramiko").setLevel(logging.CRITICAL)


class _Login(SFTPFileSystem):  # type: ignore[misc]
    cachable = False

    def _connect(self) -> None:
        """fsspec's own reads no known_hosts, and would wait for ever."""
        self.client = paramiko.SSHClient()
        self.client.load_system_host_keys()
        self.client.set_missing_host_key_policy(getattr(self, "host_key_policy", paramiko.AutoAddPolicy))
        try:
            self.client.connect(self.host, **{"timeout": _TIMEOUT_S} | self.ssh_kwargs)
            self.ftp = self.client.open_sftp()
        except BaseException:
            self.client.close()
            raise
        self.ftp.get_channel().settimeout(_TIMEOUT_S)


class SftpServer:
    """One connection for a whole process. It logs in when it is first used, and again after it is lost."""

    def __init__(self, address: str) -> None:
        self._options = _Login._get_kwargs_from_urls(f"sftp://{address}")
        self._login: _Login | None = None
        self.lock = threading.RLock()

    @contextmanager
    def _client(self) -> Iterator[Any]:
        with self.lock:
            if self._login and self._login.ftp.get_channel().closed:
                self._login.client.close()
                self._login = None
            self._login = self._login or _Login(**self._options)
            with self.using(self._login.ftp):
                yield self._login.ftp

    @contextmanager
    def using(self, client: Any) -> Iterator[None]:
        with self.lock:
            try:
                yield
            except (TimeoutError, EOFError, paramiko.SSHException):
                client.close()
                raise
            except OSError as error:
                if error.args == ("Failure",):  # All that the protocol has for a full disk.
                    raise OSError("the server reports a failure, as it does when its disk is full") from error
                raise

    def makedirs(self, folder: str) -> None:
        with self._client() as client:
            try:
                client.stat(folder)
            except FileNotFoundError:
                self.makedirs(posixpath.dirname(folder))
                try:
                    client.mkdir(folder)
                except OSError as error:
                    with suppress(FileNotFoundError):
                        client.stat(folder)  # Another process was quicker.
                        return
                    raise error

    def open(self, path: str, mode: str) -> io.RawIOBase:
        with self._client() as client:
            if mode == "rb" and not stat.S_ISREG(client.lstat(path).st_mode):
                raise FileNotFoundError(path)
            return _File(self, client.open(path, mode))

    def rename(self, old: str, new: str) -> None:
        with self._client() as client:
            client.posix_rename(old, new)

    def remove(self, path: str) -> None:
        with self._client() as client:
            client.remove(path)

    def find(self, folder: str) -> Iterator[str]:
        entries = []
        with suppress(FileNotFoundError), self._client() as client:
            entries = client.listdir_attr(folder)
        for entry in entries:
            if stat.S_ISDIR(entry.st_mode):
                yield from self.find(f"{folder}/{entry.filename}")
            elif stat.S_ISREG(entry.st_mode):
                yield f"{folder}/{entry.filename}"


class _File(io.RawIOBase):
    def __init__(self, server: SftpServer, file: Any) -> None:
        self._server, self._file = server, file

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        with self._server.using(self._file.sftp):
            # paramiko's own way to the end takes any error for an empty file.
            start = self._file.stat().st_size if whence == io.SEEK_END else self._file.tell() if whence else 0
            self._file.seek(start + offset)
            return int(start + offset)

    def read(self, size: int = -1) -> bytes:
        with self._server.using(self._file.sftp):
            data = bytes(self._file.read(size))
            if len(data) != size:
                self._file.stat()  # paramiko takes a lost connection for the end of the file. This raises then.
            return data

    def write(self, data: Any) -> int:
        """Only the last piece waits, for all the answers. Those still due at closing would go unread."""
        last = max(0, len(data) - self._file.MAX_REQUEST_SIZE)
        with self._server.using(self._file.sftp):
            for is_pipelined, piece in ((True, data[:last]), (False, data[last:])):
                self._file.set_pipelined(is_pipelined)
                self._file.write(piece)
        return len(data)

    def close(self) -> None:
        super().close()
        with self._server.using(self._file.sftp):
            self._file.close()


def sftp_server(address: str) -> SftpServer:
    return _server_of_process(address, os.getpid())


@cache
def _server_of_process(address: str, _pid: int) -> SftpServer:
    return SftpServer(address)
