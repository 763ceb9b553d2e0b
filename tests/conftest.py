import io
import sys

import pytest

from tabmdp import accel, pure  # the whole suite fails if the extension did not load
from tabmdp.cli import main


@pytest.fixture(params=[pure, accel], ids=["pure", "accel"])
def backend(request):
    return request.param


@pytest.fixture(params=["pure", "accel"])
def backend_name(request):
    return request.param


@pytest.fixture
def cli(capsys, monkeypatch):
    """Runs a command line, and returns its exit status, output and messages."""

    def run(*argv, stdin=""):
        data = stdin if isinstance(stdin, bytes) else stdin.encode()
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        status = main([str(argument) for argument in argv])
        return (status, *capsys.readouterr())

    return run
