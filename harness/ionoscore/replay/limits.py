"""What an entry may use."""

from dataclasses import dataclass

from ionoscore.errors import IonoscoreError

LOG_BYTES = 16 << 20
"""The most that an entry may print while it starts, or during one forecast."""
START_TIMEOUTS = 5
"""Starting, which loads the model, may take this many times as long as a forecast."""


@dataclass(frozen=True)
class Limits:
    """A local process is held to `timeout` alone. Sizes are Docker's: 512m, 8g."""

    timeout: float = 60
    """Seconds for one forecast."""
    memory: str = "8g"
    """With no swap. Files in the scratch space count towards it."""
    cpus: float = 4
    """Or all that the engine has, if it has fewer."""
    processes: int = 512
    """Each thread counts as one."""
    scratch: str = "1g"
    """The size of /tmp."""
    gpus: str | None = None
    """As for `docker run`: `all`, a count, or `device=0,1`."""

    def __post_init__(self) -> None:
        # To Docker, zero means no limit.
        if not (self.timeout > 0 and self.cpus >= 0.01 and self.processes >= 1):
            raise IonoscoreError("The limits on time, CPUs and processes must be positive numbers.")
