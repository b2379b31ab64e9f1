"""Run a step. A conda environment has the libraries but not multirank, so it is told where that is."""

import os
import sys

if __name__ == "__main__":
    sys.path.append(os.environ["STEP_PATH"])
    from multirank.study.forking import main

    main()
