"""What a node sends, written from docs/outputs.md without the product's own code."""

import json
import time
from datetime import UTC, datetime


def zone(camera="gate", name="barrier", count=30.0, capacity=100, age_s=0.2):
    steps = [capacity * 0.7, capacity * 0.9, capacity]
    level = ["normal", "busy", "warning", "critical"][sum(count >= step for step in steps)]
    limited = name != "all"
    return {
        "camera": camera,
        "zone": name,
        "status": "ok",
        "count": count,
        "level": level if limited else None,
        "limits": {"count": steps} if limited else None,
        "age_s": age_s,
        "model": "haf-lite",
        "origin": "live",
    }


def message(uptime_s, readings=None, node="north", run="first", clock_ahead_s=0, **more):
    sent = datetime.fromtimestamp(time.time() + clock_ahead_s, UTC)
    head = {"version": 1, "node": node, "run": run, "time": sent.isoformat(), "uptime_s": uptime_s}
    return json.dumps(head | {"readings": readings or [zone()]} | more).encode()
