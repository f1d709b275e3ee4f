//! Which certificates count, for IMAP and SMTP alike, and that no password leaves without one.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use crate::support::{Home, Lab, PASSWORD, Server, in_lab};
use crate::{assert_has, edit, home_with};

const BOTH_WORK: [&str; 2] = ["ok    IMAP", "ok    SMTP"];

fn use_starttls(home: &Home) {
    edit(home, "imaps://mx.home.test:993", "imap://MX.home.test");
    edit(home, "smtps://mx.home.test:465", "smtp://mx.home.test");
}

fn trusting(lab: &Lab, line: &str) -> Home {
    let home = home_with(lab, "");
    edit(&home, &format!("ca_file = {:?}", lab.file("ca.pem")), line);
    home
}

#[track_caller]
fn assert_both_fail(home: &Home, reason: &str) {
    let report = home.run(&["check"]).exits(1).stdout;
    for part in ["FAIL  IMAP", "FAIL  SMTP"] {
        assert!(report.lines().any(|line| line.starts_with(part) && line.contains(reason)), "{report}");
    }
}

#[test]
#[ignore = "needs the lab"]
fn a_private_ca_works_with_tls_and_with_starttls() {
    in_lab(|lab| {
        let home = home_with(lab, "");
        assert_has(&home.run(&["check"]).stdout, &BOTH_WORK);
        use_starttls(&home);
        assert_has(&home.run(&["check"]).stdout, &BOTH_WORK);
    });
}

#[test]
#[ignore = "needs the lab"]
fn the_systems_roots_count_only_when_no_other_trust_is_set() {
    in_lab(|lab| {
        let check = |home: &Home| {
            crate::support::Finished::of(home.command(&["check"]).env("SSL_CERT_FILE", lab.file("ca.pem")))
        };
        assert_has(&check(&trusting(lab, "")).stdout, &BOTH_WORK);
        let pinned = trusting(lab, &format!("pin_sha256 = \"{}\"", "ab".repeat(32)));
        assert_has(&check(&pinned).stdout, &["FAIL  IMAP", "FAIL  SMTP", "is not the pinned one"]);
    });
}

#[test]
#[ignore = "needs the lab"]
fn a_certificate_that_does_not_count_gets_no_login() {
    in_lab(|lab| {
        assert_both_fail(&trusting(lab, ""), "set `ca_file`");
        let other_name = home_with(lab, "");
        lab.reconfigure(Server::Dns, "host-record=other.home.test,127.0.0.1");
        edit(&other_name, "://mx.home.test", "://other.home.test");
        assert_both_fail(&other_name, "another name");
        assert_both_fail(&trusting(lab, &format!("ca_file = {:?}", lab.file("users"))), "no certificate in it");
        assert!(!lab.log(Server::Dovecot).contains("bot@home.test"));
    });
}

#[test]
#[ignore = "needs the lab"]
fn a_self_signed_ca_certificate_as_proton_bridge_has_can_be_pinned() {
    in_lab(|lab| {
        let shown = lab.shell(
            "openssl req -x509 -newkey rsa:2048 -nodes -keyout server.key -out server.pem -subj /CN=127.0.0.1 \
             -addext basicConstraints=critical,CA:TRUE 2>/dev/null && openssl x509 -in server.pem -noout -fingerprint -sha256",
        );
        lab.restart(Server::Dovecot);
        lab.restart(Server::Postfix);
        let pin = shown.trim().split_once('=').unwrap().1;
        assert_both_fail(&trusting(lab, ""), &pin.replace(':', "").to_lowercase());
        assert_both_fail(&home_with(lab, ""), "is not issued by the CA");
        for line in [format!("pin_sha256 = \"{pin}\""), format!("ca_file = {:?}", lab.file("server.pem"))] {
            let home = trusting(lab, &line);
            use_starttls(&home);
            assert_has(&home.run(&["check"]).stdout, &BOTH_WORK);
        }
    });
}

#[test]
#[ignore = "needs the lab"]
fn tls_on_a_starttls_port_names_the_right_scheme() {
    in_lab(|lab| {
        let home = home_with(lab, "");
        edit(&home, ":993", ":143");
        edit(&home, ":465", ":587");
        assert_both_fail(&home, "write imap:// or smtp://");
    });
}

#[test]
fn a_server_that_drops_or_garbles_starttls_gets_no_password() {
    let scripts: [(&str, &[&str]); 5] = [
        ("imap", &["* OK hello\r\n", "S BAD no such command\r\n"]),
        ("imap", &["* PREAUTH come in\r\n"]),
        ("imap", &["* OK hello\r\n", "S OK go ahead\r\nA0001 OK injected\r\n"]),
        ("smtp", &["220 hello\r\n", "250-mx\r\n250 AUTH PLAIN\r\n", "502 no such command\r\n"]),
        ("smtp", &["220 hello\r\n", "250 STARTTLS\r\n", "220 go ahead\r\n235 injected\r\n"]),
    ];
    for (scheme, replies) in scripts {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("{scheme}://{}", listener.local_addr().unwrap());
        let server = std::thread::spawn(move || {
            let (mut client, mut heard) = (BufReader::new(listener.accept().unwrap().0), Vec::new());
            for reply in replies {
                client.get_mut().write_all(reply.as_bytes()).unwrap();
                client.read_until(b'\n', &mut heard).unwrap();
            }
            std::io::copy(&mut client, &mut heard).unwrap();
            String::from_utf8(heard).unwrap()
        });
        let home = Home::new();
        let table = match scheme {
            "imap" => format!("[[account]]\naddress = \"bot@home.test\"\nimap = \"{url}\""),
            _ => format!("[smtp]\nfrom = \"bot@home.test\"\nurl = \"{url}\""),
        };
        let dns = crate::check::dns_server();
        home.configure(&format!("{dns}{table}\npassword_file = {:?}", home.write("password", PASSWORD)));
        assert_has(&home.run(&["check"]).stdout, &["did not agree to STARTTLS, so it got no password"]);
        let heard = server.join().unwrap();
        assert!(heard.lines().all(|line| line.starts_with("EHLO") || line.ends_with("STARTTLS")), "{heard}");
    }
}
