"""Record the screenshot and the animation from the real app: make docs"""

import sys
from pathlib import Path

from PIL import Image

DOCS = Path(__file__).parent
sys.path.insert(0, str(DOCS.parent / "tests"))
from support.pictures import image_of  # noqa: E402
from support.terminal import Terminal  # noqa: E402

FRAME_SECONDS = 0.125
TOUR = (  # keys, and seconds to watch
    ((), 4.5),
    (("p",), 0.4),
    (("line-div",), 0.6),
    (("enter", "2"), 4.5),
    (("m",), 4),
    (("p", "iris-tree", "enter"), 2.5),
    (("3", "down", "down"), 1.5),
    (("p", "bias-variance", "enter"), 3.5),
)


def screenshot():
    with Terminal(size=(120, 40)) as terminal:
        terminal.wait_for("converged")
        terminal.watch(0.5)
        image_of(terminal.screen).save(DOCS / "screenshot.png", optimize=True)


def animation():
    frames = []
    with Terminal("--fps", "8", size=(96, 28)) as terminal:
        terminal.wait_for("running")
        for keys, seconds in TOUR:
            terminal.type(*keys)
            for _ in range(round(seconds / FRAME_SECONDS)):
                terminal.watch(FRAME_SECONDS)
                while terminal.read(0.004):  # the rest of a frame
                    pass
                frames.append(image_of(terminal.screen))
    # One palette for all, so that a frame stores only what changed.
    samples = frames[::12]
    mosaic = Image.new("RGB", (frames[0].width, frames[0].height * len(samples)))
    for index, frame in enumerate(samples):
        mosaic.paste(frame, (0, index * frame.height))
    colours = mosaic.quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=1)
    first, *rest = (f.quantize(palette=colours, dither=Image.Dither.NONE) for f in frames)
    first.save(
        DOCS / "tour.gif", save_all=True, append_images=rest, duration=1000 * FRAME_SECONDS, loop=0
    )


if __name__ == "__main__":
    screenshot()
    animation()
