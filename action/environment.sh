# shellcheck shell=bash
# Sourced by each step that starts Python. Nothing here outlasts the step.

# The job's settings are for its own Python, and would put its modules before ours.
unset PYTHONPATH PYTHONHOME

# setup-python's Linux builds look for libpython in the hosted runners' tool cache. In a
# container or on a self-hosted runner it is elsewhere, and they do not start without this.
if [ "$RUNNER_OS" = Linux ]; then
  export LD_LIBRARY_PATH="${BASE_PYTHON%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
fi
