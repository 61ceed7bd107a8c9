// What the map and each entity look like, and what lies under the cursor.

/** @import { Ray, Vec3 } from "./math.js" */
/** @import { Color, Content, Description, Label, Look, Shape } from "./protocol.js" */
/** @import { Renderer } from "./renderer.js" */
/** @import { Geometry } from "./shapes.js" */
/** @import { Entity } from "./world.js" */
import { add, compose, hitBox, hitTriangle, mix, multiply, subtract, transform, turn, unit } from "./math.js";
import { poseNodes } from "./parts.js";
import { FINISH } from "./shaders.js";
import { BOX, CYLINDER, RING, SPHERE, capsule } from "./shapes.js";

/**
 * A piece with no colour takes its entity's. `bounds` places the unit cube around all the pieces.
 * @typedef {{ geometry: Geometry, matrix: number[], color?: Color, node?: number }} Piece
 * @typedef {{ pieces: Piece[], bounds: number[], look: Look, labels?: { label: Label, at: Vec3 }[] }} Model
 */

/** @type {Color} */
const GRASS = [0.47, 0.64, 0.42, 1];
/** @type {Color} */
const FIELD = [0.15, 0.5, 1, 1];
/** @type {Color} */
const INK = [0.08, 0.1, 0.16, 1];
/** @type {Color[]} For players whose gamemode gives them no colour. */
const SHIRTS = [[0.98, 0.62, 0.3, 1], [0.4, 0.7, 0.98, 1], [0.9, 0.5, 0.7, 1], [0.65, 0.56, 0.95, 1], [0.98, 0.84, 0.4, 1], [0.36, 0.82, 0.76, 1]];

export class Stage {
  /** @type {Vec3} */
  sun = [0, -1, 0];
  shadows = false;
  /** @type {Map<string, Model>} */
  #models = new Map();
  /** @type {WeakMap<Description, Model>} For entities whose parts have changed. */
  #ownModels = new WeakMap();
  /** @type {Piece[] | null} `null` is flat ground. */
  #map = [];

  /** @param {Content} content */
  load({ sun, shadows, map, looks, meshes }) {
    [this.sun, this.shadows] = [unit(sun), shadows];
    /** @type {(parts: NonNullable<Content["map"]>) => Piece[]} */
    const pieces = (parts) => parts.map(({ mesh, matrix, node }) => ({ geometry: meshes[mesh], matrix, color: meshes[mesh].color, node }));
    this.#ownModels = new WeakMap();
    this.#map = map && pieces(map);
    for (const [name, look] of Object.entries(looks)) {
      // An entity's colour is that of its first mesh.
      const parts = pieces(look.parts ?? []).map((piece, index) => (index === 0 ? { ...piece, color: undefined } : piece));
      this.#models.set(name, look.shape ? shapeModel(look, look.shape) : sceneModel(look, parts));
    }
  }

  /** @param {Entity} entity */
  modelOf({ about }) {
    const model = this.#models.get(about.look);
    if (!model || !about.parts) return model;
    const own = this.#ownModels.get(about) ?? rearranged(model, about.parts);
    this.#ownModels.set(about, own);
    return own;
  }

  /**
   * The labels on an entity's parts, and where in the world those parts are.
   * @param {Entity} entity
   */
  labelsOnParts(entity) {
    return (this.modelOf(entity)?.labels ?? []).map(({ label, at }) => ({ label, position: transform(placementOf(entity), at) }));
  }

  /** @param {Entity} entity */
  lookOf(entity) {
    return this.#models.get(entity.about.look)?.look ?? {};
  }

  /**
   * The centre of an entity's bounds, their height, and the width of a circle around them.
   * @param {Entity} entity
   * @returns {{ centre: Vec3, height: number, width: number }}
   */
  measure(entity) {
    const box = this.#boundsOf(entity);
    const length = (/** @type {number} */ column) => Math.hypot(...box.slice(column, column + 3));
    return { centre: transform(box, [0, 0, 0]), height: length(4), width: Math.hypot(length(0), length(8)) };
  }

