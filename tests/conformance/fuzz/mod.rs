//! Seeded nonsense, aimed at what a mod or a file can send. Each fault that it has found has a small
//! test of its own beside the rule that it broke.

mod imports;
mod recordings;
