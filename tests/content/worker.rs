//! The life of the worker process, seen from outside.

use std::io::Write;
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};

use crate::support::{Home, wait_until};

/// More than `inspect` reads ahead.
const BATCH: usize = 100;

/// `inspect` on an mbox that is still being written.
struct Reading {
    home: Home,
    child: Child,
}

impl Reading {
    fn start() -> Self {
        let home = Home::new();
        let program = home.path().join("mailmoat");
        // A copy made by this process could still be open in another test's child, and so not run.
        assert!(Command::new("cp").arg(env!("CARGO_BIN_EXE_mailmoat")).arg(&program).status().unwrap().success());
        let mut command = home.program(program.to_str().unwrap());
        command.args(["inspect", "--json", "--dns", &home.dns(&[]), "-"]).env("SECRET", "canary");
        let output = std::fs::File::create(home.path().join("rows")).unwrap();
        let mut reading = Self { child: command.stdin(Stdio::piped()).stdout(output).spawn().unwrap(), home };
        reading.feed();
        wait_until("a mail is read", || !reading.rows().is_empty());
        reading
    }

    fn feed(&mut self) {
        let mail = "From a@shop.test Sat Jan  2 16:00:00 2027\nFrom: a@shop.test\n\nHello\n\n";
        self.child.stdin.as_mut().unwrap().write_all(mail.repeat(BATCH).as_bytes()).unwrap();
    }

    fn rows(&self) -> String {
        std::fs::read_to_string(self.home.path().join("rows")).unwrap()
    }

    fn worker(&self) -> Pid {
        let parent = format!("PPid:\t{}\n", self.child.id());
        let ids =
            std::fs::read_dir("/proc").unwrap().filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
        ids.filter_map(Pid::from_raw).find(|id| about(*id, "status").contains(&parent)).unwrap()
    }

    fn finish_with_every_mail_read(mut self) {
        self.feed();
        assert!(self.child.wait().unwrap().success());
        assert_eq!(self.rows().matches(r#""text":"Hello""#).count(), 2 * BATCH);
    }
}

fn about(process: Pid, file: &str) -> String {
    std::fs::read_to_string(format!("/proc/{}/{file}", process.as_raw_nonzero())).unwrap_or_default()
}

#[test]
fn the_worker_has_only_the_time_zone_in_its_environment_and_is_confined() {
    let reading = Reading::start();
    let worker = reading.worker();
    assert_eq!(about(worker, "environ"), "TZ=UTC\0");
    assert!(about(worker, "status").contains("NoNewPrivs:\t1\nSeccomp:\t2\n"));
    let limits = about(worker, "limits").split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(limits.contains("Max open files 0 0") && limits.contains("Max address space 1073741824"), "{limits}");
    reading.finish_with_every_mail_read();
}

#[test]
fn the_worker_outlives_a_shutdown_signal() {
    let mut reading = Reading::start();
    let worker = reading.worker();
    [Signal::TERM, Signal::INT, Signal::HUP].into_iter().for_each(|signal| kill_process(worker, signal).unwrap());
    reading.feed();
    wait_until("more mail is read", || reading.rows().lines().count() > BATCH);
    assert_eq!(reading.worker(), worker);
    assert!(reading.child.wait().unwrap().success());
}

#[test]
fn a_killed_worker_blames_no_mail_even_after_an_upgrade() {
    let reading = Reading::start();
    std::fs::remove_file(reading.home.path().join("mailmoat")).unwrap();
    reading.home.write("mailmoat", "another version");
    kill_process(reading.worker(), Signal::KILL).unwrap();
    reading.finish_with_every_mail_read();
}

#[test]
fn even_a_stopped_worker_dies_with_its_parent() {
    let mut reading = Reading::start();
    let worker = reading.worker();
    kill_process(worker, Signal::STOP).unwrap();
    reading.child.kill().unwrap();
    reading.child.wait().unwrap();
    wait_until("the worker is gone", || about(worker, "cmdline").is_empty());
}
