import warnings

import pins
import pytest
from declarations import declarations
from python_names import module_lines

from driving import VKC

HEADER = """
namespace vkc {
enum class Mode { fast, exact };  // A comment.
struct Options {
  int size = 1;
  std::function<void(int)> done = {};
};
class Thing {
 public:
  explicit Thing(int size) : size_(size) {}
  int size() const { return size_; }
  Status run(const Options& options = {});

 private:
  int size_;
};
}
"""
MODULE = """
__all__ = ["Thing", "run"]
def run(x, axis=1, *, exact=False): ...
class Thing:
    size: int
    def __init__(self):
        self.name = self._handle = None
"""


@pytest.mark.parametrize("surface", pins.SURFACES)
def test_nothing_public_is_removed_or_changed(surface):
    current, pinned = pins.current(surface, VKC), pins.pinned(surface)
    assert pinned and pins.missing_from(current, pinned) == []
    if added := pins.missing_from(pinned, current):
        warnings.warn(f"run tests/api/pins.py to pin {added}", stacklevel=1)


@pytest.mark.parametrize(
    ("old", "new", "breaks"),
    [
        ("fast, exact", "exact, fast", True),
        ("int size = 1", "int size = 2", True),
        ("int size = 1;", "int first; int size = 1;", True),
        ("void(int)", "void(long)", True),
        ("size() const", "size()", True),
        (" options = {}", " options", True),
        ("  Status run", " private: Status run", True),
        ("namespace vkc", "namespace other", True),
        ("fast, exact", "fast,\n exact, /* new */ slow,", False),
        ("done = {};", "done = {}; bool more = false;", False),
        ("return size_;", "if (size_) { return 1; } return 0;", False),
        (": size_(size)", ": size_(size + 1)", False),
        ("int size_;", "long size_; void helper();", False),
    ],
)
def test_a_pin_breaks_only_when_callers_would(old, new, breaks):
    assert old in HEADER
    assert bool(pins.missing_from(declarations(HEADER.replace(old, new)), declarations(HEADER))) == breaks


@pytest.mark.parametrize(
    ("old", "new", "breaks"),
    [
        ("axis=1", "axis=0", True),
        ("x, axis=1, *,", "x, *, axis=1,", True),
        (', "run"]', "]", True),
        ("size: int", "first: int; size: int", True),
        ("self.name", "self.title", True),
        ("exact=False", "more=0, exact=False", False),
        ("_handle", "_state", False),
    ],
)
def test_a_python_pin_breaks_only_when_callers_would(old, new, breaks):
    before, after = (list(module_lines("vkc", text, ["*"])) for text in (MODULE, MODULE.replace(old, new)))
    assert old in MODULE and bool(pins.missing_from(after, before)) == breaks
