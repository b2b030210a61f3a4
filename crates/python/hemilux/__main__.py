"""The `hemilux` command."""

import signal
import sys

from . import _native


def main() -> int:
    # Results are written last and whole, so Ctrl-C may end the process at once.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.main(["hemilux", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
