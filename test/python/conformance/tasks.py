import asyncio
from pathlib import Path


def describes(ctx):
    return {
        "ids": [ctx.task, ctx.try_number, ctx.date, ctx.key, ctx.index, ctx.shadow],
        "interval": [ctx.interval.start.timestamp() * 1000, ctx.interval.end.timestamp() * 1000],
        "conf": ctx.conf,
    }


def nothing():
    pass


def letters(ctx):
    return ["a", "価格 😀"]


async def reads(ctx):
    await asyncio.sleep(0)
    return [ctx.output("letters"), ctx.output("nothing")]


def reads_a_stranger(ctx):
    return ctx.output("letters")


def throws(ctx):
    raise TypeError("Broken.")


def stumbles(ctx):
    assert ctx.try_number > 1
    return ctx.try_number


def not_json(ctx):
    return {"rows": [{"mean": float("nan")}]}


def skips(ctx):
    return ctx.skip("A holiday.")


def comes_back(ctx):
    return ctx.state or ctx.later("1ms", {"page": 2})


def comes_back_at(ctx):
    return ctx.state or ctx.later(ctx.now(), "at")


def throttled(ctx):
    return ctx.state or ctx.throttled(0, "slowed")


def bad_later(ctx):
    return ctx.later("soon")


def senses(ctx):
    return ["found"] if ctx.state else ctx.later("1ms", True)


def lacks(ctx):
    ctx.waiting_for("the export")
    return []


def chooses(ctx):
    return "left"


def chooses_badly(ctx):
    return "letters"


def secret_length(ctx):
    return len(ctx.secret("token"))


def unknown_secret(ctx):
    return ctx.secret("other")


def returns_a_secret(ctx):
    return {"key": ctx.secret("token")}


def throws_a_secret(ctx):
    raise PermissionError(f"Refused {ctx.secret('token')}")


def connects(ctx):
    return ctx.connection("api")


def publishes(ctx):
    return ctx.publish(f"{ctx.dag}/{ctx.task}.txt", lambda path: Path(path).write_text("whole"))


def publishes_half(ctx):
    with ctx.publish(f"{ctx.dag}/half.txt") as path:
        Path(path).write_text("half")
        raise OSError("Cut off.")


def fetches(ctx):
    return [Path(ctx.fetch(ctx.output("publishes"))).read_text(), ctx.fetch(f"{ctx.dag}/half.txt")]


def sleeps(ctx):
    ctx.sleep("1h")


def item(ctx):
    return [ctx.index, ctx.item]


def sibling(ctx):
    return ctx.output("first")
