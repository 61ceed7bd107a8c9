//! The flags of the commands that play a session in virtual time.

use roost_host::{Input, SessionOptions, scenario};

#[derive(clap::Args)]
pub struct VirtualTime {
    /// The seed of every id and random number
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Start the mods' clock at this time, such as 2027-03-01T12:00:00Z, or this far on, such as +1d
    #[arg(long, value_name = "TIME", value_parser = set_clock)]
    now: Option<Input>,
}

impl VirtualTime {
    pub fn session(&self) -> SessionOptions {
        let session = SessionOptions::default().seed(self.seed);
        self.now.clone().into_iter().fold(session, SessionOptions::before_init)
    }
}

fn set_clock(time: &str) -> Result<Input, String> {
    let input = scenario::parse_input(&format!("clock {time}"));
    Ok(input.map_err(|problem| problem.to_string())?.expect("the line is not blank"))
}
