//! Opens an encrypted connection, and gives every step on it a deadline.

use std::io::{self, ErrorKind};
use std::net::SocketAddr;
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::task::{Context, Poll, ready};
use std::time::Duration;

use futures_util::future::select_ok;
use lettre::transport::smtp::client::AsyncTokioStream;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;
use tokio::time::{sleep, timeout};
use tokio_rustls::client::TlsStream;
use tokio_rustls::rustls::pki_types::ServerName;
use tokio_rustls::{TlsConnector, rustls};

use super::tls::{self, CertificateCheck};
use super::{Failure, server_words, starttls};
use crate::config::{Fingerprint, Server, ServerUrl};

/// Less than this within one deadline is a trickle of keepalives, not progress.
const PROGRESS_BYTES: usize = 2048;
/// The head start of each of a host's addresses over the next, so that broken IPv6 costs little (RFC 8305).
const HEAD_START: Duration = Duration::from_millis(250);

/// Connects to one server.
pub struct Client(pub Server);

impl Client {
    /// The next thing to read from the stream is the server's greeting.
    pub async fn connect(&self) -> Result<Stream, Failure> {
        self.connect_with(&Arc::new(CertificateCheck::new(&self.0.trust)?)).await
    }

    /// The certificate that the server shows, if it does not count. Nothing is sent over the connection.
    pub async fn untrusted_certificate(&self) -> Option<Fingerprint> {
        let verifier = Arc::new(CertificateCheck::new(&self.0.trust).ok()?);
        self.connect_with(&verifier).await.err().and(verifier.last_shown())
    }

    async fn connect_with(&self, verifier: &Arc<CertificateCheck>) -> Result<Stream, Failure> {
        let Server { url, patience, .. } = &self.0;
        let name = ServerName::try_from(url.host.clone())
            .map_err(|_| Failure::Setup(format!("{url} has no valid host name. Correct it in the config.")))?;
        let connector = TlsConnector::from(Arc::new(verifier.client_config()?));
        let deadline = Deadline { moved: Arc::default(), patience: *patience, url: url.clone() };

        let mut tcp = deadline.bound(dial(url)).await?.map_err(|error| {
            Failure::Unreachable(format!(
                "cannot connect to {url}: {error}. Check the host and port, and that the server is running."
            ))
        })?;
        let secure = async {
            tcp.set_nodelay(true)?;
            if url.starttls {
                starttls::negotiate(&mut tcp, url.protocol).await?;
            }
            connector.connect(name, tcp).await
        };
        let silent = |failure| match url.port {
            993 | 465 if url.starttls => Failure::Setup(format!(
                "{url} sent no greeting. That port starts with TLS: write imaps:// or smtps://."
            )),
            _ => failure,
        };
        let tls = deadline.bound(secure).await.map_err(silent)?.map_err(|error| self.explain(&error, verifier))?;
        Ok(Stream { tls, unread: if url.starttls { starttls::greeting(url.protocol) } else { b"" }, deadline })
    }

    /// All of these are worth another try soon: no password has left, and a captive portal looks the same.
    fn explain(&self, error: &io::Error, verifier: &CertificateCheck) -> Failure {
        Failure::Unreachable(match error.get_ref().and_then(|inner| inner.downcast_ref()) {
            Some(rustls::Error::InvalidCertificate(why)) => {
                format!("the certificate of {self} {}", tls::explain(why, &self.0.trust, verifier.last_shown()))
            }
            Some(rustls::Error::InvalidMessage(_)) => {
                format!("{self} does not start with TLS. For a STARTTLS port, write imap:// or smtp://.")
            }
            Some(other) => format!("TLS with {self} failed: {other}. The server must offer TLS 1.2 or later."),
            None if error.kind() == ErrorKind::Unsupported => format!(
                "{self} did not agree to STARTTLS, so it got no password. Switch TLS on there, or use its TLS port."
            ),
            None => format!(
                "{self} broke off before TLS was set up: {}. Check the port, and the server's log.",
                server_words(&error.to_string(), None)
            ),
        })
    }
}

