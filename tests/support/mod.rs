//! What the tests share. Put `mod support;` in a test file (`#[path = "../support/mod.rs"]` in a folder).
//!
//! | Type | Is |
//! |---|---|
//! | [`Home`] | A scratch HOME with a config and a state folder, in which the binary runs |
//! | [`Mail`] | A mail builder. Signed mail verifies against [`dns_for`]'s records |
//! | [`MockModel`] | A scripted OpenAI-compatible server that records its requests |
//! | [`Lab`] | Real Postfix, Dovecot and DNS, fresh for each test (see `scripts/lab`) |
//!
//! ```ignore
//! #[test]
//! fn a_signed_mail_is_verified() {
//!     let home = Home::new();
//!     let mail = home.write("a.eml", Mail::from("news@shop.test").text("Hello").signed("shop.test"));
//!     let rows = home.run(&["inspect", "--json", "--dns", &home.dns(&["shop.test"]), &mail]).ok().rows();
//!     assert_eq!(rows[0]["sender"]["standing"], "verified");
//! }
//!
//! #[test]
//! #[ignore = "needs the lab"]
//! fn a_suspicious_mail_alerts() {
//!     in_lab(|lab| {
//!         let model = MockModel::always(Reply::suspicious("credentials", "Asks for a password."));
//!         let home = lab.home(&model.config());
//!         let _daemon = home.start(&["run"]);
//!         lab.deliver("a@shop.test", BOT, &Mail::from("a@shop.test").bytes());
//!         assert!(lab.await_notices(ALERT, 1)[0].text().contains("Asks for a password"));
//!     });
//! }
//! ```
//!
//! Everything panics on failure. A failed lab test prints the ends of the daemon's and the servers' logs.

// Each test binary uses a part of this module.
#![allow(dead_code, unused_imports)]

mod binary;
mod lab;
mod mail;
mod model;

use std::time::{Duration, Instant};

pub use binary::{Finished, Home, Running};
pub use lab::{Lab, Server, in_lab};
pub use mail::{Mail, Received, dns_for};
pub use model::{MockModel, Reply, Request, StandIn};

/// The compiled-in recipient.
pub const OWNER: &str = "owner@home.test";
/// The lab's other user: the watched mailbox and the sender of notices, unless a test says otherwise.
pub const BOT: &str = "bot@home.test";
pub const PASSWORD: &str = "labpass";
/// How the subjects of notices start.
pub const ALERT: &str = "[mailmoat] Suspicious";
pub const DIGEST: &str = "[mailmoat] Digest";

/// A path in the repository.
pub fn project_file(path: &str) -> String {
    format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))
}

/// Polls until `condition` holds. The deadline only keeps a failure from hanging.
#[track_caller]
pub fn wait_until(what: &str, condition: impl FnMut() -> bool) {
    wait_up_to(Duration::from_secs(90), what, condition);
}

#[track_caller]
pub fn wait_up_to(deadline: Duration, what: &str, mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(25));
    }
}

/// What the binary's worker makes of a mail.
pub fn content(mail: &mailmoat::mail::RawMail) -> mailmoat::content::Content {
    let worker = mailmoat::content::Worker::of_program(env!("CARGO_BIN_EXE_mailmoat"));
    std::thread::scope(|scope| {
        let runtime = || tokio::runtime::Builder::new_current_thread().build().unwrap();
        scope.spawn(move || runtime().block_on(worker.read(mail))).join().unwrap().unwrap()
    })
}
