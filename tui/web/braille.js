// The plots' curves are braille. Few monospaced fonts have it, and another font's dots do not fill
// a cell evenly, so they are drawn here. The terminal draws box and block characters itself.

const BLANK = 0x2800;
// The bit of each dot, by row and column.
const BITS = [[0, 3], [1, 4], [2, 5], [6, 7]];
const DIAMETER = 0.7; // as a fraction of the distance between dots

export function drawBrailleAsDots(terminal) {
  const { fillText } = CanvasRenderingContext2D.prototype;
  CanvasRenderingContext2D.prototype.fillText = function (text, left, bottom, ...rest) {
    const dots = text.charCodeAt(0) - BLANK;
    if (!(dots >= 0 && dots <= 0xff)) return fillText.call(this, text, left, bottom, ...rest);
    const { width, height } = terminal._core._renderService.dimensions.device.cell;
    const radius = (DIAMETER * width) / 4;
    for (const [row, bits] of BITS.entries()) {
      for (const [column, bit] of bits.entries()) {
        if (!(dots & (1 << bit))) continue;
        const x = left + ((column + 0.5) * width) / 2;
        const y = bottom - height + ((row + 0.5) * height) / 4;
        this.beginPath();
        this.arc(x, y, radius, 0, 2 * Math.PI);
        this.fill();
      }
    }
  };
}
