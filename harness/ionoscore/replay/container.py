"""An entry that is a container image, run in a sandbox."""

import math
import signal
import socket
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any

import docker
from docker.errors import APIError, DockerException, ImageNotFound, NotFound
from docker.types import DeviceRequest, LogConfig, Ulimit
from docker.utils import parse_bytes
from docker.utils.socket import frames_iter
from requests import RequestException
from urllib3.exceptions import HTTPError

from ionoscore.errors import IonoscoreError
from ionoscore.replay.limits import Limits
from ionoscore.replay.pipes import ENDING, Chunk, Connection

LABEL = "ionoscore.run"
NOBODY = 65534


class Image:
    """Its containers carry `label`, so that a later run can remove one that a killed run left."""

    def __init__(self, name: str, limits: Limits, label: str, *, pull: bool = False, engine: str | None = None) -> None:
        self._name, self._limits, self._label = name, limits, label
        try:
            self._client = docker.DockerClient(engine) if engine else docker.from_env()
            self._engine = self._client.info()
        except (DockerException, RequestException) as error:
            raise IonoscoreError(
                f"No Docker engine answers: {_root_cause(error)}. Start Docker or point DOCKER_HOST at it. "
                "To try an entry without one, use --command."
            ) from None
        if self._engine.get("MemoryLimit") is False or self._engine.get("PidsLimit") is False:
            raise IonoscoreError("This Docker engine cannot limit memory and processes. Rootless, it needs cgroup v2.")
        with self._explained("pull" if pull else "find"):
            image = self._client.images.pull(name) if pull else self._client.images.get(name)
        self.identity = str(image.id)
        """Containers start from this, so a tag that moves during a run changes nothing."""
        in_registries = image.attrs.get("RepoDigests") or []
        self.digest = name if "@" in name else in_registries[0] if in_registries else self.identity
        """What others can pull, if the image has been in a registry."""

    @contextmanager
    def start(self) -> Iterator[Connection]:
        try:
            with self._explained("start"):
                self._remove_containers()
                container = self._client.containers.create(self.identity, **self._sandbox())
                if volumes := [mount["Destination"] for mount in container.attrs["Mounts"]]:
                    raise IonoscoreError(
                        f"The image {self._name} declares the volume {volumes[0]!r}, where it could fill the disk. "
                        "Build it without VOLUME; /tmp is writable."
                    )
                stream: Any = container.attach_socket(params={"stdin": 1, "stdout": 1, "stderr": 1, "stream": 1})
            # The SDK wraps a Unix or TCP socket in a file that can only read.
            duplex = getattr(stream, "_sock", stream)
            duplex.settimeout(None)
            with closing(stream), closing(duplex):
                try:
                    with self._explained("start"):
                        container.start()
                    yield Connection(duplex.sendall, [self._chunks(stream, str(container.id))])
                finally:
                    with suppress(OSError):
                        duplex.shutdown(socket.SHUT_RDWR)
        finally:
            # If the engine has gone, that is already being reported.
            with suppress(RequestException):
                self._remove_containers()

    def _sandbox(self) -> dict[str, Any]:
        limits = self._limits
        cpus = min(limits.cpus, self._engine["NCPU"])
        memory = _bytes(limits.memory)
        return {
            "network_mode": "none",
            "read_only": True,
            # It takes the mode of the image's own /tmp, so it has to belong to the user. JIT compilers need `exec`.
            "tmpfs": {"/tmp": f"size={_bytes(limits.scratch)},uid={NOBODY},gid={NOBODY},exec"},
            "shm_size": "64m",
            "user": f"{NOBODY}:{NOBODY}",
            "cap_drop": ["ALL"],
            "security_opt": ["no-new-privileges"],
            "mem_limit": memory,
            "memswap_limit": memory,
            "nano_cpus": int(cpus * 1e9),
            "pids_limit": limits.processes,
            "ulimits": [Ulimit(name="core", soft=0, hard=0)],
            "log_config": LogConfig(type="none"),
            "healthcheck": {"test": ["NONE"]},
            "device_requests": [_gpu_request(limits.gpus)] if limits.gpus else [],
            # The SDK would pass on the user's proxy settings, which can hold passwords.
            "use_config_proxy": False,
            # Libraries count the machine's cores, not the container's share of them.
            "environment": {"HOME": "/tmp", "PYTHONUNBUFFERED": "1", "OMP_NUM_THREADS": str(math.ceil(cpus))},
            "labels": {LABEL: self._label},
            # With these, even a killed run closes the entry's stdin, and the engine removes it when it exits.
            "stdin_open": True,
            "detach": False,
            "auto_remove": True,
        }

    def _chunks(self, stream: Any, container: str) -> Iterator[Chunk]:
        yield from frames_iter(stream, tty=False)  # type: ignore[no-untyped-call]
        # A container that has exited is gone, so its fate is read from the engine's recent events.
        filters: dict[str, Any] = {"container": container, "event": ["oom", "die"]}
        with suppress(HTTPError), closing(self._client.events(since=1, filters=filters, decode=True)) as events:
            for event in events:
                yield ENDING, self._ending(event).encode()
                return

    def _ending(self, event: dict[str, Any]) -> str:
        limit = f"The limit is {self._limits.memory}; see --memory"
        if event["Action"] == "oom":
            return f"ran out of memory. {limit}"
        status = int(event["Actor"]["Attributes"]["exitCode"])
        if status == 137:
            return f"was killed (status 137), most likely because it ran out of memory. {limit}"
        crash = " (segmentation fault)" if status == 128 + signal.SIGSEGV else ""
        return f"exited with status {status}{crash}"

    def _remove_containers(self) -> None:
        for found in self._client.api.containers(all=True, filters={"label": f"{LABEL}={self._label}"}):
            try:
                self._client.api.remove_container(found["Id"], v=True, force=True)
            except APIError:
                # The engine is removing it already.
                with suppress(NotFound):
                    self._client.api.wait(found["Id"], timeout=60, condition="removed")

    @contextmanager
    def _explained(self, action: str) -> Iterator[None]:
        try:
            yield
        except (DockerException, RequestException) as error:
            if isinstance(error, ImageNotFound) and action == "find":
                raise IonoscoreError(
                    f"No such image: {self._name}. Build it with `docker build`, or fetch it with --pull."
                ) from None
            cause = str(error.explanation if isinstance(error, APIError) else _root_cause(error))
            remedy = " --gpus needs a GPU and the NVIDIA Container Toolkit." if "device driver" in cause else ""
            raise IonoscoreError(f"Docker could not {action} the image {self._name}: {cause!r}.{remedy}") from None


def _bytes(size: str) -> int:
    with suppress(DockerException, ValueError, OverflowError):
        # To Docker, zero means no limit.
        if (count := int(parse_bytes(size.lower().replace("ib", "b")))) > 0:
            return count
    raise IonoscoreError(f"{size!r} is not a size. Give one such as 512m or 8g.")


def _gpu_request(gpus: str) -> DeviceRequest:
    if gpus.startswith("device="):
        return DeviceRequest(device_ids=gpus.removeprefix("device=").split(","), capabilities=[["gpu"]])
    if gpus != "all" and not (gpus.isdecimal() and int(gpus)):
        raise IonoscoreError(f"{gpus!r} names no GPUs. Give `all`, a count, or `device=0,1`.")
    return DeviceRequest(count=-1 if gpus == "all" else int(gpus), capabilities=[["gpu"]])


def _root_cause(error: BaseException) -> str:
    """The SDK wraps a plain reason, such as a refused connection, in several layers of its own."""
    while inner := error.__cause__ or error.__context__:
        error = inner
    return getattr(error, "strerror", None) or str(error)
