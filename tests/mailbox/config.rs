//! The presets as data, and the tables' errors. Nothing here connects.

use std::path::Path;

use mailmoat::config::{Config, Proof, Provider, Trust};

fn parse(text: &str) -> Result<Config, String> {
    Config::parse(text, Path::new("/config.toml")).map_err(|error| error.to_string())
}

fn with_account(address: &str, keys: &str) -> Config {
    parse(&format!("[smtp]\nfrom = \"{address}\"\n[[account]]\naddress = \"{address}\"\n{keys}")).unwrap()
}

#[test]
fn an_address_is_enough_to_find_a_providers_servers() {
    let presets = [
        ("Me@GMail.com", "imaps://imap.gmail.com:993", "smtps://smtp.gmail.com:465"),
        ("me@hotmail.de", "imaps://outlook.office365.com:993", "smtp://smtp-mail.outlook.com:587"),
        ("me@gmx.de", "imaps://imap.gmx.net:993", "smtps://mail.gmx.net:465"),
        ("me@web.de", "imaps://imap.web.de:993", "smtps://smtp.web.de:465"),
        ("me@fastmail.com", "imaps://imap.fastmail.com:993", "smtps://smtp.fastmail.com:465"),
        ("me@icloud.com", "imaps://imap.mail.me.com:993", "smtp://smtp.mail.me.com:587"),
        ("me@yahoo.com", "imaps://imap.mail.yahoo.com:993", "smtps://smtp.mail.yahoo.com:465"),
        ("me@proton.me", "imap://127.0.0.1:1143", "smtp://127.0.0.1:1025"),
        ("me@mailbox.org", "imaps://imap.mailbox.org:993", "smtps://smtp.mailbox.org:465"),
        ("me@posteo.de", "imaps://posteo.de:993", "smtps://posteo.de:465"),
    ];
    for (address, imap, smtp) in presets {
        let config = with_account(address, "password_file = \"p\"");
        let (server, login) = config.smtp.unwrap().submission(&config.accounts).unwrap();
        let (account, address) = (&config.accounts[0], address.to_lowercase());
        assert_eq!([account.server().unwrap().url.to_string(), server.url.to_string()], [imap, smtp]);
        assert_eq!(login.unwrap().user, address);
        assert_eq!(account.credentials().unwrap().user, if address.contains("icloud") { "me" } else { &address });
        assert_eq!(account.folders().len() > 1, address.contains("gmail") || address.contains("web.de"));
    }
}

#[test]
fn the_imap_host_outweighs_the_address() {
    let provider = |address, imap| with_account(address, &format!("imap = \"{imap}\"")).accounts[0].provider;
    assert_eq!(provider("me@example.org", "imaps://IMAP.gmail.com"), Some(Provider::Gmail));
    assert_eq!(provider("me@gmail.com", "imaps://mx.home.test"), None);
    assert_eq!(provider("me@example.org", "imap://127.0.0.1"), None);
}

#[test]
fn microsoft_365_needs_only_a_client_id() {
    let config = with_account("me@example.org", "provider = \"m365\"\n[account.oauth]\nclient_id = \"x\"");
    let (server, login) = config.smtp.unwrap().submission(&config.accounts).unwrap();
    assert_eq!(server.url.host, "smtp.office365.com");
    assert!(
        matches!(login.unwrap().proof, Proof::OAuth(oauth) if oauth.device_url.is_some() && oauth.scopes.len() == 3)
    );
    assert!(with_account("me@outlook.com", "").accounts[0].credentials().unwrap_err().0.contains("OAuth2 only"));
}

#[test]
fn smtp_shares_the_accounts_trust_only_on_the_same_host() {
    let pin = format!("pin_sha256 = \"{}\"\npassword_file = \"p\"", "AB:".repeat(32));
    let trust = |address| {
        let config = with_account(address, &pin);
        config.smtp.unwrap().submission(&config.accounts).unwrap().0.trust
    };
    assert!(matches!(trust("me@proton.me"), Trust::Pin(_)));
    assert_eq!(trust("me@gmx.de"), Trust::System);
}

#[test]
fn a_wrong_value_names_its_line_and_echoes_no_secret() {
    let faults = [
        ("imap = \"imaps://me:hunter2@mx.home.test\"", "line 5: a server's URL takes no login"),
        ("imap = \"mx.home.test\"", "line 5: write the server as"),
        ("imap = \"smtps://mx.home.test\"", "line 5: this must start with imaps://"),
        ("password = \"hunter2\"", "line 5: unknown key `password`. Did you mean `password_file`?"),
        ("password_command = \"echo hunter2\"", "line 5: this value must be"),
        ("verify = false", "line 5: unknown key `verify`"),
        ("pin_sha256 = \"abc\"", "line 5: write the certificate's SHA-256"),
        ("folders = []", "line 5: name at least one folder"),
        ("folders = [\"a\\r\\nb DELETE INBOX\"]", "line 5: a folder's name"),
        ("mx = [\"smtp://mx.home.test\"]", "line 5: write bare host names"),
        ("password_file = \"p\"\npassword_command = [\"p\"]", "line 3: keep only one of"),
        ("[account.oauth]\nclient_id = \"x\"\ntoken_url = \"http://example.org\"", "line 7: an OAuth2 endpoint"),
    ];
    for (keys, message) in faults {
        let text = format!("[[account]]\naddress = \"a@home.test\"\n[[account]]\naddress = \"b@home.test\"\n{keys}");
        let error = parse(&text).unwrap_err();
        assert!(error.contains(message) && !error.contains("hunter2"), "{error}");
    }
}

#[test]
fn one_value_stands_for_a_list_of_one() {
    let keys = "folders = \"Bills\"\nmx = \"MX.home.test\"\nforwarders = \"old.test\"\n";
    let account = &with_account("me@home.test", &format!("{keys}password_command = [\"secret\"]")).accounts[0];
    assert_eq!(
        [&account.mx[0], &account.forwarders[0], &account.folders()[0].name],
        ["mx.home.test", "old.test", "Bills"]
    );
    let config = with_account("me@outlook.com", "[account.oauth]\nclient_id = \"x\"\nscopes = \"mail\"");
    assert_eq!(config.accounts[0].oauth().unwrap().unwrap().scopes, ["mail"]);
}