impl std::fmt::Display for Client {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.url.fmt(f)
    }
}

async fn dial(url: &ServerUrl) -> io::Result<TcpStream> {
    let addresses = tokio::net::lookup_host((url.host.as_str(), url.port)).await?;
    let try_in_turn = |(address, turn): (SocketAddr, u32)| {
        Box::pin(async move {
            if turn > 0 && !address.ip().is_loopback() {
                sleep(HEAD_START * turn).await;
            }
            TcpStream::connect(address).await
        })
    };
    let attempts: Vec<_> = addresses.zip(0..).map(try_in_turn).collect();
    if attempts.is_empty() {
        return Err(ErrorKind::NotFound.into());
    }
    Ok(select_ok(attempts).await?.0)
}

/// The deadline of one connection's steps. It moves on while data does, so a slow download is no time-out.
#[derive(Debug, Clone)]
pub struct Deadline {
    moved: Arc<AtomicUsize>,
    patience: Duration,
    url: ServerUrl,
}

impl Deadline {
    pub async fn bound<T>(&self, step: impl Future<Output = T>) -> Result<T, Failure> {
        const LOOKS: u32 = 4;
        let mut step = pin!(step);
        let mut idle_looks = 0;
        self.moved.store(0, Relaxed);
        while idle_looks < LOOKS {
            if let Ok(outcome) = timeout(self.patience / LOOKS, &mut step).await {
                return Ok(outcome);
            }
            idle_looks += 1;
            if self.moved.load(Relaxed) >= PROGRESS_BYTES {
                self.moved.store(0, Relaxed);
                idle_looks = 0;
            }
        }
        Err(Failure::Unreachable(format!(
            "{} did not answer within {} s. Check the server and the network, or raise `timeout_seconds`.",
            self.url,
            self.patience.as_secs()
        )))
    }

    pub fn relaxed(&self, factor: u32) -> Self {
        Self { patience: self.patience * factor, ..self.clone() }
    }

    pub fn url(&self) -> &ServerUrl {
        &self.url
    }
}

#[derive(Debug)]
pub struct Stream {
    tls: TlsStream<TcpStream>,
    unread: &'static [u8],
    deadline: Deadline,
}

impl Stream {
    pub fn deadline(&self) -> Deadline {
        self.deadline.clone()
    }
}

impl AsyncRead for Stream {
    fn poll_read(mut self: Pin<&mut Self>, cx: &mut Context<'_>, buf: &mut ReadBuf<'_>) -> Poll<io::Result<()>> {
        if !self.unread.is_empty() {
            return Pin::new(&mut self.unread).poll_read(cx, buf);
        }
        let before = buf.filled().len();
        if Pin::new(&mut self.tls).poll_read(cx, buf)?.is_pending() {
            // Postfix holds its greeting back until its session ticket is acknowledged, which Linux delays by 40 ms.
            let _ = self.tls.get_ref().0.set_quickack(true);
            return Poll::Pending;
        }
        self.deadline.moved.fetch_add(buf.filled().len() - before, Relaxed);
        Poll::Ready(Ok(()))
    }
}

impl AsyncWrite for Stream {
    fn poll_write(mut self: Pin<&mut Self>, cx: &mut Context<'_>, buf: &[u8]) -> Poll<io::Result<usize>> {
        let written = ready!(Pin::new(&mut self.tls).poll_write(cx, buf))?;
        self.deadline.moved.fetch_add(written, Relaxed);
        Poll::Ready(Ok(written))
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.tls).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.tls).poll_shutdown(cx)
    }
}

impl AsyncTokioStream for Stream {
    fn peer_addr(&self) -> io::Result<SocketAddr> {
        self.tls.get_ref().0.peer_addr()
    }
}
