"""Exit statuses. A batch exits with the highest of its runs'."""

OK = 0
EXPECTATION_FAILED = 1
BAD_INPUT = 2
DIVERGED = 3
INTERRUPTED = 130
CLOSED_PIPE = 141  # what a shell reports for any program whose reader has closed the pipe
