"""Runs the kryla command that follows, and prints its CPU seconds and peak megabytes."""

import resource
import subprocess
import sys

if __name__ == "__main__":
    status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1e3)
    sys.exit(status not in (0, 1))  # with 1, a solve ran to its limit
