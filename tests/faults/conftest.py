import pytest

from tests.faults import village
from tests.faults.postgis import server


@pytest.fixture(scope="session")
def city(plugin):
    return village.city()


@pytest.fixture(scope="session")
def steps(city):
    return {step.algorithm: step for step in village.steps(city)}


@pytest.fixture(scope="session")
def chain(city, steps):
    return village.run_chain([step for name, step in steps.items() if name not in village.MODELS], city)


@pytest.fixture(scope="session")
def layers(chain):
    """The city and what each algorithm makes of it, as scratch layers."""
    return chain[0]


@pytest.fixture(scope="session")
def baseline(chain, steps):
    """The results of each algorithm and model, as scratch layers."""
    return {**chain[1], **village.run_chain([steps[name] for name in village.MODELS], chain[0])[1]}


@pytest.fixture(scope="session")
def postgis():
    with server() as database:
        yield database
