"""What the harness needs to know of the hardware."""

import os
import platform
import re
from functools import cache
from pathlib import Path


@cache
def processor() -> tuple[str, str]:
    """Its name and its features."""
    text = _read("/proc/cpuinfo")
    name = re.search(r"^model name\s*: (.*)", text, re.M)
    features = re.search(r"^(?:flags|Features)\s*: (.*)", text, re.M)
    return name[1] if name else platform.machine(), features[1] if features else ""


def describe() -> dict[str, str]:
    return {
        "processor": processor()[0],
        "cores": str(len(os.sched_getaffinity(0))),
        "memory": f"{_gigabytes('MemTotal'):.0f} GB",
        "system": f"{platform.system()} {platform.release()}",
    }


def available_gigabytes() -> float:
    """The memory that is free, or a container's limit if that is less."""
    available, limit = _gigabytes("MemAvailable"), _read("/sys/fs/cgroup/memory.max")
    return min(available, int(limit) / 1e9) if limit.isdigit() else available


def _gigabytes(field: str) -> float:
    size = re.search(rf"^{field}:\s*(\d+) kB", _read("/proc/meminfo"), re.M)
    return int(size[1]) * 1024 / 1e9 if size else float("inf")


def _read(file: str) -> str:
    try:
        return Path(file).read_text().strip()
    except OSError:
        return ""
