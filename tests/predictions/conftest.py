import pytest

from forecasts import noisy_persistence


@pytest.fixture(scope="session")
def data(tiny):
    return noisy_persistence(tiny)
