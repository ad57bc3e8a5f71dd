"""How far work that cannot pause may pass its `max_seconds`, before it is broken off."""


def latest_end(max_seconds: float) -> float:
    return 1.2 * max_seconds + 1
