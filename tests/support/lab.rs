//! A handle on the mail system of `scripts/lab`, whose header lists the hosts, ports and users.

use std::fs;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::path::PathBuf;
use std::process::Command;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use lettre::address::Envelope;
use lettre::transport::smtp::authentication::Mechanism;
use lettre::transport::smtp::client::{Certificate, SmtpConnection, TlsParameters};
use lettre::transport::smtp::extension::ClientId;
use serde_json::Value;

use super::binary::print_end;
use super::mail::SENDER_IP;
use super::{BOT, Finished, Home, OWNER, PASSWORD, Received, project_file, wait_until};

const HOST: &str = "mx.home.test";

/// Runs the calling test again, as root in a fresh lab of its own, and there calls `test`.
/// So code before this call runs twice: outside the lab, where the network is, and inside it.
pub fn in_lab(test: impl FnOnce(&Lab)) {
    if let Some(folder) = std::env::var_os("LAB") {
        return test(&Lab { folder: folder.into() });
    }
    let name = std::thread::current().name().expect("a test's own thread").to_owned();
    let mut again = Command::new(project_file("scripts/lab"));
    again.arg(std::env::current_exe().unwrap()).args([&name, "--exact", "--include-ignored", "--nocapture"]);
    let inner = Finished::of(&mut again);
    print!("{}{}", inner.stdout, inner.stderr);
    assert!(inner.code == Some(0) && inner.stdout.contains(" 1 passed"), "{name} failed in the lab");
}

#[derive(Debug, Clone, Copy)]
pub enum Server {
    Dovecot,
    Postfix,
    Dns,
}

impl Server {
    fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

pub struct Lab {
    folder: PathBuf,
}

impl Lab {
    /// A file in the lab's scratch folder, such as `ca.pem`, `server.pem`, `server.key` or `users`.
    pub fn file(&self, name: &str) -> String {
        self.folder.join(name).display().to_string()
    }

    /// A home whose config watches the bot's mailbox and sends as the bot. `more` must hold a `[model]` table.
    pub fn home(&self, more: &str) -> Home {
        Home::with_config(&format!("{}{}{more}", self.sending_config(), self.account_config(BOT)))
    }

    /// The `[dns]` and `[smtp]` tables.
    pub fn sending_config(&self) -> String {
        let login = self.login_keys();
        format!("[dns]\nserver = \"127.0.0.1:53\"\n[smtp]\nurl = \"smtps://{HOST}:465\"\nfrom = \"{BOT}\"\n{login}")
    }

    /// An `[[account]]` table, to which a test can append keys.
    pub fn account_config(&self, user: &str) -> String {
        format!(
            "[[account]]\naddress = \"{user}\"\nprovider = \"postfix\"\nimap = \"imaps://{HOST}:993\"\nmx = [\"{HOST}\"]\n{}",
            self.login_keys()
        )
    }

    fn login_keys(&self) -> String {
        format!("password_file = {:?}\nca_file = {:?}\n", self.file("password"), self.file("ca.pem"))
    }

    /// Adds or replaces TXT records, given as `dns_for` makes them.
    pub fn publish(&self, records: &Value) {
        let file = self.file("more-dns.json");
        fs::write(&file, records.to_string()).unwrap();
        self.control("--publish", &file);
    }

    /// Delivers from out.sender.test at 192.0.2.10, and returns once Postfix has queued the mail.
    pub fn deliver(&self, mail_from: &str, to: &str, raw: &[u8]) {
        self.deliver_from(SENDER_IP, "out.sender.test", mail_from, to, raw);
    }

    /// `ip` is any IPv4 address. An empty `mail_from` is a bounce's.
    pub fn deliver_from(&self, ip: &str, helo: &str, mail_from: &str, to: &str, raw: &[u8]) {
        let helo = ClientId::Domain(helo.into());
        send(
            SmtpConnection::connect((HOST, 25), None, &helo, None, Some(ip.parse().unwrap())).unwrap(),
            mail_from,
            to,
            raw,
        );
    }

