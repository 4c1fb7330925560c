"""A kiosk's limit on how long the worker computes."""

import signal

from .frame_renderer import FrameRenderer

GRACE_FACTOR = 2


def stop_overdue_work(renderer: FrameRenderer, seconds: float) -> str:
    """End the run or the study where it stands if its time is up, and return what to say."""
    playback, study = renderer.playback, renderer.study
    if playback.run.ending is None and playback.run.seconds >= seconds:
        playback.close()
        return (
            f"This kiosk stops a run after {seconds:g} s of training. "
            "Use fewer rows, fewer steps or a smaller model."
        )
    if study and study.running and study.seconds >= seconds:
        study.cancel()
        return (
            f"This kiosk stops a study after {seconds:g} s. The finished fits are shown. "
            "Use fewer folds, a smaller grid or a smaller model."
        )
    return ""


def restart_processor_timer(seconds: float) -> None:
    """Have the kernel end this process if work that cannot be stopped goes on well past the limit.

    The timer counts the processor time of every thread, and SIGPROF ends a process by default.
    """
    signal.setitimer(signal.ITIMER_PROF, GRACE_FACTOR * seconds)
