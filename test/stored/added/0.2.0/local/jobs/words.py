def words():
    return ["one", "three"]


def length(ctx):
    return len(ctx.item)
