"""`db` runs a test on each of the six real databases. Each is started once."""

from contextlib import ExitStack, closing, contextmanager
from functools import cache
from typing import get_args

import pytest

from gmdh_compile.compiler.options import DialectName
from gmdh_compile.verify.trial import EngineAbsentError
from tests.sql import servers
from tests.sql.workbench import Workbench
from tests.support.engines import absent


@contextmanager
def _started(dialect, folder):
    with servers.started(dialect) as url:
        try:
            workbench = Workbench(dialect, folder, url)
        except EngineAbsentError as error:
            absent(f"{dialect} ({error})")
        with closing(workbench):
            yield workbench


@pytest.fixture(scope="session")
def workbench_for(tmp_path_factory):
    with ExitStack() as running:
        yield cache(lambda dialect: running.enter_context(_started(dialect, tmp_path_factory.mktemp(dialect))))


@pytest.fixture(params=get_args(DialectName))
def db(request, workbench_for):
    return workbench_for(request.param)
