//! Timing two things in turn, so that the machine's mood touches both alike.

use std::io::{BufRead, BufReader, Lines, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

pub type Step<'a> = &'a mut dyn FnMut() -> Result<Duration>;

/// Each side runs this many steps at a stretch, so that it is measured with its own data in cache.
const STRETCH: usize = 8;

pub fn timed<T>(work: impl FnOnce() -> T) -> (Duration, T) {
    let start = Instant::now();
    let result = work();
    (start.elapsed(), result)
}

pub fn percentile(mut times: Vec<Duration>, percent: usize) -> Duration {
    times.sort_unstable();
    times[times.len() * percent / 100]
}

/// The median time of each step.
pub fn in_turn<const N: usize>(rounds: usize, mut steps: [Step<'_>; N]) -> Result<[Duration; N]> {
    let mut times = [(); N].map(|()| Vec::new());
    for _ in 0..rounds {
        for (step, times) in steps.iter_mut().zip(&mut times) {
            for _ in 0..STRETCH {
                times.push(step()?);
            }
        }
    }
    Ok(times.map(|times| percentile(times, 50)))
}

pub fn report(name: &str, ours: Duration, theirs: Duration) {
    println!("{name} {:.3}", ours.div_duration_f64(theirs));
    eprintln!("    {ours:.2?} against {theirs:.2?}");
}

/// Fails unless both sides did the same work.
pub fn check_agreement(ours: &[f32], theirs: &[f32]) -> Result<()> {
    ensure!(
        !ours.is_empty() && ours.len() == theirs.len(),
        "{} numbers against {}",
        ours.len(),
        theirs.len()
    );
    let worst =
        ours.iter().zip(theirs).map(|(a, b)| (a - b).abs()).max_by(f32::total_cmp).unwrap_or(0.0);
    ensure!(worst <= 1e-3, "after one step the two sides are {worst} apart");
    Ok(())
}

/// A Lua peer, in a process of its own.
pub struct Peer {
    process: Child,
    answers: Lines<BufReader<ChildStdout>>,
    /// The x and z of everything after its first step.
    pub first_step: Vec<f32>,
}

impl Peer {
    pub fn start(program: &Path, workload: &str) -> Result<Self> {
        let mut process = Command::new(program)
            .arg(workload)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let answers = BufReader::new(process.stdout.take().context("no pipe")?).lines();
        let mut peer = Self { process, answers, first_step: Vec::new() };
        peer.first_step =
            peer.ask()?.split(' ').skip(1).map(str::parse).collect::<Result<_, _>>()?;
        Ok(peer)
    }

    fn ask(&mut self) -> Result<String> {
        writeln!(self.process.stdin.as_ref().context("no pipe")?)?;
        Ok(self.answers.next().context("the peer stopped")??)
    }

    pub fn step(&mut self) -> Result<Duration> {
        Ok(Duration::from_nanos(self.ask_on_this_core()?.parse()?))
    }

    /// Woken on the other core of a virtual machine, a peer ran at half its speed.
    #[cfg(target_os = "linux")]
    fn ask_on_this_core(&mut self) -> Result<String> {
        use nix::sched::{CpuSet, sched_getaffinity, sched_getcpu, sched_setaffinity};
        use nix::unistd::Pid;

        let (this_thread, peer) = (Pid::from_raw(0), Pid::from_raw(self.process.id().try_into()?));
        let (allowed, mut this_core) = (sched_getaffinity(this_thread)?, CpuSet::new());
        this_core.set(sched_getcpu()?)?;
        sched_setaffinity(this_thread, &this_core)?;
        sched_setaffinity(peer, &this_core)?;
        let answer = self.ask();
        sched_setaffinity(this_thread, &allowed)?;
        answer
    }

    #[cfg(not(target_os = "linux"))]
    fn ask_on_this_core(&mut self) -> Result<String> {
        self.ask()
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        // Waiting closes its input, at which it ends.
        let _ = self.process.wait();
    }
}