    /// Submits with `user`'s login and envelope. Postfix names the login, and signs mail that is From home.test.
    pub fn submit(&self, user: &str, to: &str, raw: &[u8]) {
        let ca = Certificate::from_pem(&fs::read(self.file("ca.pem")).unwrap()).unwrap();
        let tls = TlsParameters::builder(HOST.into()).add_root_certificate(ca).build().unwrap();
        let helo = ClientId::Domain("laptop.home.test".into());
        let mut connection = SmtpConnection::connect((HOST, 465), None, &helo, Some(&tls), None).unwrap();
        connection.auth(&[Mechanism::Plain], &(user, PASSWORD).into()).unwrap();
        send(connection, user, to, raw);
    }

    /// Logs in, sends each command, and returns all that Dovecot answered, refusals included.
    pub fn imap(&self, user: &str, commands: &[&str]) -> String {
        let mut stream = TcpStream::connect((HOST, 143)).unwrap();
        let script: String = commands.iter().map(|command| format!("a {command}\r\n")).collect();
        write!(stream, "in LOGIN {user} {PASSWORD}\r\n{script}out LOGOUT\r\n").unwrap();
        let mut answer = Vec::new();
        stream.read_to_end(&mut answer).unwrap();
        String::from_utf8_lossy(&answer).into_owned()
    }

    /// Where Dovecot keeps a folder, whose name is in IMAP's modified UTF-7, with dots between levels.
    pub fn maildir(&self, user: &str, folder: &str) -> PathBuf {
        let inbox = self.folder.join("mail").join(user.split('@').next().unwrap()).join("Maildir");
        if folder == "INBOX" { inbox } else { inbox.join(format!(".{folder}")) }
    }

    /// Puts a mail straight into a folder, which is made if need be. No server adds a header.
    pub fn append(&self, user: &str, folder: &str, raw: &[u8]) {
        self.fill(user, folder, Duration::ZERO, [raw]);
    }

    /// Like `append`, for many thousands of mails that arrived `age` ago.
    pub fn fill(&self, user: &str, folder: &str, age: Duration, mails: impl IntoIterator<Item = impl AsRef<[u8]>>) {
        let maildir = self.maildir(user, folder);
        if !maildir.join("new").exists() {
            self.imap(user, &[&format!("CREATE \"{folder}\""), &format!("EXAMINE \"{folder}\"")]);
        }
        static COUNT: AtomicU64 = AtomicU64::new(0);
        let arrival = SystemTime::now() - age;
        let since = arrival.duration_since(UNIX_EPOCH).unwrap();
        for raw in mails {
            let count = COUNT.fetch_add(1, Ordering::Relaxed);
            let name = format!("{}.M{}P{count:09}.lab", since.as_secs(), since.subsec_micros());
            let mut file = fs::File::create(maildir.join("tmp").join(&name)).unwrap();
            file.write_all(raw.as_ref()).unwrap();
            file.set_modified(arrival).unwrap();
            fs::rename(maildir.join("tmp").join(&name), maildir.join("new").join(&name)).unwrap();
        }
    }

    /// The user's INBOX, oldest first. It is read from disk, so this works while Dovecot is down.
    pub fn mailbox(&self, user: &str) -> Vec<Received> {
        let maildir = self.maildir(user, "INBOX");
        let files = ["new", "cur"].into_iter().flat_map(|part| fs::read_dir(maildir.join(part))).flatten().flatten();
        let read = |path: PathBuf| Some((path.metadata().ok()?.modified().ok()?, fs::read(path).ok()?));
        let mut mails: Vec<_> = files.filter_map(|file| read(file.path())).collect();
        mails.sort();
        mails.into_iter().map(|(_, raw)| Received { raw }).collect()
    }

    #[track_caller]
    pub fn await_mail(&self, user: &str, count: usize) -> Vec<Received> {
        wait_until(&format!("{user} has {count} mails"), || self.mailbox(user).len() >= count);
        self.mailbox(user)
    }

