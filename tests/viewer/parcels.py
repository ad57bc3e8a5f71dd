"""A made-up table that a line separates, unless some of its labels are flipped."""

FLIPPED = (10, 60, 110)


def parcels(flipped=()):
    sizes = ("small", "large")
    rows = (
        f"P{n},{n % 2 * 9 + n % 7},{n % 11},{sizes[(n + (n in flipped)) % 2]}\n" for n in range(120)
    )
    return "id,mass,length,label\n" + "".join(rows)
