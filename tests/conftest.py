import os
from pathlib import Path

import pytest
from hypothesis import settings
from platformdirs import user_cache_path, user_data_path

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def public_data():
    """The folder of public corpora, which the project does not carry."""
    folder = os.environ.get("DQCHAT_TEST_DATA")
    if not folder:
        pytest.skip("DQCHAT_TEST_DATA does not name a folder of public corpora")
    return Path(folder).resolve()


@pytest.fixture(autouse=True)
def private_folders(tmp_path_factory, monkeypatch):
    """Keep tests away from the user's own cache, chats and corpus."""
    home = tmp_path_factory.mktemp("home")
    for name in ("XDG_CACHE_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
        monkeypatch.setenv(name, str(home / name.lower()))
    # On a system where these settings had no effect, no test may run.
    assert all(home in find("dqchat").parents for find in (user_cache_path, user_data_path))
    monkeypatch.delenv("DQCHAT_DATA", raising=False)
