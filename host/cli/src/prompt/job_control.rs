//! Sharing the terminal with a shell that has job control.

use std::fs::File;
use std::io::{self, Write};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use nix::sys::signal::{SigSet, Signal, killpg};
use nix::sys::termios::{SetArg, Termios, tcgetattr, tcsetattr};
use nix::unistd::{getpgrp, tcgetpgrp};

use crate::terminal::Stdout;

const MOMENT: Duration = Duration::from_millis(100);

/// From now on, the terminal cannot stop the process for what this thread, or any that it starts,
/// does in the background. A read fails instead.
pub fn keep_running_in_background() -> io::Result<()> {
    Ok(SigSet::from_iter([Signal::SIGTTIN, Signal::SIGTTOU]).thread_block()?)
}

pub fn in_background() -> bool {
    tcgetpgrp(io::stdin()).is_ok_and(|foreground| foreground != getpgrp())
}

/// Waits until standard input may be read. False if its terminal is lost meanwhile.
pub fn wait_for_foreground() -> bool {
    let mut waited = false;
    // No signal is promised when a job that is running comes to the foreground.
    while in_background() {
        std::thread::sleep(MOMENT);
        waited = true;
    }
    !waited || tcgetpgrp(io::stdin()).is_ok()
}

/// Does what Ctrl-Z does.
pub fn suspend() {
    let _ = killpg(getpgrp(), Signal::SIGTSTP);
    // Any thread may take the signal, and this one must not edit again before that.
    std::thread::sleep(MOMENT);
}

/// Keeps two low file descriptors free for the editor. It opens two for each line and gives one to
/// `select`, which takes none past 1,023, where a busy server's sockets reach.
pub struct SpareDescriptors(#[expect(dead_code, reason = "held open")] [Option<File>; 2]);

impl SpareDescriptors {
    pub fn hold() -> Self {
        Self([(); 2].map(|()| File::open("/dev/null").ok()))
    }
}

/// The terminal's modes from before the editor first took it.
#[derive(Clone, Default)]
pub struct SavedModes(Arc<OnceLock<nix::libc::termios>>);

impl SavedModes {
    /// Only in the foreground: until then, the modes are those of the shell's own editor.
    pub fn save(&self) {
        if let Ok(modes) = tcgetattr(io::stdin()) {
            self.0.get_or_init(|| modes.into());
        }
    }

    pub fn restore(&self) {
        let Some(&modes) = self.0.get().filter(|_| !in_background()) else { return };
        // The editor's thread prints the last lines, and cannot be waited for.
        std::thread::sleep(MOMENT);
        let _ = tcsetattr(io::stdin(), SetArg::TCSANOW, &Termios::from(modes));
        let _ = Stdout.write_all(b"\r\x1b[K").and_then(|()| Stdout.flush());
    }
}
