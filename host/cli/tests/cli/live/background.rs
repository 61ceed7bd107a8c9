//! A server as a job of an interactive shell, on a real terminal.

use std::fs::File;

use nix::pty::{Winsize, openpty};

use super::*;

struct Shell {
    /// Its process is the shell, and its log all that the terminal shows.
    screen: Server,
    keyboard: File,
    job: Option<Pid>,
}

impl Shell {
    /// Starts `line` as a background job, and waits until it serves.
    fn with_job(folder: &Folder, line: &str) -> Self {
        let size = Winsize { ws_row: 50, ws_col: 200, ws_xpixel: 0, ws_ypixel: 0 };
        let pty = openpty(&size, None).unwrap();
        let end = || pty.slave.try_clone().unwrap();
        let mut bash = folder.program("setsid");
        bash.args(["--ctty", "bash", "--norc", "--noprofile", "-i", "-b"]);
        bash.envs([("TERM", "xterm"), ("NO_COLOR", "1"), ("HISTFILE", "")]);
        let child = bash.stdin(end()).stdout(end()).stderr(end()).spawn().unwrap();
        let keyboard = File::from(pty.master);
        let screen = Server::watch(child, keyboard.try_clone().unwrap());
        let mut shell = Self { screen, keyboard, job: None };
        let started = shell.types(&format!("{line} &\n"), "[1] ");
        shell.job =
            Some(Pid::from_raw(started.rsplit(' ').next().unwrap().trim().parse().unwrap()));
        shell.screen.wait_until_serving(PATIENCE);
        shell
    }

    #[track_caller]
    fn types(&mut self, keys: &str, answer: &str) -> String {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        self.screen.logs(answer)
    }

    /// Asserts that the shell has the keyboard, and that the server serves all the same.
    #[track_caller]
    fn serves_in_the_background(&mut self, name: &str) -> Client {
        self.types("echo $((6 * 7))nd\n", "42nd");
        self.screen.join("name", name)
    }

    /// Stops the server from its console, and asserts a clean exit.
    #[track_caller]
    fn stops(&mut self) {
        self.types("stop\n", "status 0");
        self.job = None;
    }
}

impl Drop for Shell {
    fn drop(&mut self) {
        self.job.into_iter().for_each(|job| _ = kill(job, Signal::SIGKILL));
    }
}

/// SRV-9
#[test]
fn a_job_serves_in_the_background_and_has_its_console_in_the_foreground() {
    // Through a pipe there is no line editor. `tostop` also stops a job that prints.
    for (before, after) in [("", ""), ("stty tostop; ", ""), ("", " > >(cat)")] {
        let folder = Folder::with_props();
        let line = format!("{before}\"$ROOST\" serve --listen 127.0.0.1:0{after}");
        let mut shell = Shell::with_job(&folder, &line);
        let _ada = shell.serves_in_the_background("ada");
        shell.types("fg\n", "serve --listen");
        shell.types("who\n", "ada (session 1): guest");

        shell.types("\x1a", "Stopped");
        shell.types("bg\n", "serve --listen");
        let _bob = shell.serves_in_the_background("bob");
        shell.types("fg; echo status $?\n", "serve --listen");
        shell.types("who\n", "bob (session 2): guest");
        shell.stops();
    }
}

/// SRV-9
#[test]
fn the_console_works_with_over_a_thousand_connections_open() {
    rlimit::increase_nofile_limit(4096).unwrap();
    let folder = Folder::with_props();
    let line = "\"$ROOST\" serve --listen 127.0.0.1:0 --max-players 1100 --timeout 600";
    let mut shell = Shell::with_job(&folder, line);
    let _crowd: Vec<_> = (0..1050).map(|_| shell.screen.open(&[]).unwrap()).collect();
    shell.types("fg; echo status $?\n", "serve --listen");
    shell.types("who\n", "0 present");
    shell.stops();
}
