"""A made-up file in the shape of the Telco customer churn table."""

import numpy as np

CONTRACTS = ["Month-to-month", "One year", "Two year"]


def customers(count=400, seed=0):
    random = np.random.default_rng(seed)
    lines = ["customerID,tenure,InternetService,Contract,PaperlessBilling,MonthlyCharges,Churn"]
    for row in range(count):
        tenure, contract, fiber, paperless = random.integers([72, 3, 2, 2])
        charges = random.uniform(20, 110)
        odds = np.exp(-tenure / 25 - contract + fiber + paperless + charges / 50 - 0.5)
        cells = [
            f"{seed}{row:04}-ABCD",
            tenure,
            ["DSL", "Fiber optic"][fiber],
            CONTRACTS[contract],
            ["No", "Yes"][paperless],
            f"{charges:.2f}",
            "Yes" if random.random() < odds / (1 + odds) else "No",
        ]
        lines.append(",".join(map(str, cells)))
    return "\n".join(lines).encode() + b"\n"
