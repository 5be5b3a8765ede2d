import pytest

from tests.rigs.host_kernel import HostKernel


@pytest.fixture(scope="session")
def host_kernel(tmp_path_factory):
    return HostKernel(tmp_path_factory.mktemp("kernel"))
