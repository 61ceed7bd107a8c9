//! Boids on a uniform grid. `lua/src/swarm.lua` is the same algorithm.

use roost_sdk::prelude::*;
use roost_sdk::things::Token;

use crate::workloads::{ALIGNMENT, DT, NEIGHBOURHOOD, SEPARATION, SWARM_SIDE, TOP_SPEED, boid};

const CELLS: usize = (SWARM_SIDE / NEIGHBOURHOOD) as usize;

#[derive(Default)]
pub struct Swarm {
    velocities: Vec<[f32; 2]>,
    /// Position and velocity, sorted by cell, and where each cell starts among them.
    sorted: Vec<[f32; 4]>,
    starts: Vec<usize>,
}

fn cell(coordinate: f32) -> usize {
    ((coordinate / NEIGHBOURHOOD) as usize).min(CELLS - 1)
}

impl Swarm {
    pub fn scatter(tokens: &[Token]) -> Result<Self> {
        let boids: Vec<_> = (0..tokens.len()).map(boid).collect();
        let poses: Vec<_> =
            boids.iter().map(|&[x, z, ..]| Pose::new(vec3(x, 0.0, z), 0.0)).collect();
        things::write_poses(tokens, &poses)?;
        Ok(Self {
            velocities: boids.iter().map(|&[.., vx, vz]| [vx, vz]).collect(),
            sorted: boids,
            starts: Vec::new(),
        })
    }

    pub fn step(&mut self, tokens: &[Token]) -> Result {
        let mut poses = things::read_poses(tokens)?;
        self.sort(&poses);
        for (pose, velocity) in poses.iter_mut().zip(&mut self.velocities) {
            let (x, z) = (pose.position.x, pose.position.z);
            let (column, row) = (cell(x), cell(z));
            let (mut push_x, mut push_z, mut flow_x, mut flow_z, mut total) =
                (0.0, 0.0, 0.0, 0.0, 0.0);
            for row in row.saturating_sub(1)..(row + 2).min(CELLS) {
                let first = self.starts[row * CELLS + column.saturating_sub(1)];
                let end = self.starts[row * CELLS + (column + 2).min(CELLS)];
                for &[other_x, other_z, other_vx, other_vz] in &self.sorted[first..end] {
                    let (dx, dz) = (x - other_x, z - other_z);
                    let weight = NEIGHBOURHOOD * NEIGHBOURHOOD - (dx * dx + dz * dz);
                    let weight = if weight > 0.0 { weight } else { 0.0 };
                    push_x += dx * weight;
                    push_z += dz * weight;
                    flow_x += other_vx * weight;
                    flow_z += other_vz * weight;
                    total += weight;
                }
            }
            let steer = |own: f32, push: f32, flow: f32| {
                own + SEPARATION * push / total + ALIGNMENT * (flow / total - own)
            };
            let (vx, vz) = (steer(velocity[0], push_x, flow_x), steer(velocity[1], push_z, flow_z));
            let brake = TOP_SPEED / (vx * vx + vz * vz).sqrt().max(TOP_SPEED);
            *velocity = [vx * brake, vz * brake];
            let wrap = |at: f32| at - (at / SWARM_SIDE).floor() * SWARM_SIDE;
            pose.position = vec3(wrap(x + velocity[0] * DT), 0.0, wrap(z + velocity[1] * DT));
        }
        Ok(things::write_poses(tokens, &poses)?)
    }

    fn sort(&mut self, poses: &[Pose]) {
        let home = |pose: &Pose| cell(pose.position.z) * CELLS + cell(pose.position.x);
        self.starts.clear();
        self.starts.resize(CELLS * CELLS + 1, 0);
        poses.iter().for_each(|pose| self.starts[home(pose)] += 1);
        (1..self.starts.len()).for_each(|cell| self.starts[cell] += self.starts[cell - 1]);
        for (pose, &[vx, vz]) in poses.iter().zip(&self.velocities) {
            let start = &mut self.starts[home(pose)];
            *start -= 1;
            self.sorted[*start] = [pose.position.x, pose.position.z, vx, vz];
        }
    }
}
