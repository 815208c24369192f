// Paints a picture (figures/maps.py) on a canvas, at the screen's resolution.
const SOLID = 0xffa09a96; // grey, as little-endian RGBA
const JUMP = -128;
const DASHES = [[], [6, 4], [2, 3]];

// The cell that holds `at`, and the neighbour to blend with. `cell` is -1 outside the grid.
function locate(faces, at) {
  const count = faces.length - 1;
  if (!(at >= faces[0] && at <= faces[count])) return { cell: -1 };
  let [cell, end] = [0, count];
  while (end - cell > 1) {
    const middle = (cell + end) >> 1;
    if (faces[middle] <= at) cell = middle;
    else end = middle;
  }
  const centre = (index) => (faces[index] + faces[index + 1]) / 2;
  const other = Math.min(count - 1, Math.max(0, at < centre(cell) ? cell - 1 : cell + 1));
  return { cell, other, weight: other === cell ? 0 : (at - centre(cell)) / (centre(other) - centre(cell)) };
}

// Level 0 marks a solid. Beside one, the cell's own level stands in for it.
function levelAt(levels, rows, x, y) {
  if (x.cell < 0 || y.cell < 0) return 0;
  const own = levels[x.cell * rows + y.cell];
  if (!own) return 0;
  const above = levels[x.cell * rows + y.other] || own;
  const beside = levels[x.other * rows + y.cell] || own;
  const diagonal = levels[x.other * rows + y.other] || beside;
  const near = own + (above - own) * y.weight;
  return near + (beside + (diagonal - beside) * y.weight - near) * x.weight;
}

// Levels travel as their changes along x (live/frames.py).
function levelsOf({ values, y_faces }) {
  if (!values.levels) {
    const { changes, jumps } = values;
    const [levels, rows] = [new Uint16Array(changes.length), y_faces.length - 1];
    for (let cell = 0, jump = 0; cell < levels.length; cell++) {
      const change = changes[cell] === JUMP ? jumps[jump++] : changes[cell];
      levels[cell] = (cell < rows ? 0 : levels[cell - rows]) + change;
    }
    values.levels = levels;
  }
  return values.levels;
}

export function valueAt(picture, x, y) {
  const { x_faces, y_faces, values: { offset, step } } = picture;
  const level = levelAt(levelsOf(picture), y_faces.length - 1, locate(x_faces, x), locate(y_faces, y));
  return level ? offset + step * level : NaN;
}

export function paint(context, picture, box, ratio) {
  const [left, top, width, height] = [box.left, box.top, box.width, box.height].map((px) => Math.round(px * ratio));
  if (width <= 0 || height <= 0) return;
  const { x_faces, y_faces, values: { offset, step }, colour_range: [low, high] } = picture;
  const levels = levelsOf(picture);
  const sign = picture.side || 1;
  const [dx, dy] = [(box.x[1] - box.x[0]) / width, (box.y[1] - box.y[0]) / height];
  const axis = Math.min(height, Math.max(0, Math.round(box.y[1] / dy)));
  const [first, end] = [picture.side < 0 ? axis : 0, picture.side > 0 ? axis : height];
  if (first === end) return;

  const palette = new Uint32Array(picture.palette.buffer, picture.palette.byteOffset, 256);
  const [scale, shift] = [(255 * step) / (high - low), (255 * (offset - low)) / (high - low) + 0.5];
  const columns = Array.from({ length: width }, (_, i) => locate(x_faces, box.x[0] + (i + 0.5) * dx));
  const image = context.createImageData(width, end - first);
  const pixels = new Uint32Array(image.data.buffer);
  for (let j = first, pixel = 0; j < end; j++) {
    const row = locate(y_faces, sign * (box.y[1] - (j + 0.5) * dy));
    for (let i = 0; i < width; i++) {
      const level = levelAt(levels, y_faces.length - 1, columns[i], row);
      pixels[pixel++] = level ? palette[Math.min(255, Math.max(0, level * scale + shift)) | 0] : SOLID;
    }
  }
  context.putImageData(image, left, top + first);

  context.save();
  context.clip(new Path2D(`M${left} ${top + first}h${width}v${end - first}h${-width}z`));
  const place = (points, k) => [left + (points[k] - box.x[0]) / dx, top + (box.y[1] - sign * points[k + 1]) / dy];
  // In short paths of hairlines: a long path costs far more than its parts.
  Object.assign(context, { strokeStyle: "#fff6", lineWidth: 0.6 });
  for (let start = 0; start < (picture.edges?.length ?? 0); start += 4000) {
    context.beginPath();
    for (let k = start; k < Math.min(start + 4000, picture.edges.length); k += 4) {
      context.moveTo(...place(picture.edges, k));
      context.lineTo(...place(picture.edges, k + 2));
    }
    context.stroke();
  }
  picture.lines.forEach((points, index) => {
    context.beginPath();
    for (let k = 0, drawing = false; k < points.length; k += 2) {
      const [x, y] = place(points, k);
      context[drawing ? "lineTo" : "moveTo"](x, y);
      drawing = !Number.isNaN(x);
    }
    context.setLineDash(DASHES[index % DASHES.length].map((px) => px * ratio));
    // A dark edge keeps a white line visible on any colour.
    for (const [strokeStyle, px] of [["#0007", 2.4], ["#fff", 1.1]]) {
      Object.assign(context, { strokeStyle, lineWidth: px * ratio }).stroke();
    }
  });
  context.restore();
}
