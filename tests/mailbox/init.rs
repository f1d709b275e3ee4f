//! `mailmoat init`. Whatever could reach for a preset's host runs in the lab, which nothing leaves.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use serde_json::json;

use crate::oauth::{Issuer, SERVER};
use crate::support::{BOT, Finished, Home, Lab, MockModel, PASSWORD, Reply, Running, in_lab, wait_until};
use crate::{assert_has, fetched, mail};

fn empty_home() -> Home {
    let home = Home::new();
    fs::remove_file(home.config_file()).unwrap();
    home
}

/// `init` for the home's own config, with `flags` between spaces and the password on standard input.
fn init(home: &Home, flags: &str, password: &str) -> Finished {
    let config = home.config_file().display().to_string();
    home.run_with_input(
        &["init", "--config", &config].into_iter().chain(flags.split(' ')).collect::<Vec<_>>(),
        password,
    )
}

fn lab_flags(lab: &Lab) -> String {
    format!("--address Bot@Home.test --imap mx.home.test --ca-file {} --model none", lab.file("ca.pem"))
}

fn mode(path: impl AsRef<Path>) -> u32 {
    path.as_ref().metadata().unwrap().mode() & 0o777
}

#[test]
#[ignore = "needs the lab"]
fn flags_give_a_config_that_works_with_mx_from_the_mail_that_is_there() {
    in_lab(|lab| {
        let forged = b"Received: from a (a [192.0.2.7]) by forged.test; Sat, 2 Jan 2027 12:00:00 +0000\r\n";
        lab.deliver("news@shop.test", BOT, &[forged, &mail("there")[..]].concat());
        lab.await_mail(BOT, 1);
        let home = empty_home();
        let run = init(&home, &format!("{} --password-file - --name Ingo", lab_flags(lab)), PASSWORD).ok();
        assert_has(&run.stderr, &["IMAP works", "SMTP works", "mail text goes nowhere"]);
        assert_has(&home.config(), &["mx = [\"mx.home.test\"]", "names = [\"Ingo\"]", "# [[contact]]"]);
        assert!(!format!("{run:?}{}", home.config()).contains(PASSWORD));
        let secrets = home.config_file().with_file_name("secrets");
        assert_eq!([mode(&secrets), mode(secrets.join("password"))], [0o700, 0o600]);
        home.run(&["check"]).ok();
        assert_eq!(fetched(&home), ["there"]);
    });
}

#[test]
#[ignore = "needs the lab"]
fn a_failed_login_or_a_missing_flag_leaves_nothing_behind() {
    in_lab(|lab| {
        let (home, flags) = (empty_home(), format!("{} --password-file -", lab_flags(lab)));
        assert_has(
            &init(&home, &flags, "wrong").exits(1).stderr,
            &["refused the login", "no config was written", "and the password."],
        );
        for (flag, value) in [("--model", "none"), ("--imap", "mx.home.test"), ("--password-file", "-")] {
            let run = init(&home, &flags.replace(&format!(" {flag} {value}"), ""), PASSWORD);
            assert_has(&run.exits(2).stderr, &[&format!("{flag} is needed")]);
        }
        let untrusted = flags.replace(&format!(" --ca-file {}", lab.file("ca.pem")), "");
        assert_has(&init(&home, &untrusted, PASSWORD).exits(1).stderr, &["--ca-file", "--pin-sha256"]);
        assert_eq!(lab.shell(&format!("find {} -type f", home.path().display())), "");
    });
}

#[test]
#[ignore = "needs the lab"]
fn a_second_mailbox_is_added_and_nothing_is_overwritten() {
    in_lab(|lab| {
        let home = crate::home_with(lab, "# mine");
        let before = format!("\u{feff}# top\n{}# no line end", home.config()).replace('\n', "\r\n");
        home.configure(&before);
        let first = format!("{} --password-file -", lab_flags(lab));
        let second = first.replace("Bot@", "owner@");
        assert_has(&init(&home, &first, PASSWORD).exits(2).stderr, &["never overwrites"]);
        init(&home, &second, "wrong").exits(1);
        assert_eq!(home.config(), before);

        assert_has(&init(&home, &second, PASSWORD).ok().stderr, &["adds a mailbox", "Not changed: model.kind."]);
        assert!(home.config().starts_with(&before));
        lab.append(BOT, "INBOX", &mail("first"));
        lab.append(crate::support::OWNER, "INBOX", &mail("second"));
        assert_eq!(fetched(&home), ["first", "second"]);
    });
}

