"""Small simulated towns for the recommendation's tests."""

import numpy as np

from tests.support import layer

CHAINS = ("Alpha", "Beta", "Gamma")
COMPANIONS = {"Alpha": ("Gym One", "gym"), "Beta": ("Book Nook", "books"), "Gamma": ("Fuel Up", "fuel")}
ORIGIN = np.array([500_000, 5_450_000])


def town(seed, sizes=(30, 30, 30), companions=True, fillers=1500, fill_names=60):
    """Positions, names and categories. With `companions`, each chain's outlets stand beside a shop of one name."""
    rng = np.random.default_rng(seed)
    chains = np.repeat(CHAINS, sizes).tolist()
    outlets = rng.uniform(0, 4000, (len(chains), 2))
    xy = [outlets, rng.uniform(0, 4000, (fillers, 2))]
    names = [*chains, *(f"Shop {number}" for number in rng.integers(fill_names, size=fillers))]
    kinds = [*(f"{chain} food" for chain in chains), *rng.choice(["bank", "bar", "school"], fillers).tolist()]
    if companions:
        xy.append(outlets + rng.choice([-1, 1], outlets.shape) * rng.uniform(10, 30, outlets.shape))
        names += [COMPANIONS[chain][0] for chain in chains]
        kinds += [COMPANIONS[chain][1] for chain in chains]
    return np.vstack(xy), names, kinds


def points(xy, title="points", **columns):
    return layer([None if spot is None else tuple(ORIGIN + spot) for spot in xy], title=title, **columns)


def town_layer(*arguments, **options):
    xy, names, kinds = town(*arguments, **options)
    return points(xy, "pois", name=names, kind=kinds)


def square(x, y, half):
    x, y = (ORIGIN + np.array([x, y])).tolist()
    corners = [(x - half, y - half), (x + half, y - half), (x + half, y + half), (x - half, y + half)]
    return "Polygon ((" + ", ".join(f"{a} {b}" for a, b in [*corners, corners[0]]) + "))"
