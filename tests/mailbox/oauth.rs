//! OAuth2 against Dovecot's oauth2 passdb, which Postfix asks too, with a token server of our own.

use std::collections::HashMap;
use std::io::{Read, Write};
use std::os::unix::fs::MetadataExt;
use std::process::Stdio;
use std::sync::{Arc, Mutex};

use base64::Engine;
use serde_json::json;
use url::Url;

use crate::support::{BOT, Home, Lab, MockModel, Reply, Running, in_lab, wait_until};
use crate::{NO_MODEL, append, assert_has, fetched};

pub const SERVER: &str = "http://127.0.0.1:8099";

/// Rotates its refresh token, and takes only the last access token.
#[derive(Default)]
pub struct Issuer {
    issued: usize,
    polls: usize,
    lifetime: u64,
    access_is_withdrawn: bool,
    outage: Option<Reply>,
    challenge: String,
}

impl Issuer {
    pub fn start() -> Arc<Mutex<Self>> {
        let issuer = Arc::new(Mutex::new(Self { lifetime: 3600, ..Self::default() }));
        let shared = issuer.clone();
        MockModel::serve(8099, move |request| {
            let form = url::form_urlencoded::parse(request.body.as_bytes()).into_owned().collect();
            shared.lock().unwrap().answer(&request.path, &form)
        });
        issuer
    }

    fn answer(&mut self, path: &str, form: &HashMap<String, String>) -> Reply {
        let field = |name: &str| form.get(name).map_or("", String::as_str);
        let error = |code: &str| Reply::json(400, json!({"error": code}));
        if path.starts_with("/introspect") {
            let is_active = field("token") == format!("access-{}", self.issued) && !self.access_is_withdrawn;
            return Reply::json(200, json!({"active": is_active.to_string(), "email": BOT}));
        }
        if field("client_id") != "my-client" {
            return error("invalid_client");
        }
        if path == "/device" {
            let page = format!("{SERVER}/enter");
            let started = json!({"device_code": "d", "user_code": "WDJB-MJHT", "verification_uri": page, "expires_in": 60, "interval": 1});
            return Reply::json(200, started);
        }
        if let Some(outage) = &self.outage {
            return outage.clone();
        }
        let is_granted = match field("grant_type") {
            "refresh_token" => field("refresh_token") == format!("refresh-{}", self.issued),
            "authorization_code" => {
                let hash = aws_lc_rs::digest::digest(&aws_lc_rs::digest::SHA256, field("code_verifier").as_bytes());
                field("code") == "c" && base64::prelude::BASE64_URL_SAFE_NO_PAD.encode(hash) == self.challenge
            }
            _ if self.polls == 0 => {
                self.polls += 1;
                return error("authorization_pending");
            }
            _ => field("device_code") == "d",
        };
        if !is_granted {
            return error("invalid_grant");
        }
        (self.issued, self.access_is_withdrawn) = (self.issued + 1, false);
        let (access, refresh) = (format!("access-{}", self.issued), format!("refresh-{}", self.issued));
        Reply::json(
            200,
            json!({"token_type": "Bearer", "access_token": access, "refresh_token": refresh, "expires_in": self.lifetime}),
        )
    }
}

fn oauth_home(lab: &Lab) -> Home {
    lab.append(BOT, "Other", &crate::mail("other"));
    Home::with_config(&format!(
        "[smtp]\nfrom = \"{BOT}\"\n{NO_MODEL}[[account]]\naddress = \"{BOT}\"\nimap = \"imaps://mx.home.test\"\n\
         ca_file = {:?}\nfolders = [\"INBOX\", \"Other\"]\n[account.oauth]\nclient_id = \"my-client\"\n\
         token_url = \"{SERVER}/token\"\ndevice_url = \"{SERVER}/device\"\nauth_url = \"{SERVER}/authorize\"\n",
        lab.file("ca.pem")
    ))
}

fn expire_token(home: &Home) {
    let path = home.state_dir().join(format!("oauth-{BOT}.json"));
    let mut stored: serde_json::Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
    stored["renew_at"] = json!("2020-01-01T00:00:00Z");
    std::fs::write(path, stored.to_string()).unwrap();
}

#[test]
#[ignore = "needs the lab"]
fn a_device_code_signs_in_for_imap_and_smtp_and_the_token_goes_to_the_state_folders_owner() {
    in_lab(|lab| {
        let (issuer, home) = (Issuer::start(), oauth_home(lab));
        assert_has(&home.run(&["check"]).exits(1).stdout, &["Run `mailmoat login bot@home.test`"]);
        std::os::unix::fs::chown(home.state_dir(), Some(65534), Some(65534)).unwrap();
        let login = home.run(&["login"]).ok();
        assert_has(&login.stderr, &["WDJB-MJHT", "http://127.0.0.1:8099/enter"]);
        for file in std::fs::read_dir(home.state_dir()).unwrap() {
            let file = file.unwrap().metadata().unwrap();
            assert_eq!((file.mode() & 0o777, file.uid()), (0o600, 65534));
        }
        append(lab, &["inbox"]);
        assert_eq!(fetched(&home), ["inbox", "other"]);
        let check = home.run(&["check", "--send"]).ok();
        lab.await_notices("[mailmoat]", 1);
        assert_eq!(issuer.lock().unwrap().issued, 1);
        assert!(!format!("{login:?}{check:?}").contains("access-1"));
    });
}

