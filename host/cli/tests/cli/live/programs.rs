//! Other programs' servers, which `tests/run` installs and each test starts for itself on loopback.

use std::net::TcpListener;

pub use roost_tests::programs::has;

use super::*;

pub fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

/// It ends when it is dropped.
pub struct Running(Child);

impl Running {
    /// Returns once it listens.
    pub fn on(port: u16, command: &mut Command) -> Self {
        let mut running = Self(command.stdout(Stdio::null()).spawn().unwrap());
        eventually("it listens", || {
            assert!(running.0.try_wait().unwrap().is_none(), "{command:?} ended");
            TcpStream::connect(("127.0.0.1", port)).is_ok()
        });
        running
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < PATIENCE, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}
