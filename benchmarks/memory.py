"""The most that a process has had in memory. Linux only."""

from pathlib import Path


def peak_memory(pid: int) -> int:
    """In bytes. `getrusage` would count the parent's too, as it was at the fork."""
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024