  /**
   * @param {Renderer} renderer
   * @param {Iterable<Entity>} entities
   * @param {Vec3} focus
   */
  draw(renderer, entities, focus) {
    if (!this.#map) renderer.add(BOX, compose([focus[0], -0.5, focus[2]], [500, 1, 500]), GRASS, FINISH.terrain);
    for (const { geometry, matrix, color = GRASS } of this.#map ?? []) renderer.add(geometry, matrix, color, FINISH.terrain);
    for (const entity of entities) {
      const [model, color] = [this.modelOf(entity), colorOf(entity)];
      if (model && color) {
        const placement = placementOf(entity);
        for (const piece of model.pieces) renderer.add(piece.geometry, multiply(placement, piece.matrix), piece.color ?? color);
      }
      if (entity.about.held) {
        const { centre, height, width } = this.measure(entity);
        const across = Math.hypot(height, width) + 0.6;
        renderer.add(SPHERE, compose(centre, [across, across, across]), FIELD, FINISH.field);
      }
    }
  }

  /**
   * Draws a ring around an entity's foot.
   * @param {Renderer} renderer
   * @param {Entity} entity
   * @param {Color} color
   */
  encircle(renderer, entity, color) {
    const { centre, height, width } = this.measure(entity);
    drawRing(renderer, add(centre, [0, -height / 2, 0]), width + 0.4, color);
  }

  /**
   * The first visible entity that a ray meets, unless the map is in the way.
   * @param {Ray} ray
   * @param {Iterable<Entity>} entities
   * @returns {Entity | undefined}
   */
  pick(ray, entities) {
    let [nearest, found] = [Infinity, /** @type {Entity | undefined} */ (undefined)];
    for (const entity of entities) {
      const along = colorOf(entity) ? hitBox(ray, this.#boundsOf(entity)) : Infinity;
      if (along < nearest) [nearest, found] = [along, entity];
    }
    // A little slack, for what lies flush with the ground.
    return found && nearest <= this.#toMap(ray) + 0.02 ? found : undefined;
  }

  /**
   * Where a ray meets the map, or else the level y = 0.
   * @param {Ray} ray
   * @returns {Vec3}
   */
  ground(ray) {
    const nearest = this.#toMap(ray);
    return add(ray.origin, ray.direction, nearest < Infinity ? nearest : -ray.origin[1] / ray.direction[1]);
  }

  /** @param {Ray} ray */
  #toMap(ray) {
    let nearest = this.#map ? Infinity : -ray.origin[1] / ray.direction[1];
    for (const { geometry, matrix } of this.#map ?? []) {
      const points = geometry.vertices.map((vertex) => transform(matrix, vertex));
      for (const [a, b, c] of geometry.triangles) nearest = Math.min(nearest, hitTriangle(ray, points[a], points[b], points[c]));
    }
    return nearest;
  }

  /** @param {Entity} entity */
  #boundsOf(entity) {
    const model = this.modelOf(entity);
    return model ? multiply(placementOf(entity), model.bounds) : placementOf(entity);
  }
}

/**
 * @param {Renderer} renderer
 * @param {Vec3} centre
 * @param {number} width
 * @param {Color} color
 */
export function drawRing(renderer, centre, width, color) {
  renderer.add(RING, compose(add(centre, [0, 0.07, 0]), [width, 1, width]), color, FINISH.marker);
}

/** A carried thing has its carrier's position, where the carrier would hide it. */
const CARRIED_HEIGHT = 1.3;

/** @type {(entity: Entity) => number[]} */
const placementOf = ({ position, yaw, about }) =>
  compose(about.carried ? add(position, [0, CARRIED_HEIGHT, 0]) : position, about.scale ?? [1, 1, 1], about.rotation ?? turn(yaw));

/** @type {(entity: Entity) => Color | undefined} */
function colorOf({ about }) {
  if (about.color || about.look !== "character") return about.color;
  return SHIRTS[[...(about.player ?? "")].reduce((sum, letter) => sum + letter.charCodeAt(0), 0) % SHIRTS.length];
}

/** @type {(look: Look, shape: Shape) => Model} */
function shapeModel(look, { form, size }) {
  const bounds = compose([0, 0, 0], size);
  const geometry = form === "capsule" ? capsule(size[0] / size[1]) : ({ sphere: SPHERE, cylinder: CYLINDER }[form] ?? BOX);
  /** @type {Piece[]} */
  const pieces = [{ geometry, matrix: bounds }];
  // Eyes show which way a creature faces.
  for (const side of look.kind === "creature" ? [-1, 1] : []) {
    const eye = Math.min(...size) * 0.2;
    const at = transform(bounds, [side * 0.2, form === "sphere" ? 0.18 : 0.27, { box: -0.5, sphere: -0.4 }[form] ?? -0.43]);
    pieces.push({ geometry: SPHERE, matrix: compose(at, [eye, eye * 1.3, eye]), color: INK });
  }
  return { pieces, bounds, look };
}

/** @type {(look: Look, pieces: Piece[]) => Model} */
function sceneModel(look, pieces) {
  const points = pieces.flatMap(({ geometry, matrix }) => geometry.vertices.map((vertex) => transform(matrix, vertex)));
  const [least, most] = [Math.min, Math.max].map((pick) =>
    points.reduce((a, b) => [pick(a[0], b[0]), pick(a[1], b[1]), pick(a[2], b[2])], points[0] ?? [0, 0, 0]),
  );
  
  return { pieces, bounds: compose(mix(least, most, 0.5), add(subtract(most, least), [0.01, 0.01, 0.01])), look };
}

/** @type {(model: Model, changes: NonNullable<Description["parts"]>) => Model} */
function rearranged({ look, pieces }, changes) {
  const nodes = poseNodes(look.nodes ?? [], changes);
  const left = pieces.flatMap((piece) => {
    const node = nodes[piece.node ?? 0];
    return node ? [{ ...piece, matrix: node.matrix, color: node.paint ?? piece.color }] : [];
  });
  const labels = changes.flatMap(({ node, label }) => (label && nodes[node] ? [{ label, at: transform(nodes[node].matrix, [0, 0, 0]) }] : []));
  return { ...sceneModel(look, left), labels };
}
