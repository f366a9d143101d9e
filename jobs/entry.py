"""The job entry for `ray job submit` and KubeRay: python jobs/entry.py run|nightly PIPELINE.

It takes the arguments of `cip`, and never starts a private cluster by mistake.
"""

import os

from cip.cli.main import main

if __name__ == "__main__":
    os.environ.setdefault("RAY_ADDRESS", "auto")
    main()
