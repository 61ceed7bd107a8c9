// Triangles for the built-in shapes, each fitting the unit cube.

/** @import { Vec3 } from "./math.js" */

/**
 * Where `normals` is missing, each face is shaded flat.
 * @typedef {{ vertices: Vec3[], triangles: Vec3[], normals?: Vec3[] }} Geometry
 */

const SEGMENTS = 20;
const RINGS_PER_CAP = 6;

/**
 * Spins an outline about the Y axis.
 * @param {[number, number, number, number][]} outline radius and height, then the normal's
 * @returns {Geometry}
 */
function lathe(outline) {
  /** @type {Required<Geometry>} */
  const geometry = { vertices: [], triangles: [], normals: [] };
  outline.forEach(([radius, y, outward, upward], ring) => {
    for (let segment = 0; segment < SEGMENTS; segment++) {
      const angle = (segment / SEGMENTS) * 2 * Math.PI;
      geometry.vertices.push([radius * Math.cos(angle), y, radius * Math.sin(angle)]);
      geometry.normals.push([outward * Math.cos(angle), upward, outward * Math.sin(angle)]);
      const [here, next] = [ring * SEGMENTS + segment, ring * SEGMENTS + ((segment + 1) % SEGMENTS)];
      if (ring > 0) geometry.triangles.push([here - SEGMENTS, here, next], [here - SEGMENTS, next, next - SEGMENTS]);
    }
  });
  return geometry;
}

/**
 * @param {number} girth its width over its height
 * @returns {Geometry}
 */
export function capsule(girth) {
  return lathe(
    [-1, 1].flatMap((side) =>
      Array.from({ length: RINGS_PER_CAP + 1 }, (_, ring) => {
        const angle = ((ring / RINGS_PER_CAP + Math.min(side, 0)) * Math.PI) / 2;
        const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
        return /** @type {[number, number, number, number]} */ ([cos / 2, (side * (1 - girth) + sin * girth) / 2, cos, sin / girth]);
      }),
    ),
  );
}

export const SPHERE = capsule(1);

export const CYLINDER = lathe([
  [0, -0.5, 0, -1], [0.5, -0.5, 0, -1], [0.5, -0.5, 1, 0], [0.5, 0.5, 1, 0], [0.5, 0.5, 0, 1], [0, 0.5, 0, 1],
]);

export const RING = lathe([[0.5, 0, 0, 1], [0.42, 0, 0, 1]]);

/** @type {Geometry} */
export const BOX = {
  vertices: [0, 1, 2, 3, 4, 5, 6, 7].map((corner) => [(corner & 1) - 0.5, ((corner >> 1) & 1) - 0.5, (corner >> 2) - 0.5]),
  triangles: [
    [0, 2, 3], [0, 3, 1], [4, 5, 7], [4, 7, 6], [0, 1, 5], [0, 5, 4],
    [2, 6, 7], [2, 7, 3], [0, 4, 6], [0, 6, 2], [1, 3, 7], [1, 7, 5],
  ],
};
