// Draws instances of meshes with WebGL 2, lit by one sun that casts shadows.

/** @import { Camera } from "./camera.js" */
/** @import { Vec3 } from "./math.js" */
/** @import { Color } from "./protocol.js" */
/** @import { Geometry } from "./shapes.js" */
import { fit } from "./dom.js";
import { add, axes, dot, orthographic } from "./math.js";
import { DEPTH_ONLY, FINISH, FRAGMENT, VERTEX } from "./shaders.js";

const SHADOW_PIXELS = 2048;
/** A matrix and a colour. */
const INSTANCE_FLOATS = 20;

export class Renderer {
  #canvas;
  #gl;
  #scenePass;
  #shadowPass;
  #shadowTarget;
  #instanceBuffer;
  /** @type {WeakMap<Geometry, WebGLVertexArrayObject>} */
  #uploaded = new WeakMap();
  /** @type {Map<Geometry, number[]>[]} This frame's instances, by finish. */
  #queues = Object.values(FINISH).map(() => new Map());

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {WebGL2RenderingContext} gl
   */
  constructor(canvas, gl) {
    this.#canvas = canvas;
    this.#gl = gl;
    this.#scenePass = link(gl, FRAGMENT);
    this.#shadowPass = link(gl, DEPTH_ONLY);
    this.#instanceBuffer = gl.createBuffer();

    const depths = gl.createTexture();
    gl.bindTexture(gl.TEXTURE_2D, depths);
    gl.texStorage2D(gl.TEXTURE_2D, 1, gl.DEPTH_COMPONENT24, SHADOW_PIXELS, SHADOW_PIXELS);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_COMPARE_MODE, gl.COMPARE_REF_TO_TEXTURE);
    this.#shadowTarget = gl.createFramebuffer();
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.#shadowTarget);
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.DEPTH_ATTACHMENT, gl.TEXTURE_2D, depths, 0);

    gl.enable(gl.DEPTH_TEST);
    // Of two surfaces in one plane, the later is seen.
    gl.depthFunc(gl.LEQUAL);
    gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
  }

  /**
   * Queues one instance for the next `draw`.
   * @param {Geometry} geometry
   * @param {number[]} matrix
   * @param {Color} color
   * @param {number} finish
   */
  add(geometry, matrix, color, finish = FINISH.solid) {
    const queue = this.#queues[color[3] < 1 && finish < FINISH.glass ? FINISH.glass : finish];
    const instances = queue.get(geometry) ?? [];
    instances.push(...matrix, ...color);
    queue.set(geometry, instances);
  }

  /**
   * @param {Camera} camera
   * @param {Vec3} sun the way that its light travels
   * @param {boolean} shadows
   * @param {number} time in seconds
   */
  draw(camera, sun, shadows, time) {
    const gl = this.#gl;
    const radius = Math.ceil(camera.reach / 8) * 8;
    const texel = (2 * radius) / SHADOW_PIXELS;
    // Moving the sun's view by whole texels keeps the edges of shadows still.
    const centre = axes(sun).reduce((point, axis) => add(point, axis, -(dot(point, axis) % texel)), camera.focus);
    const sunView = orthographic(centre, sun, [radius, radius, 200]);

    gl.bindFramebuffer(gl.FRAMEBUFFER, this.#shadowTarget);
    gl.viewport(0, 0, SHADOW_PIXELS, SHADOW_PIXELS);
    gl.depthMask(true);
    gl.disable(gl.BLEND);
    gl.clear(gl.DEPTH_BUFFER_BIT);
    gl.useProgram(this.#shadowPass);
    gl.uniformMatrix4fv(gl.getUniformLocation(this.#shadowPass, "view"), false, sunView);
    if (shadows) this.#queues.slice(0, FINISH.glass).forEach((queue) => this.#drawQueue(queue));

    fit(this.#canvas);
    gl.bindFramebuffer(gl.FRAMEBUFFER, null);
    gl.viewport(0, 0, this.#canvas.width, this.#canvas.height);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    gl.useProgram(this.#scenePass);
    const uniform = (/** @type {string} */ name) => gl.getUniformLocation(this.#scenePass, name);
    gl.uniformMatrix4fv(uniform("view"), false, camera.matrix);
    gl.uniformMatrix4fv(uniform("sunView"), false, sunView);
    gl.uniform3fv(uniform("sun"), sun);
    gl.uniform3fv(uniform("forward"), camera.forward);
    gl.uniform1f(uniform("time"), time % (200 * Math.PI));
    gl.uniform1f(uniform("shadowTexel"), texel);
    this.#queues.forEach((queue, finish) => {
      if (finish === FINISH.glass) {
        gl.depthMask(false);
        gl.enable(gl.BLEND);
      }
      gl.uniform1i(uniform("finish"), finish);
      this.#drawQueue(queue);
      queue.clear();
    });
  }

  /** @param {Map<Geometry, number[]>} queue */
  #drawQueue(queue) {
    const gl = this.#gl;
    for (const [geometry, instances] of queue) {
      gl.bindVertexArray(this.#uploaded.get(geometry) ?? this.#upload(geometry));
      gl.bindBuffer(gl.ARRAY_BUFFER, this.#instanceBuffer);
      gl.bufferData(gl.ARRAY_BUFFER, new Float32Array(instances), gl.STREAM_DRAW);
      gl.drawElementsInstanced(gl.TRIANGLES, geometry.triangles.length * 3, gl.UNSIGNED_INT, 0, instances.length / INSTANCE_FLOATS);
    }
  }

  /** @param {Geometry} geometry */
  #upload(geometry) {
    const gl = this.#gl;
    const layout = gl.createVertexArray();
    gl.bindVertexArray(layout);
    [geometry.vertices, geometry.normals].forEach((vectors, location) => {
      if (!vectors) return;
      gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
      gl.bufferData(gl.ARRAY_BUFFER, new Float32Array(vectors.flat()), gl.STATIC_DRAW);
      gl.enableVertexAttribArray(location);
      gl.vertexAttribPointer(location, 3, gl.FLOAT, false, 0, 0);
    });
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, gl.createBuffer());
    gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, new Uint32Array(geometry.triangles.flat()), gl.STATIC_DRAW);
    gl.bindBuffer(gl.ARRAY_BUFFER, this.#instanceBuffer);
    for (let column = 0; column < INSTANCE_FLOATS / 4; column++) {
      gl.enableVertexAttribArray(2 + column);
      gl.vertexAttribPointer(2 + column, 4, gl.FLOAT, false, INSTANCE_FLOATS * 4, column * 16);
      gl.vertexAttribDivisor(2 + column, 1);
    }
    this.#uploaded.set(geometry, layout);
    return layout;
  }
}

/**
 * @param {WebGL2RenderingContext} gl
 * @param {string} fragment
 * @returns {WebGLProgram}
 */
function link(gl, fragment) {
  const program = gl.createProgram();
  for (const [kind, source] of /** @type {const} */ ([[gl.VERTEX_SHADER, VERTEX], [gl.FRAGMENT_SHADER, fragment]])) {
    const shader = /** @type {WebGLShader} */ (gl.createShader(kind));
    gl.shaderSource(shader, source);
    gl.compileShader(shader);
    if (!gl.getShaderParameter(shader, gl.COMPILE_STATUS)) throw new Error(`shader: ${gl.getShaderInfoLog(shader)}`);
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  return program;
}
