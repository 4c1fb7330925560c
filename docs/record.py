"""Record the screenshot and the animation from the real app: make docs"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

DOCS = Path(__file__).parent
sys.path.insert(0, str(DOCS.parent / "tests"))
from support.pictures import image_of  # noqa: E402
from support.terminal import Terminal  # noqa: E402

FRAME_SECONDS = 0.125
TOUR = (  # keys, and seconds to watch
    ((), 3),
    (("p", "playground", "enter"), 5),
    (("p", "digits-network", "enter"), 3),
    (("p", "descent-paths", "enter"), 4),
    (("p", "tree-diagram", "enter"), 3),
    (("p", "clouds-of-fits", "enter"), 2.5),
    (("g", "svm", "enter"), 2.5),
    (("a",), 3.5),
    (("g", "leave", "enter", "p", "paint", "enter"), 0.75),
    (([(14, 14), (18, 9), (30, 7), (42, 9), (46, 14)],), 0.75),
    (("b", [(32, 12), (36, 18), (50, 20), (62, 18), (68, 11)]), 3),
)


def screenshot():
    with Terminal("--preset", "moons-svm", "--tui", size=(120, 40)) as terminal:
        terminal.wait_for("converged")
        terminal.watch(0.5)
        image_of(terminal.screen).save(DOCS / "screenshot.png", optimize=True)


def animation():
    frames = []
    with (
        TemporaryDirectory() as home,
        Terminal("--fps", "8", size=(88, 28), environment={"FITSCOPE_HOME": home}) as terminal,
    ):
        terminal.wait_for("running")
        for keys, seconds in TOUR:
            for key in keys:  # a list of cells is a drag
                terminal.drag(*key) if isinstance(key, list) else terminal.type(key)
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
