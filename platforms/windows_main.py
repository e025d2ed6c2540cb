"""Becomes crownhead.exe, which has no Python beside it to start its job workers with."""

import sys

from engine.jobs.worker import FROZEN_FLAG, serve

if sys.argv[1:] == [FROZEN_FLAG]:
    serve()
else:
    from engine.cli import main

    main()
