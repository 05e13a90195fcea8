"""Python imports this as it starts, when a project's own test line runs it. The tests are then reported."""

import os
import sys

sys.path.insert(0, os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
try:
    from tenon_runner import running
finally:
    del sys.path[0]
running.hook_this_process()
