from __future__ import annotations

import csv
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from millrace import Context


# A task is handed its interval. What it returns is its output.
def extract(ctx: Context):
    return [
        {"date": ctx.date, "city": "Lisbon", "degrees": 21},
        {"date": ctx.date, "city": "Oslo", "degrees": 9},
    ]


# Publishing replaces the day's partition whole, so running a day again is safe.
def load(ctx: Context):
    rows = ctx.output("extract")
    with ctx.publish(f"weather/date={ctx.date}/rows.csv") as path, open(path, "w", newline="") as file:
        writer = csv.DictWriter(file, ["date", "city", "degrees"])
        writer.writeheader()
        writer.writerows(rows)
    print(f"Loaded {len(rows)} rows for {ctx.date}")
    return len(rows)
