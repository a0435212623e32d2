import pytest

from tests.support.desk import Desk


@pytest.fixture
def desk(site):
    return Desk(site)
