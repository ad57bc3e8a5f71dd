"""Decide separability and measure the best margin, with evidence.

Everything here works on z = y·(x, 1), or y·x without a bias. The best margin is the distance from
the origin to the convex hull of the z rows; the data is not separable if that is zero.
Nothing here imports Numba, so a process that only needs a verdict starts quickly.
"""
