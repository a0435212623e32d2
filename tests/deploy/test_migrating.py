"""`gofer migrate`, on a database, a bucket and a namespace that are new."""

import asyncio
import re

import pytest

from tests.support.scratch import create_empty_database
from tests.support.split import Replica, SplitStack
from tests.support.stack import error_of, wait_for


@pytest.fixture
def split(tmp_path):
    with SplitStack(tmp_path / "home", replicas=0) as servers:
        yield servers


@pytest.mark.slow
def test_a_service_waits_for_the_migration(split, tmp_path):
    database = asyncio.run(create_empty_database(split.settings.database_url.get_secret_value()))
    own = {"GOFER_DATABASE_URL": database, "GOFER_TEMPORAL_NAMESPACE": "new"}
    own["GOFER_S3_BUCKET"] = "new"
    replica = Replica("vault", tmp_path / "log", split.environment_of("vault") | own).launch()
    try:
        wait_for(lambda: "run `gofer migrate`" in replica.log.read_text(), "its advice")
        assert (replica.probe("/livez"), replica.probe("/readyz")) == (200, 503)
        migrate = split.environment_of("migrate") | own
        wrong = {"GOFER_DATABASE_URL": re.sub(r":\w+@", ":hush@", database)}
        assert "password authentication" in error_of(split.gofer("migrate", env=migrate | wrong))
        for _ in range(2):
            result = split.gofer("migrate", env=migrate)
            assert result.returncode == 0 and '"warning"' not in result.stderr, result.stderr
        assert replica.await_ready().stop() == 0
    finally:
        replica.kill()
