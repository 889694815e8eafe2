use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Child, Command, Output, Stdio};

use rtkmon::journal::{Entry, Folder, Follower};
use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;

use super::eventually;

/// An operator's folder, with its `.env` and its data.
pub(crate) struct Site(TempDir);

/// A running `rtkmon run`.
pub(crate) struct Service {
    child: Child,
    log: PathBuf,
}

impl Site {
    pub(crate) fn new(settings: &[&str]) -> Self {
        let site = Self(TempDir::new().unwrap());
        site.configure(settings);
        site
    }

    pub(crate) fn configure(&self, settings: &[&str]) {
        // How full the test machine's disk is must not matter.
        self.write(".env", format!("RTKMON_DISK_RESERVE=0\n{}", settings.join("\n")));
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    /// `arguments` are split at spaces.
    pub(crate) fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_rtkmon"));
        command.args(arguments.split(' ')).current_dir(&self.0).env_clear().stdin(Stdio::null());
        command
    }

    /// Whether it succeeded, and its standard output and error together.
    pub(crate) fn execute(&self, arguments: &str) -> (bool, String) {
        let Output { status, stdout, stderr } = self.command(arguments).output().unwrap();
        (status.success(), String::from_utf8_lossy(&[stdout, stderr].concat()).into_owned())
    }

    pub(crate) fn run(&self) -> Service {
        self.spawn("run")
    }

    pub(crate) fn spawn(&self, arguments: &str) -> Service {
        let log = self.path("stderr");
        Service {
            child: self.command(arguments).stderr(File::create(&log).unwrap()).spawn().unwrap(),
            log,
        }
    }

    pub(crate) fn journalled_frames(&self) -> usize {
        let Ok(folder) = Folder::open(&self.path("data")) else { return 0 };
        let mut frames = 0;
        let count = Follower::new(folder).read_new(|_, record| {
            frames += usize::from(matches!(record.entry, Entry::Frame { .. }));
            Ok(())
        });
        count.unwrap();
        frames
    }
}

impl Service {
    pub(crate) fn pid(&self) -> i32 {
        self.child.id() as i32
    }

    pub(crate) fn log(&self) -> String {
        fs::read_to_string(&self.log).unwrap()
    }

    #[track_caller]
    pub(crate) fn await_log(&self, text: &str) {
        eventually(|| self.log().contains(text), true);
    }

    /// The processes that `ps` shows with `role` in their command line.
    pub(crate) fn workers(&self, role: &str) -> Vec<i32> {
        let listing = Command::new("ps")
            .args(["-A", "-ww", "-o", "ppid=,pid=,args="])
            .output()
            .unwrap()
            .stdout;
        let is_worker = |words: &Vec<&str>| {
            words[0] == self.pid().to_string()
                && words.iter().any(|word| role.split('|').any(|role| role == *word))
        };
        let listing = String::from_utf8_lossy(&listing);
        let lines = listing.lines().map(|line| line.split_whitespace().collect());
        lines.filter(is_worker).map(|words| words[1].parse().unwrap()).collect()
    }

    /// As a service manager would. Returns the log.
    #[track_caller]
    pub(crate) fn stop(mut self) -> String {
        signal(self.pid(), Signal::TERM);
        assert!(self.child.wait().unwrap().success());
        self.log()
    }

    pub(crate) fn kill_everything(&mut self) {
        if self.child.try_wait().unwrap().is_none() {
            // Stopped first, so that it restarts nothing and no worker sees it go.
            signal(self.pid(), Signal::STOP);
            self.workers("reader|decoder").into_iter().for_each(|pid| signal(pid, Signal::KILL));
            self.child.kill().unwrap();
            self.child.wait().unwrap();
        }
    }
}

impl Drop for Service {
    fn drop(&mut self) {
        self.kill_everything();
        if std::thread::panicking() {
            eprintln!("{}", self.log());
        }
    }
}

pub(crate) fn signal(pid: i32, signal: Signal) {
    kill_process(Pid::from_raw(pid).unwrap(), signal).unwrap();
}
