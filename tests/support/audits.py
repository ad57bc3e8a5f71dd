from tests.test_docs import blocks


def documented_check(fewest_rows, features, signs):
    """Run the manual's own lines."""
    names = {}
    exec(blocks("docs/audits.md", "python")[0], names)
    names["check"](fewest_rows, features, signs)
