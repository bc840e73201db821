"""The type checker reads this file. Each `ignore` marks a mistake that the hints must catch."""

from __future__ import annotations

from datetime import timedelta

from millrace import Context, Later, Skip


def main(ctx: Context) -> str | Later | Skip:
    if ctx.interval is None:
        return ctx.skip("No schedule.")
    if ctx.interval.end > ctx.now():
        return ctx.later(timedelta(minutes=5), {"try": ctx.try_number})
    with ctx.publish("a.csv") as path:
        print(path.upper())
    return ctx.publish("b.csv", print)


def mistakes(ctx: Context) -> None:
    print(ctx.interval.start)  # pyright: ignore[reportOptionalMemberAccess]
    print(ctx.day)  # pyright: ignore[reportAttributeAccessIssue]
    ctx.sleep(5)  # pyright: ignore[reportArgumentType]
