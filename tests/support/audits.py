from tests.support.manual import blocks


def documented_check(fewest_rows, features, signs):
    """Run the manual's own lines."""
    names = {}
    exec(blocks("docs/reference/mathematics.md", "python")[0], names)
    names["check"](fewest_rows, features, signs)
