"""How the installed app feels, measured from outside on a pseudo-terminal."""

import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.terminal import FITSCOPE, Terminal, alive, descendants

RUNS = 5
MOONS = ["--preset", "moons-svm", "--tui"]
ENDLESS = ["--data", "moons", "--optimizer", "sgd", "--set", "features.degree=3"]
ENDLESS += ["--set", "stop.tolerance=0", "--set", "stop.max_steps=1000000000"]
NETWORK = ["--data", "spirals", "--model", "mlp", "--set", "view.tab=model"]
NETWORK += ["--set", "stop.tolerance=0", "--set", "stop.max_steps=1000000000"]


def report(what, values, unit, target, *, at_least=False, summary=statistics.median):
    figure = summary(values)
    verdict = "met" if (figure >= target if at_least else figure <= target) else "MISSED"
    spread = f"{min(values):.3g}–{max(values):.3g}"
    print(
        f"| {what} | {figure:.3g} {unit} | {spread} | {target:g} {unit} | {verdict} |", flush=True
    )


def timed(work):
    started_at = time.monotonic()
    work()
    return time.monotonic() - started_at


def until_written(terminal, *wanted):
    """The time at which any of these bytes arrive. Drawing them here would only add delay."""
    start = len(terminal.output)
    while not any(terminal.output.find(text.encode(), start) >= 0 for text in wanted):
        assert terminal.read(30, show=False), f"No {wanted}"
    return time.monotonic()


def drain(terminal, seconds):
    before, end = len(terminal.output), time.monotonic() + seconds
    while (left := end - time.monotonic()) > 0:
        terminal.read(left, show=False)
    return bytes(terminal.output[before:])


def commands():
    for arguments, what, target in (
        (["--help"], "`fitscope --help`", 0.3),
        (["--preset", "line-descent"], "Headless run of a small preset", 1.2),
    ):
        command = [FITSCOPE, *arguments]
        times = [timed(lambda c=command: subprocess.check_output(c)) for _ in range(RUNS)]
        report(what, times, "s", target)


def launch(cache=None):
    """Seconds to the first screen, to the first frame after a step, and to quit."""
    with Terminal(
        *MOONS, size=(120, 40), environment={"FITSCOPE_CACHE": cache} if cache else {}
    ) as app:
        screen = until_written(app, "quit") - app.started_at
        until_written(app, "pair update")
        while b"support vectors" not in app.output.replace(b"support vectors 0", b""):
            app.read(30, show=False)
        return screen, time.monotonic() - app.started_at, quit_time(app)


def quit_time(app):
    processes, started_at = [app.process.pid, *descendants(app.process.pid)], time.monotonic()
    app.type("q")
    while app.process.poll() is None:
        app.read(0.002, show=False)
    seconds = time.monotonic() - started_at
    assert not alive(processes), "a process was left"
    return seconds


def launches():
    screens, frames, quits = zip(*(launch() for _ in range(RUNS)), strict=True)
    report("Launch to first screen", screens, "s", 1)
    report("Launch to first training frame", frames, "s", 2)
    cold = []
    for _ in range(3):
        with tempfile.TemporaryDirectory() as cache:
            cold.append(launch(cache))
    report("The same on an empty cache", [frame for _, frame, _ in cold], "s", 6)
    report("Quit, even while compiling", [*quits, *(q for *_, q in cold)], "s", 0.5, summary=max)


def key_times(app, presses):
    """Down and up in the form, each of which changes its line of help."""
    times = []
    for press in range(presses):
        key, help_text = (("down", "How many"), ("up", "interlocking"))[press % 2]
        drain(app, 0.03 + 0.001 * (press % 17))
        started_at = time.monotonic()
        app.type(key)
        times.append(1000 * (until_written(app, help_text) - started_at))
    return times


def percentile_95(values):
    return statistics.quantiles(values, n=20)[-1]


