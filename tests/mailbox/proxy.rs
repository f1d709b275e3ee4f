//! Stands in front of Dovecot, to make the faults that Dovecot will not.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::rustls::{ServerConfig, ServerConnection, StreamOwned};

use crate::support::{Home, Lab};

/// What becomes of one command, which a script gets without its tag.
pub enum Act {
    Pass,
    /// Dovecot gets this command in its place.
    Instead(String),
    /// Dovecot's whole answer goes through this.
    Edit(fn(String) -> String),
    /// The answer, in which TAG stands for the tag. Dovecot hears nothing.
    Say(&'static str),
    /// Half of Dovecot's answer, then a closed connection.
    Cut,
    /// Dovecot's answer, at 40 KB a second.
    Drip,
    /// This line for ever, ten times a second.
    Repeat(&'static str),
}

pub struct Proxy {
    commands: Arc<Mutex<Vec<String>>>,
}

impl Proxy {
    /// Points `home`'s account at a new proxy.
    pub fn before(lab: &Lab, home: &Home, script: impl Fn(&str) -> Act + Send + Sync + 'static) -> Self {
        let tls = tls(lab);
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        crate::edit(home, ":993", &format!(":{}", listener.local_addr().unwrap().port()));

        let commands = Arc::new(Mutex::new(Vec::new()));
        let log = commands.clone();
        let script = Arc::new(move |command: &str| {
            log.lock().unwrap().push(command.to_owned());
            script(command)
        });
        std::thread::spawn(move || {
            for client in listener.incoming().flatten() {
                client.set_nodelay(true).unwrap();
                let client = StreamOwned::new(ServerConnection::new(tls.clone()).unwrap(), client);
                let script = script.clone();
                std::thread::spawn(move || relay(BufReader::new(client), &*script));
            }
        });
        Self { commands }
    }

    pub fn commands(&self) -> Vec<String> {
        self.commands.lock().unwrap().clone()
    }

    pub fn count(&self, part: &str) -> usize {
        self.commands().iter().filter(|command| command.contains(part)).count()
    }
}

/// With the lab's certificate.
pub fn tls(lab: &Lab) -> Arc<ServerConfig> {
    let chain = CertificateDer::pem_file_iter(lab.file("server.pem")).unwrap().map(Result::unwrap).collect();
    let key = PrivateKeyDer::from_pem_file(lab.file("server.key")).unwrap();
    let tls = ServerConfig::builder_with_provider(mailmoat::net::crypto_provider());
    let tls = tls.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
    Arc::new(tls.with_single_cert(chain, key).unwrap())
}

fn relay(mut client: BufReader<impl Read + Write>, script: &dyn Fn(&str) -> Act) -> io::Result<()> {
    let mut dovecot = BufReader::new(TcpStream::connect("mx.home.test:143")?);
    let mut line = String::new();
    dovecot.read_line(&mut line)?;
    client.get_mut().write_all(line.as_bytes())?;
    loop {
        line.clear();
        if client.read_line(&mut line)? == 0 {
            return Ok(());
        }
        let (tag, command) = line.trim_end().split_once(' ').unwrap_or(("", line.trim_end()));
        let mut ask = |command: &str| {
            dovecot.get_mut().write_all(format!("{tag} {command}\r\n").as_bytes())?;
            let mut answer = String::new();
            loop {
                let start = answer.len();
                if dovecot.read_line(&mut answer)? == 0 || answer[start..].starts_with(&format!("{tag} ")) {
                    return io::Result::Ok(answer);
                }
            }
        };
        let client = client.get_mut();
        let mut drip = |piece: &[u8]| client.write_all(piece).map(|()| std::thread::sleep(Duration::from_millis(100)));
        let answer = match script(command) {
            Act::Pass => ask(command)?,
            Act::Instead(other) => ask(&other)?,
            Act::Edit(edit) => edit(ask(command)?),
            Act::Say(answer) => answer.replace("TAG", tag),
            Act::Cut => return ask(command).and_then(|answer| drip(&answer.as_bytes()[..answer.len() / 2])),
            Act::Drip => ask(command)?.as_bytes().chunks(4096).try_for_each(drip).map(|()| String::new())?,
            Act::Repeat(line) => loop {
                drip(line.as_bytes())?;
            },
        };
        client.write_all(answer.as_bytes())?;
    }
}
