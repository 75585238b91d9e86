"""The `toruslife` command."""

import sys

from . import _native


def main() -> int:
    """Runs the command line on this process's arguments, and returns its exit code."""
    return _native.main(["toruslife", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
