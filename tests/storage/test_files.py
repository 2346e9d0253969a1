import fcntl
import os

from knockon.storage.files import write_text


def test_a_file_is_flushed_through_a_handle_that_may_write_as_windows_demands(tmp_path, monkeypatch):
    modes = []
    monkeypatch.setattr(os, "fsync", lambda file: modes.append(fcntl.fcntl(file, fcntl.F_GETFL) & os.O_ACCMODE))
    write_text(tmp_path / "file", "text")
    assert modes == [os.O_RDWR]
