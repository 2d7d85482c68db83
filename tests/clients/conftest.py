import pytest

from tests.support.namespaces import has_only_loopback
from tests.support.network_guard import USER_FOLDERS


@pytest.fixture
def home(tmp_path):
    """Variables under which no client finds the user's own settings, sign-in or projects."""
    assert has_only_loopback(), "These programs name public hosts. Run `make clients`."
    folders = {name: tmp_path / name.lower() for name in ("HOME", "TMPDIR", *USER_FOLDERS)}
    for folder in folders.values():
        folder.mkdir()
    return {name: str(folder) for name, folder in folders.items()}