#[test]
#[ignore = "needs the lab"]
fn root_sets_up_the_service_from_a_preset() {
    in_lab(|lab| {
        // An empty /etc that ends with the lab, so that the machine's stays as it is.
        lab.shell("mount -t tmpfs scratch /etc");
        let home = empty_home();
        let key = home.write("key", "sk-made-up\n");
        let flags =
            ["--address", "Me@GMX.de", "--password-file", "-", "--model", "anthropic", "--model-key-file", &key];
        let run = home.run_with_input(&[&["init", "--offline"], &flags[..]].concat(), PASSWORD).ok();
        assert_has(&run.stderr, &["imaps://imap.gmx.net:993", "goes to api.anthropic.com", "MAILMOAT_FORWARD_TO"]);
        let config = fs::read_to_string("/etc/mailmoat/config.toml").unwrap();
        assert_has(
            &config,
            &["state_dir = \"/var/lib/mailmoat\"", "provider = \"gmx\"", "/etc/mailmoat/secrets/password"],
        );
        assert_eq!(
            ["config.toml", "secrets/model-key"].map(|name| mode(format!("/etc/mailmoat/{name}"))),
            [0o644, 0o600]
        );
    });
}

#[test]
#[ignore = "needs the lab"]
fn an_oauth_account_signs_in_during_init() {
    in_lab(|lab| {
        let (_issuer, home) = (Issuer::start(), empty_home());
        let oauth =
            format!("--oauth-client-id my-client --oauth-token-url {SERVER}/token --oauth-device-url {SERVER}/device");
        assert_has(&init(&home, &format!("{} {oauth}", lab_flags(lab)), "").ok().stderr, &["WDJB-MJHT", "SMTP works"]);
        home.run(&["check"]).ok();
    });
}

#[test]
#[ignore = "needs the lab"]
fn at_a_terminal_it_asks_forgives_mistakes_and_finds_ollama() {
    in_lab(|_| {
        let tags = json!({"models": [{"name": "nomic-embed-text"}, {"name": "qwen3:8b"}]});
        MockModel::serve(11434, move |_| Reply::json(200, tags.clone()));
        let home = empty_home();
        let (screen, (keys, mut keyboard)) = (home.write("screen", ""), std::io::pipe().unwrap());
        let line = format!("{} init --config {}", env!("CARGO_BIN_EXE_mailmoat"), home.config_file().display());
        let mut terminal = Running::of(home.program("script").args(["-qefc", &line, &screen]).stdin(keys));
        let (mut screen, mut shown) = (File::open(screen).unwrap(), Vec::new());
        let dialogue = [
            ("address to watch", "bot"),
            ("address to watch", BOT),
            ("IMAP server", "mx.home.test"),
            ("\"pin\"", "pin"),
            ("Password", "wrong"),
            ("User name", ""),
            ("Password", PASSWORD),
            ("Your name", "Ingo \"I\" Brandt"),
            ("ollama:qwen3:8b", "1"),
        ];
        for (question, answer) in dialogue {
            let start = shown.len();
            wait_until(question, || {
                screen.read_to_end(&mut shown).unwrap();
                String::from_utf8_lossy(&shown[start..]).contains(question) && shown.ends_with(b": ")
            });
            writeln!(keyboard, "{answer}").unwrap();
        }
        assert!(terminal.wait().success());
        assert_has(&home.config(), &["pin_sha256", "kind = \"ollama\"", "name = \"qwen3:8b\"", "secrets/password\""]);
        assert_has(&home.run(&["check"]).stdout, &["ok    IMAP", "ok    SMTP"]);
    });
}
