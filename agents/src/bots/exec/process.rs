//! A child process that never outlives its owner, and nor do its own children.

use std::io::{self, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use super::log::Log;

const POLL_EVERY: Duration = Duration::from_millis(1);

pub struct Process {
    child: Child,
    watchdog: Option<Watchdog>,
    owner: u32,
    log: Option<Log>,
}

impl Process {
    /// No shell reads the name or the arguments.
    pub fn start(name: &str, arguments: &[String]) -> io::Result<(Self, ChildStdin, ChildStdout)> {
        let mut command = Command::new(name);
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let watchdog = Watchdog::guard(&mut command)?;
        let mut process =
            Self { child: command.spawn()?, watchdog, owner: std::process::id(), log: None };
        process.log = process.child.stderr.take().map(Log::follow).transpose()?;
        let pipes = process.child.stdin.take().zip(process.child.stdout.take());
        let (input, output) = pipes.ok_or_else(|| io::Error::other("it has no pipes"))?;
        Ok((process, input, output))
    }

    /// A fork inherits the handle, but must leave the process to its parent.
    pub fn is_ours(&self) -> bool {
        self.owner == std::process::id()
    }

    /// Ends it, and whatever it started.
    pub fn kill(&mut self) {
        // These fail only if it is gone already.
        let _ = self.child.kill().and_then(|()| self.child.wait());
        self.watchdog = None;
    }

    /// Ends it, and quotes the end of its standard error, if it wrote any.
    pub fn last_words(&mut self) -> String {
        self.kill();
        let lines = self.log.as_ref().map(Log::last_lines).filter(|lines| !lines.is_empty());
        lines.map(|lines| format!(". Its standard error ends: {lines}")).unwrap_or_default()
    }

    pub fn exit_within(&mut self, wait: Duration) -> Option<ExitStatus> {
        let began = Instant::now();
        loop {
            match self.child.try_wait() {
                Ok(None) if began.elapsed() < wait => thread::sleep(POLL_EVERY),
                status => return status.ok().flatten(),
            }
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if !self.is_ours() {
            return std::mem::forget((self.watchdog.take(), self.log.take()));
        }
        self.kill();
        self.log.iter().for_each(Log::wait);
    }
}

/// Leads a process group, and kills it all when its own input ends. That happens even if we are
/// killed outright, which no handler of ours could see.
///
/// Ctrl-C at the terminal doesn't reach the group, so stopping an evaluation forfeits no game.
struct Watchdog(Child);

impl Watchdog {
    /// Puts the command's process into a new watchdog's group.
    #[cfg(unix)]
    fn guard(command: &mut Command) -> io::Result<Option<Self>> {
        use std::os::unix::process::CommandExt;

        let mut watchdog = Command::new("/bin/sh");
        watchdog.args(["-c", "trap '' HUP INT TERM; read line; kill -s KILL 0"]).process_group(0);
        watchdog.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        let watchdog = match watchdog.spawn() {
            Err(no_shell) if no_shell.kind() == io::ErrorKind::NotFound => return Ok(None),
            started => Self(started?),
        };
        command.process_group(watchdog.0.id().cast_signed());
        Ok(Some(watchdog))
    }

    #[cfg(not(unix))]
    fn guard(_: &mut Command) -> io::Result<Option<Self>> {
        Ok(None)
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        // Closing the pipe is not enough if a fork of ours holds it open too.
        let _ = self.0.stdin.take().map(|mut input| input.write_all(b"\n"));
        let _ = self.0.wait();
    }
}
