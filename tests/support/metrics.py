from prometheus_client.parser import text_string_to_metric_families


def metric(api, name, **labels):
    """Sum the samples of that name that have these labels."""
    response = api.get("/metrics")
    assert response.status_code == 200, response.text
    return sum(
        sample.value
        for family in text_string_to_metric_families(response.text)
        for sample in family.samples
        if sample.name == f"novikoff_{name}" and labels.items() <= sample.labels.items()
    )
