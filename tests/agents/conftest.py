import pytest

from tests.support import one_org
from tests.support.desk import Desk

api = one_org.api


@pytest.fixture
def desk(site):
    return Desk(site)
