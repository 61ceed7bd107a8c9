// The GLSL for the scene and for its shadows.

/** How a surface is shaded. The last two, and `glass`, are drawn over the rest. */
export const FINISH = { solid: 0, terrain: 1, glass: 2, field: 3, marker: 4 };

export const VERTEX = `#version 300 es
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in mat4 model;
layout(location = 6) in vec4 color;
uniform mat4 view, sunView;
out vec3 place, facing, inSun;
out vec4 paint;

void main() {
  vec4 world = model * vec4(position, 1.0);
  vec3 stretch = vec3(dot(model[0], model[0]), dot(model[1], model[1]), dot(model[2], model[2]));
  place = world.xyz;
  facing = mat3(model) * (normal / stretch);
  inSun = (sunView * world).xyz * 0.5 + 0.5;
  paint = color;
  gl_Position = view * world;
}`;

export const DEPTH_ONLY = `#version 300 es
void main() {}`;

export const FRAGMENT = `#version 300 es
precision highp float;
uniform highp sampler2DShadow shadows;
uniform mat4 sunView;
uniform vec3 sun, forward;
uniform float time, shadowTexel;
uniform int finish;
in vec3 place, facing, inSun;
in vec4 paint;
out vec4 pixel;

float sunlight(vec3 normal) {
  // Looking from just off the surface keeps it from shadowing itself.
  vec3 at = inSun + mat3(sunView) * normal * shadowTexel * 1.2;
  float step = 0.7 / float(textureSize(shadows, 0).x);
  float lit = texture(shadows, at + vec3(step, step, 0)) + texture(shadows, at + vec3(-step, step, 0))
    + texture(shadows, at + vec3(step, -step, 0)) + texture(shadows, at + vec3(-step, -step, 0));
  return any(greaterThan(abs(at - 0.5), vec3(0.5))) ? 1.0 : lit / 4.0;
}

void main() {
  vec3 face = cross(dFdx(place), dFdy(place));
  vec3 normal = normalize(dot(facing, facing) > 0.0 ? facing : face);
  float rim = 1.0 - abs(dot(normal, forward));
  vec4 result = paint;

  if (finish == ${FINISH.field}) {
    float ripple = smoothstep(0.75, 1.0, sin(normal.y * 14.0 - time * 4.0));
    float gleam = pow(max(dot(normal, normalize(vec3(0.1, 1, 0.5) - forward)), 0.0), 60.0);
    result = vec4(mix(paint.rgb, vec3(0.8, 0.95, 1), rim * rim + gleam), 0.3 + 0.65 * rim * rim + 0.1 * ripple + 0.4 * gleam);
  } else if (finish != ${FINISH.marker}) {
    vec3 albedo = pow(paint.rgb, vec3(2.2));
    if (finish == ${FINISH.terrain}) {
      // Faint two-metre tiles give the eye something to judge distance and speed by.
      vec2 tile = clamp(sin(place.xz * 1.5708 + 0.001) / (fwidth(place.xz) * 1.5708 + 1e-5), -1.0, 1.0);
      albedo *= 1.0 + 0.04 * tile.x * tile.y * smoothstep(0.7, 0.9, normal.y);
    }
    vec3 sky = mix(vec3(0.2, 0.2, 0.24), vec3(0.4, 0.46, 0.58), normal.y * 0.5 + 0.5) + 0.1 * max(normal.z, 0.0);
    vec3 light = sky + vec3(0.82, 0.72, 0.54) * sqrt(max(dot(normal, -sun), 0.0)) * sunlight(normal);
    result.rgb = pow(albedo * light, vec3(1.0 / 2.2));
  }
  result = clamp(result, 0.0, 1.0);
  pixel = vec4(result.rgb * result.a, result.a);
}`;
