"""Runs rulecue in a fork of a process that has already imported it, since imports are most of the cost of a run.

Each run is still a process of its own, with its own arguments, environment, folder and pipes.
"""

import functools
import gc
import importlib
import os
import pickle
import pkgutil
import subprocess
import sys
import threading
import traceback

# Python and rulecue read these as they start, so setting them in a fork would have no effect.
_READ_AT_START = ("PYTHON", "LANG", "LC_", "TZ", "RULECUE_")
_LOCALE = {"LANG": "C.UTF-8"}
# Under `--cov`, this makes a Python process measure its coverage.
COVERAGE = {name: value for name, value in os.environ.items() if name == "COVERAGE_PROCESS_CONFIG"}
enabled = False


def can_run(environment):
    """Say whether a fork would act as a new process does. The server takes one run at a time, so threads get none."""
    read_at_start = {name: value for name, value in environment.items() if name.startswith(_READ_AT_START)}
    return enabled and read_at_start == _LOCALE and threading.current_thread() is threading.main_thread()


def run(command, **options):
    """Do what `subprocess.run` does with a command that starts rulecue."""
    server = _server()
    try:
        pickle.dump((command, options), server.stdin)
        server.stdin.flush()
        result = pickle.load(server.stdout)
    except BaseException:
        # An answer that comes late must not be taken for that of the next run.
        stop()
        raise
    if isinstance(result, Exception):
        raise result
    return result


def stop():
    if _server.cache_info().currsize:
        server = _server()
        _server.cache_clear()
        sys.stderr.write(server.communicate()[1].decode())


@functools.cache
def _server():
    # A fork keeps the server's `sys.stdin` and the like, so these must be pipes as its own are.
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen([sys.executable, "-P", __file__], env=_LOCALE | COVERAGE, **pipes)


def _serve():
    import rulecue

    for module in pkgutil.walk_packages(rulecue.__path__, "rulecue."):
        # The MCP library is so large that it would slow every fork.
        if not module.name.endswith(("__main__", "mcp")):
            importlib.import_module(module.name)
    if COVERAGE:
        import coverage

        # Measuring makes the code several times slower.
        rulecue.hook.process.DEADLINE_SECONDS *= 10
        # Otherwise every fork would save the lines of the imports again.
        coverage.Coverage.current().save()
    gc.freeze()
    while sys.stdin.buffer.peek():
        command, options = pickle.load(sys.stdin.buffer)
        # subprocess forks, sets up the pipes and the folder, and calls this, which exits before anything is executed.
        in_child = functools.partial(_be_rulecue, command, options["env"])
        try:
            result = subprocess.run(command, preexec_fn=in_child, restore_signals=False, **options)
        except Exception as error:
            result = error
        pickle.dump(result, sys.stdout.buffer)
        sys.stdout.buffer.flush()


def _be_rulecue(command, environment):
    from rulecue.cli import main

    # subprocess waits for one of these to close before it sends the input.
    os.closerange(3, 256)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv = list(map(str, command))
    try:
        status = main()
    except SystemExit as stopped:
        status = stopped.code
    except BaseException:
        traceback.print_exc()
        status = 1
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)


if __name__ == "__main__":
    _serve()