def keys():
    with Terminal(*ENDLESS, size=(120, 40)) as app:
        until_written(app, "running")
        report(
            "Key to screen while training, 95th percentile",
            key_times(app, 150),
            "ms",
            50,
            summary=percentile_95,
        )
    with (
        tempfile.TemporaryDirectory() as cache,
        Terminal(*MOONS, size=(120, 40), environment={"FITSCOPE_CACHE": cache}) as app,
    ):
        until_written(app, "Compiling")
        report(
            "Key to screen while compiling, 95th percentile",
            key_times(app, 60),
            "ms",
            50,
            summary=percentile_95,
        )


def changes():
    """One more or fewer rows, until the timeline shows the new run's first frame."""
    with Terminal(*MOONS, size=(120, 40)) as app:
        until_written(app, "running")
        app.type("down")
        times = []
        for press in range(20):
            app.type("9")
            until_written(app, "converged")
            drain(app, 0.2)
            started_at = time.monotonic()
            app.type(("right", "left")[press % 2])
            times.append(
                1000 * (until_written(app, "pair update 0", "pair update 1 ") - started_at)
            )
        report("Changed setting to redrawn fit", times, "ms", 100)


def processor_seconds(pids):
    fields = (Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split() for pid in pids)
    return sum(int(f[11]) + int(f[12]) for f in fields) / os.sysconf("SC_CLK_TCK")


def megabytes(pids):
    pages = sum(int(Path(f"/proc/{pid}/statm").read_text().split()[1]) for pid in pids)
    return pages * os.sysconf("SC_PAGE_SIZE") / 1e6


def training():
    with Terminal(*ENDLESS, size=(120, 40)) as app:
        until_written(app, "running")
        app.type(*"++++")
        drain(app, 2)
        rates = [frames_in(drain(app, 2)) / 2 for _ in range(RUNS)]
        report("Redraws at 120×40 while training", rates, "a second", 20, at_least=True)
        if not Path("/proc/self/stat").exists():
            return
        processes = alive([app.process.pid, *descendants(app.process.pid)])
        app_and_worker = [app.process.pid, descendants(app.process.pid)[0]]  # not the compiler
        before = megabytes(app_and_worker)
        while not re.search(rb"epoch \d+,\d{3},\d{3}", drain(app, 1)):
            pass
        report("Memory gained by a million steps", [megabytes(app_and_worker) - before], "MB", 20)
        app.type("space")
        drain(app, 1)
        before, sent = processor_seconds(processes), drain(app, 10)
        report("Output while paused", [len(sent)], "bytes", 0)
        report("CPU use while paused", [10 * (processor_seconds(processes) - before)], "%", 1)


def network():
    for hidden in ("4,2", "8,8,8,8,8,8", "64,32"):
        with Terminal(*NETWORK, "--set", f"model.hidden={hidden}", size=(120, 40)) as app:
            until_written(app, "gradient")
            app.type(*"++++")
            drain(app, 2)
            rates = [frames_in(drain(app, 2)) / 2 for _ in range(RUNS)]
            what = f"Redraws at 120×40 with the diagram of the layers {hidden}"
            report(what, rates, "a second", 20, at_least=True)


def frames_in(output):
    """Each frame rewrites the step's number in the timeline."""
    return len(set(re.findall(rb"epoch ([\d,]+)", output)))


def bandwidth():
    with Terminal(*ENDLESS, "--low-bandwidth") as app:
        app.wait_for("running")
        report(
            "`--low-bandwidth` at 80×24",
            [app.watch(2) / 2000 for _ in range(RUNS)],
            "kB/s",
            25,
            summary=max,
        )


if __name__ == "__main__":
    subprocess.run([FITSCOPE, "warmup"], check=True, stdout=subprocess.DEVNULL)
    print("| What | Measured | Range | Target | |\n|---|---|---|---|---|")
    for measure in (commands, launches, keys, changes, training, network, bandwidth):
        if len(sys.argv) < 2 or measure.__name__ in sys.argv:
            measure()
