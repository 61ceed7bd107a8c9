//! The flags of the commands that play a session in virtual time.

use roost_host::SessionOptions;

#[derive(clap::Args)]
pub struct VirtualTime {
    /// The seed of every id and random number
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

impl VirtualTime {
    pub fn session(&self) -> SessionOptions {
        SessionOptions::default().seed(self.seed)
    }
}