#[test]
#[ignore = "needs the lab"]
fn a_token_is_refreshed_once_for_all_folders_and_processes() {
    in_lab(|lab| {
        let (issuer, home) = (Issuer::start(), oauth_home(lab));
        issuer.lock().unwrap().polls = 1;
        home.run(&["login", "Bot@home.test"]).ok();
        expire_token(&home);
        let mut processes = [&["run", "--once"][..], &["check"], &["check"]].map(|arguments| home.start(arguments));
        assert!(processes.iter_mut().all(|process| process.wait().success()));
        assert_eq!(issuer.lock().unwrap().issued, 2);

        for command in [&["run", "--once"][..], &["digest"]] {
            issuer.lock().unwrap().access_is_withdrawn = true;
            home.run(command).ok();
        }
        assert_eq!(issuer.lock().unwrap().issued, 4);
    });
}

#[test]
#[ignore = "needs the lab"]
fn an_outage_keeps_the_sign_in_and_a_withdrawn_one_asks_for_login() {
    in_lab(|lab| {
        let (issuer, home) = (Issuer::start(), oauth_home(lab));
        issuer.lock().unwrap().polls = 1;
        home.run(&["login"]).ok();
        expire_token(&home);
        let outages = [
            (Reply::json(503, json!({"error": "temporarily_unavailable"})), "cannot get a token"),
            (Reply::json(200, json!({"access_token": "access-secret"})), "something other than OAuth2"),
            (Reply::json(400, json!({"error": "invalid_grant"})), "run `mailmoat login bot@home.test`"),
        ];
        for (outage, message) in outages {
            issuer.lock().unwrap().outage = Some(outage);
            let report = home.run(&["check"]).exits(1).stdout;
            assert!(report.contains(message) && !report.contains("access-"), "{report}");
        }
        issuer.lock().unwrap().outage = None;
        home.run(&["check"]).ok();
    });
}

#[test]
#[ignore = "needs the lab"]
fn a_browser_signs_in_by_redirect_or_by_a_pasted_address_with_pkce() {
    in_lab(|lab| {
        let (issuer, home) = (Issuer::start(), oauth_home(lab));
        for is_pasted in [false, true] {
            let (keys, mut keyboard) = std::io::pipe().unwrap();
            let mut login = Running::of(home.command(&["login", "--browser"]).stdin(Stdio::from(keys)));
            wait_until("the page is named", || login.log().contains("Paste"));
            let page: Url =
                login.log().split_whitespace().find(|word| word.starts_with(SERVER)).unwrap().parse().unwrap();
            let query: HashMap<_, _> = page.query_pairs().into_owned().collect();
            issuer.lock().unwrap().challenge = query["code_challenge"].clone();
            let address = query["redirect_uri"].trim_start_matches("http://");
            let visit = |state: &str| {
                let (mut browser, mut answer) = (std::net::TcpStream::connect(address).unwrap(), String::new());
                write!(browser, "GET /?code=c&state={state} HTTP/1.1\r\nHost: x\r\n\r\n").unwrap();
                browser.read_to_string(&mut answer).unwrap();
                answer
            };
            let _unused = std::net::TcpStream::connect(address).unwrap();
            assert_has(&visit("another"), &["404"]);
            if is_pasted {
                writeln!(keyboard, "http://{address}/?state={}&code=c", query["state"]).unwrap();
            } else {
                assert_has(&visit(&query["state"]), &["200 OK"]);
            }
            assert!(login.wait().success());
        }
        assert_eq!(issuer.lock().unwrap().issued, 2);
    });
}

#[test]
fn login_without_an_oauth_table_says_what_to_add() {
    let home = Home::with_config("[[account]]\naddress = \"bot@home.test\"\n");
    assert_has(&home.run(&["login"]).exits(2).stderr, &["[account.oauth]", "client_id"]);
}

#[test]
#[ignore = "needs the lab"]
fn each_of_microsofts_refusals_gets_its_cause_and_next_step() {
    in_lab(|lab| {
        let (issuer, home) = (Issuer::start(), oauth_home(lab));
        crate::edit(&home, "folders =", "provider = \"outlook\"\nfolders =");
        crate::edit(&home, "[smtp]", "[dns]\nserver = \"127.0.0.1\"\n[smtp]\nurl = \"smtps://mx.home.test\"");
        let refusals = [
            ("AADSTS7000218", "Allow public client flows"),
            ("AADSTS530035", "again with --browser"),
            ("AADSTS50194", "personal accounts"),
            ("AADSTS65001", "lacks consent"),
            ("AADSTS7000215", "Check `client_id`, and run"),
        ];
        for (code, next_step) in refusals {
            let error = json!({"error": "invalid_grant", "error_description": format!("{code}: No. Trace ID: 1")});
            issuer.lock().unwrap().outage = Some(Reply::json(400, error));
            assert_has(home.run(&["login"]).exits(1).stderr.lines().last().unwrap(), &[next_step]);
        }

        let (keys, mut keyboard) = std::io::pipe().unwrap();
        let mut login = Running::of(home.command(&["login", "--browser"]).stdin(Stdio::from(keys)));
        wait_until("the page is named", || login.log().contains("with http://localhost"));
        assert_has(&login.log(), &["redirect_uri=http%3A%2F%2Flocalhost%3A"]);
        let state = login.log().split("state=").nth(1).unwrap().split('&').next().unwrap().to_owned();
        writeln!(keyboard, "http://localhost/?error=x&error_description=AADSTS90094%3a+No&state={state}").unwrap();
        assert!(!login.wait().success() && login.log().contains("lacks consent"));
    });
}
