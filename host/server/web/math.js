// Vectors, and column-major 4 × 4 matrices.

/**
 * @typedef {[number, number, number]} Vec3
 * @typedef {[number, number, number, number]} Quat
 * @typedef {{ origin: Vec3, direction: Vec3 }} Ray
 */

/** @type {(a: Vec3, b: Vec3, times?: number) => Vec3} */
export const add = (a, b, times = 1) => [a[0] + b[0] * times, a[1] + b[1] * times, a[2] + b[2] * times];

/** @type {(a: Vec3, b: Vec3) => Vec3} */
export const subtract = (a, b) => add(a, b, -1);

/** @type {(a: Vec3, b: Vec3, share: number) => Vec3} */
export const mix = (a, b, share) => add(a, subtract(b, a), share);

/** @type {(a: Vec3, b: Vec3) => number} */
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

/** @type {(a: Vec3, b: Vec3) => Vec3} */
export const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];

/** @type {(a: Vec3, b: Vec3) => number} */
export const distance = (a, b) => Math.hypot(...subtract(a, b));

/** @type {(a: Vec3) => Vec3} */
export const unit = (a) => add([0, 0, 0], a, 1 / (Math.hypot(...a) || 1));

/** @type {(value: number, least: number, most: number) => number} */
export const clamp = (value, least, most) => Math.max(least, Math.min(most, value));

/** @type {(yaw: number) => Quat} */
export const turn = (yaw) => [0, Math.sin(yaw / 2), 0, Math.cos(yaw / 2)];

/** @type {(position: Vec3, scale: Vec3, rotation?: Quat) => number[]} */
export function compose(position, [a, b, c], [x, y, z, w] = [0, 0, 0, 1]) {
  return [
    a * (1 - 2 * (y * y + z * z)), a * 2 * (x * y + z * w), a * 2 * (x * z - y * w), 0,
    b * 2 * (x * y - z * w), b * (1 - 2 * (x * x + z * z)), b * 2 * (y * z + x * w), 0,
    c * 2 * (x * z + y * w), c * 2 * (y * z - x * w), c * (1 - 2 * (x * x + y * y)), 0,
    ...position, 1,
  ];
}

/** @type {(a: number[], b: number[]) => number[]} */
export function multiply(a, b) {
  return a.map((_, index) => {
    const row = index % 4;
    const column = index - row;
    return a[row] * b[column] + a[row + 4] * b[column + 1] + a[row + 8] * b[column + 2] + a[row + 12] * b[column + 3];
  });
}

/** @type {(m: number[], point: Vec3) => Vec3} */
export const transform = (m, [x, y, z]) => [
  m[0] * x + m[4] * y + m[8] * z + m[12],
  m[1] * x + m[5] * y + m[9] * z + m[13],
  m[2] * x + m[6] * y + m[10] * z + m[14],
];

/**
 * The right and up of one who looks along `forward`.
 * @type {(forward: Vec3) => [Vec3, Vec3]}
 */
export function axes(forward) {
  const right = unit(cross(forward, Math.abs(forward[1]) > 0.999 ? [0, 0, -1] : [0, 1, 0]));
  return [right, cross(right, forward)];
}

/**
 * A parallel projection along `forward` of the box about `centre` with these half sizes.
 * @type {(centre: Vec3, forward: Vec3, half: Vec3) => number[]}
 */
export function orthographic(centre, forward, half) {
  const rows = [...axes(forward), forward].map((axis, index) => add([0, 0, 0], axis, 1 / half[index]));
  return [...[0, 1, 2].flatMap((column) => [...rows.map((row) => row[column]), 0]), ...rows.map((row) => -dot(row, centre)), 1];
}

/**
 * How far along a ray it meets a triangle, or Infinity.
 * @type {(ray: Ray, a: Vec3, b: Vec3, c: Vec3) => number}
 */
export function hitTriangle({ origin, direction }, a, b, c) {
  const [ab, ac, from] = [subtract(b, a), subtract(c, a), subtract(origin, a)];
  const [p, q] = [cross(direction, ac), cross(from, ab)];
  const area = dot(ab, p);
  const [u, v] = [dot(from, p) / area, dot(direction, q) / area];
  return u >= 0 && v >= 0 && u + v <= 1 ? dot(ac, q) / area : Infinity;
}

/**
 * How far along a ray it enters the unit cube as `matrix` places it, or Infinity.
 * @type {(ray: Ray, matrix: number[]) => number}
 */
export function hitBox({ origin, direction }, m) {
  const from = subtract(origin, [m[12], m[13], m[14]]);
  let [enter, leave] = [-Infinity, Infinity];
  for (const column of [0, 4, 8]) {
    /** @type {Vec3} */
    const edge = [m[column], m[column + 1], m[column + 2]];
    const ends = [-0.5, 0.5].map((side) => (side * dot(edge, edge) - dot(from, edge)) / dot(direction, edge));
    [enter, leave] = [Math.max(enter, Math.min(...ends)), Math.min(leave, Math.max(...ends))];
  }
  return enter <= leave ? enter : Infinity;
}
