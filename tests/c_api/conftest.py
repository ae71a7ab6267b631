import pytest
from c_library import c, ffi, text

import hosting  # noqa: F401


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def device():
    messages = []
    on_message = ffi.callback("vkc_message_callback", lambda message, _: messages.append(text(message)))
    yield c.device_create({"on_validation_message": on_message})
    assert messages == []
