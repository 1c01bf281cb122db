"""How much one submission may use."""

from dataclasses import dataclass

from .remarks import Limit, Stop


@dataclass(frozen=True)
class Limits:
    """Its repr is part of every stored result's basis."""

    cell_seconds: float = 60
    submission_seconds: float = 600
    memory_mb: float = 2048
    processes: float = 32
    disk_mb: float = 400
    output_characters: float = 20_000
    notebook_mb: float = 64
    json_depth: float = 100

    def stop(self, limit: Limit) -> Stop:
        amounts = {
            Limit.TIME: self.cell_seconds,
            Limit.MEMORY: self.memory_mb,
            Limit.PROCESSES: self.processes,
            Limit.DISK: self.disk_mb,
        }
        return Stop(limit, (f"{amounts[limit]:g}",) if limit in amounts else ())
