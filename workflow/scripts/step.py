"""Run a step with this Python. A conda environment has the libraries but not multirank, so it is told where that is."""

import sys

if __name__ == "__main__":
    sys.path.append(sys.argv.pop(1))
    from multirank.study.job import main

    main()