    /// The owner's mails whose subject starts with `kind`: `ALERT`, `DIGEST`, or "" for all.
    pub fn notices(&self, kind: &str) -> Vec<Received> {
        self.mailbox(OWNER).into_iter().filter(|mail| mail.subject().starts_with(kind)).collect()
    }

    #[track_caller]
    pub fn await_notices(&self, kind: &str, count: usize) -> Vec<Received> {
        wait_until(&format!("the owner has {count} of {kind:?}"), || self.notices(kind).len() >= count);
        self.notices(kind)
    }

    /// Waits until Postfix has delivered all that it has accepted.
    #[track_caller]
    pub fn settle(&self) {
        wait_until("Postfix's queue is empty", || {
            self.shell("find queue/incoming queue/active queue/deferred -type f").is_empty()
        });
    }

    /// The DNS log names each query.
    pub fn log(&self, server: Server) -> String {
        String::from_utf8_lossy(&fs::read(self.file(&format!("{}.log", server.name()))).unwrap_or_default())
            .into_owned()
    }

    /// The address of every RCPT TO on the submission ports, from Postfix's log.
    pub fn submitted_recipients(&self) -> Vec<String> {
        let log = self.log(Server::Postfix);
        let lines = log.lines().filter(|line| line.contains("postfix/submission") && line.contains(": RCPT from "));
        lines.filter_map(|line| Some(line.split_once(" to=<")?.1.split_once("> ")?.0.to_owned())).collect()
    }

    /// Returns once the server listens.
    pub fn start(&self, server: Server) {
        self.control("--start", &server.name());
    }

    pub fn stop(&self, server: Server) {
        self.control("--stop", &server.name());
    }

    /// SIGKILL, which cuts every connection with no goodbye.
    pub fn kill(&self, server: Server) {
        self.control("--kill", &server.name());
    }

    /// SIGSTOP: connections stay open, and get no answer.
    pub fn hang(&self, server: Server) {
        self.control("--hang", &server.name());
    }

    pub fn resume(&self, server: Server) {
        self.control("--resume", &server.name());
    }

    /// Works on a running, hung or stopped server.
    pub fn restart(&self, server: Server) {
        self.control("--restart", &server.name());
    }

    /// Appends lines to the server's main config file, where later ones win, and restarts it.
    pub fn reconfigure(&self, server: Server, lines: &str) {
        let file = self.file(match server {
            Server::Dovecot => "dovecot/dovecot.conf",
            Server::Postfix => "postfix/main.cf",
            Server::Dns => "dnsmasq.conf",
        });
        let mut file = fs::File::options().append(true).open(file).unwrap();
        file.write_all(format!("{lines}\n").as_bytes()).unwrap();
        // Postfix waits while its config looks freshly written.
        file.set_modified(SystemTime::now() - Duration::from_secs(60)).unwrap();
        self.restart(server);
    }

    /// Runs a shell line as root in the lab's folder. `doveadm` and `postconf` act on the lab, and mounts end with it.
    #[track_caller]
    pub fn shell(&self, line: &str) -> String {
        Finished::of(Command::new("bash").args(["-c", line]).current_dir(&self.folder)).ok().stdout
    }

    fn control(&self, action: &str, target: &str) {
        Finished::of(Command::new(project_file("scripts/lab")).args([action, target])).ok();
    }
}

impl Drop for Lab {
    fn drop(&mut self) {
        if std::thread::panicking() {
            for server in [Server::Dovecot, Server::Postfix] {
                print_end(&server.name(), &self.log(server));
            }
        }
    }
}

fn send(mut connection: SmtpConnection, mail_from: &str, to: &str, raw: &[u8]) {
    let from = (!mail_from.is_empty()).then(|| mail_from.parse().unwrap());
    let envelope = Envelope::new(from, vec![to.parse().unwrap()]).unwrap();
    // lettre ends the data with a line end of its own.
    connection.send(&envelope, raw.strip_suffix(b"\r\n").unwrap_or(raw)).unwrap();
    connection.quit().unwrap();
}
