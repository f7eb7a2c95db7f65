//! Self-play on Ray. A Python process takes our tasks from a pipe, and hands them to Ray's workers.

use std::env;
use std::io::{BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use anyhow::{Context, Result, anyhow};
use serde::de::DeserializeOwned;
use serde_bytes::{ByteBuf, Bytes};
use spider_gym_agents::value::net::ValueNet;
use spider_gym_selfplay::{Shard, Task};

/// The games in one of Ray's tasks: about half a second's work.
const GAMES_A_TASK: usize = 50;
const PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };

pub struct Cluster {
    driver: Child,
    replies: BufReader<ChildStdout>,
}

impl Cluster {
    /// `address` is as `ray.init` takes it.
    pub fn connect(address: &str) -> Result<Self> {
        let python = env::var_os("PYTHON").unwrap_or_else(|| PYTHON.into());
        let mut command = Command::new(&python);
        command
            .args(["-m", "spider_gym._selfplay", address])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        // Ctrl-C must leave it running, so that the update can end.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let needs = || {
            format!(
                "--ray needs `spider_gym` and `ray` in {}, or in the Python that PYTHON names",
                python.display()
            )
        };
        let mut driver = command.spawn().with_context(needs)?;
        let replies = BufReader::new(driver.stdout.take().expect("it was piped"));
        let mut cluster = Self { driver, replies };
        cluster.reply::<()>().with_context(needs)?.context("can't connect to Ray")?;
        Ok(cluster)
    }

    /// The same shard as [`Task::play`] gives.
    pub fn play(&mut self, task: &Task, net: &ValueNet) -> Result<Shard> {
        let part = |starts: &[_]| {
            ByteBuf::from(Task { config: task.config, starts: starts.into() }.to_message())
        };
        let parts: Vec<_> = task.starts.chunks(GAMES_A_TASK).map(part).collect();
        let request = rmp_serde::to_vec(&(Bytes::new(&net.to_bytes()), &parts))?;
        let mut exchange = || {
            self.driver.stdin.as_mut().expect("it was piped").write_all(&request)?;
            let shard = |_| Ok(rmp_serde::from_slice::<Shard>(&self.reply::<ByteBuf>()??)?);
            parts.iter().map(shard).collect::<Result<Shard>>()
        };
        exchange().context("self-play on Ray failed, so the run stops at its last checkpoint")
    }

    /// The outer error is the pipe's, and the inner one is the driver's.
    fn reply<T: DeserializeOwned>(&mut self) -> Result<Result<T>> {
        let reply: Result<T, String> = rmp_serde::from_read(&mut self.replies)
            .map_err(|_| anyhow!("the Python process ended"))?;
        Ok(reply.map_err(|cause| anyhow!(cause)))
    }
}

impl Drop for Cluster {
    /// Once its input is closed, the driver leaves the cluster and ends.
    fn drop(&mut self) {
        drop(self.driver.stdin.take());
        _ = std::io::copy(&mut self.replies, &mut std::io::sink());
        _ = self.driver.wait();
    }
}
