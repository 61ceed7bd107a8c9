//! How much geometry one mod's scenes may hold, all together.

const MAX_PRIMITIVES: usize = 262_144;
const MAX_VERTICES: usize = 6_000_000;
const MAX_TRIANGLES: usize = 2_000_000;
const MAX_POSING_VALUES: usize = 24_000_000;

#[derive(Default)]
pub(super) struct Budget {
    primitives: usize,
    vertices: usize,
    triangles: usize,
    posing_values: usize,
}

impl Budget {
    /// Counts one primitive, shown `copies` times.
    pub fn show(&mut self, copies: usize, vertices: usize, triangles: usize) -> Result<(), String> {
        for (total, each, limit, what) in [
            (&mut self.primitives, 1, MAX_PRIMITIVES, "primitives"),
            (&mut self.vertices, vertices, MAX_VERTICES, "vertices"),
            (&mut self.triangles, triangles, MAX_TRIANGLES, "triangles"),
        ] {
            *total = total.saturating_add(each.saturating_mul(copies));
            if *total > limit {
                return Err(format!(
                    "the mod's scenes show more than {limit} {what}, counting each use of a mesh"
                ));
            }
        }
        Ok(())
    }

    /// Counts joints, weights or offsets that are about to be read.
    pub fn pose(&mut self, values: usize) -> Result<(), String> {
        self.posing_values = self.posing_values.saturating_add(values);
        match self.posing_values <= MAX_POSING_VALUES {
            true => Ok(()),
            false => Err(format!(
                "the mod's skins and morph targets take more than {MAX_POSING_VALUES} values to pose"
            )),
        }
    }
}
