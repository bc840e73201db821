"""The program of a fork server. Any Python can read this file, so that an old one can say that it is too old."""

import os
import sys

OLDEST = (3, 9)

if __name__ == "__main__":
    if sys.version_info < OLDEST:
        sys.exit("It is Python %d.%d, and Millrace needs %d.%d or later." % (sys.version_info[:2] + OLDEST))
    sys.path.insert(0, os.path.dirname(os.path.abspath(__file__)))
    from millrace._runner.server import serve

    serve(token=sys.argv[1])
