//! A child process whose standard error is collected, and which dies with its handle.

use std::process::{ExitStatus, Stdio};
use std::sync::{Arc, Mutex};

use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};
use tokio::task::JoinHandle;

use super::{eventually, patiently};
use crate::mock::lock;

pub(super) type Log = Arc<Mutex<String>>;

pub(super) struct Process {
    child: Child,
    log: Log,
    collector: JoinHandle<()>,
}

impl Process {
    pub(super) fn spawn(mut command: Command, log: &Log) -> Self {
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .kill_on_drop(true);
        let executable = command.as_std().get_program().to_owned();
        let mut child = command
            .spawn()
            .unwrap_or_else(|error| panic!("{}: {error}", executable.display()));
        let mut lines = BufReader::new(child.stderr.take().expect("a pipe")).lines();
        let sink = log.clone();
        let collector = tokio::spawn(async move {
            while let Ok(Some(line)) = lines.next_line().await {
                lock(&sink).push_str(&(line + "\n"));
            }
        });
        Self {
            child,
            log: log.clone(),
            collector,
        }
    }

    pub(super) fn id(&self) -> u32 {
        self.child.id().expect("a running process")
    }

    pub(super) fn pipes(&mut self) -> (ChildStdout, ChildStdin) {
        self.child
            .stdout
            .take()
            .zip(self.child.stdin.take())
            .expect("pipes not yet taken")
    }

    /// The address that follows `announcement` in the log, or `None` if the process ends first.
    pub(super) async fn address(&self, announcement: &str) -> Option<String> {
        let announced = || {
            lock(&self.log)
                .split_once(announcement)?
                .1
                .split(['/', '\n'])
                .next()
                .map(String::from)
        };
        eventually("the server to listen", || {
            self.collector.is_finished() || announced().is_some()
        })
        .await;
        announced()
    }

    /// Closes its input and waits for it and for the end of its log.
    pub(super) async fn finish(&mut self) -> ExitStatus {
        let status = patiently("the process to end", self.child.wait())
            .await
            .expect("an exit status");
        eventually("the end of the log", || self.collector.is_finished()).await;
        status
    }
}
