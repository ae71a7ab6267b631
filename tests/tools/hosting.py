"""Programs that load the libraries of a sanitized build need the sanitizers' runtime."""

import os
import shlex

RUNTIME = os.environ.get("VKC_SANITIZER_RUNTIME")
# The environment of an interpreter, which was built without that runtime.
INTERPRETER = {"LD_PRELOAD": RUNTIME} if RUNTIME else {}
# Other programs bring their own, and refuse to start beside a second.
if RUNTIME:
    del os.environ["LD_PRELOAD"]

LINK_FLAGS = shlex.split(os.environ.get("LDFLAGS", ""))
CC = [os.environ.get("CC", "cc"), *LINK_FLAGS]
CXX = [os.environ.get("CXX", "c++"), *LINK_FLAGS]
