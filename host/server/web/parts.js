// A scene's nodes as one entity has them, once mods have moved, painted or removed some.

/** @import { ChangedPart, Color, SceneNode } from "./protocol.js" */
import { multiply } from "./math.js";

/** @typedef {{ matrix: number[], paint?: Color } | undefined} PosedNode Relative to the entity. A removed one is undefined. */

/**
 * @param {SceneNode[]} nodes parents before their children
 * @param {ChangedPart[]} changes
 * @returns {PosedNode[]}
 */
export function poseNodes(nodes, changes) {
  const changed = new Map(changes.map((change) => [change.node, change]));
  /** @type {PosedNode[]} */
  const posed = [];
  for (const [index, { matrix, parent }] of nodes.entries()) {
    const [change, above] = [changed.get(index), parent === null ? undefined : posed[parent]];
    const own = change?.matrix ?? matrix;
    const isGone = change?.removed || (parent !== null && !above);
    posed.push(isGone ? undefined : { matrix: above ? multiply(above.matrix, own) : own, paint: change?.color ?? above?.paint });
  }
  return posed;
}
