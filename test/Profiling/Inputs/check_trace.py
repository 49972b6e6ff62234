"""Checks that a trace is consistent, and lists its kinds of event by location.

With a second file, which holds what TPAL_STATS printed, the counts must agree.
"""

import json
import re
import sys
from collections import Counter, defaultdict
from decimal import Decimal
from pathlib import Path


def check_nesting(slices):
    ends = defaultdict(list)
    for each in sorted(slices, key=lambda each: (each["ts"], -each["dur"])):
        around, end = ends[each["tid"]], each["ts"] + each["dur"]
        while around and around[-1] <= each["ts"] and around[-1] < end:
            around.pop()
        assert each["dur"] >= 0 and (not around or end <= around[-1]), each
        assert around or each["cat"] in ("region", "task"), each
        around.append(end)


def check_tasks(events):
    """Each task has an arrow from its promotion, and a steal if it moved."""

    def by_task(category):
        chosen = [each for each in events if each.get("cat") == category]
        found = {each["args"]["task"]: each for each in chosen}
        assert len(found) == len(chosen)
        return found

    tasks, promotions, steals = map(by_task, ("task", "promotion", "steal"))
    starts, ends = (
        {each["id"]: each for each in events if each["ph"] == phase} for phase in "sf"
    )
    assert tasks.keys() == ends.keys() and steals.keys() <= tasks.keys()
    for number, task in tasks.items():
        start, end, promotion = starts[number], ends[number], promotions[number]
        assert start["ts"] <= end["ts"] == task["ts"] and end["tid"] == task["tid"]
        assert promotion["tid"] == start["tid"]
        assert promotion["args"]["location"] == task["args"]["location"]
        assert (number in steals) == (start["tid"] != task["tid"])
        if number in steals:
            assert steals[number]["args"]["victim"] == start["tid"] - 1


def main():
    trace = json.loads(Path(sys.argv[1]).read_text("utf-8"), parse_float=Decimal)
    events = trace["traceEvents"]
    named = {each["tid"] for each in events if each["ph"] == "M"}
    assert all(each["tid"] in named for each in events)
    check_nesting([each for each in events if each["ph"] == "X"])
    if trace["otherData"]["truncated"]:
        print("truncated")
    else:
        check_tasks(events)

    located = [each for each in events if each["ph"] in "Xi"]
    if len(sys.argv) > 2:
        counts = Counter(each["cat"] for each in located)
        stats = dict(re.findall(r"(\w+)s=(\d+)", Path(sys.argv[2]).read_text()))
        for name in ("beat", "promotion", "steal"):
            assert counts[name] == int(stats[name]), (name, counts, stats)
        assert counts["promotion"] > 0

    def describe(event):
        details = event["args"]
        where = ascii(details["location"])[1:-1]
        return event["cat"], details["function"], where, details.get("outcome", "")

    for fields, count in sorted(Counter(map(describe, located)).items()):
        print(*filter(None, fields), f"x{count}")


if __name__ == "__main__":
    main()
