import pytest

from registry.formats.lists import read_list


@pytest.fixture
def read(tmp_path):
    """A list's entries, and the cause of each bad line by its number."""

    def read(content):
        path, bad = tmp_path / "list", {}
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(read_list(path, bad.__setitem__)), bad

    return read
