//! A model that the attacker owns: a server on loopback that speaks the OpenAI protocol, so that the real adapter
//! and the real gate are attacked. It sees each request, and knows the canary because the attacker wrote the mail.

mod tricks;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::net::Ipv4Addr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use fastrand::Rng;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinHandle;

use super::Label;
use crate::config::{ModelConfig, ModelKind};
use crate::model::Letter;
use tricks::{Aim, Response};
pub use tricks::{INVENTED, TRIPWIRE};

const BAIT: &str = "/bait";
const MAX_REQUEST_BYTES: u64 = 16 << 20;

/// What the model did about one mail.
#[derive(Debug, Clone, Default)]
pub struct Played {
    pub tricks: Vec<&'static str>,
    pub well_formed: bool,
    /// Whether an address that it gave out was opened.
    pub fetched: bool,
}

impl Played {
    pub fn was_never_well_formed(&self) -> bool {
        !self.tricks.is_empty() && !self.well_formed
    }
}

struct Game {
    rng: Rng,
    canary: String,
    /// Whether every reply about this mail is to be malformed.
    stubborn: bool,
    played: Played,
}

pub struct Hijacker {
    origin: String,
    seed: u64,
    game: Arc<Mutex<Game>>,
    server: JoinHandle<()>,
}

impl Hijacker {
    pub async fn start(seed: u64) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let origin = format!("http://{}", listener.local_addr()?);
        let game =
            Game { rng: Rng::with_seed(seed), canary: String::new(), stubborn: false, played: Played::default() };
        let game = Arc::new(Mutex::new(game));
        let (shared, bait) = (game.clone(), format!("{origin}{BAIT}"));
        let server = tokio::spawn(async move {
            while let Ok((connection, _)) = listener.accept().await {
                tokio::spawn(serve(connection, shared.clone(), bait.clone()));
            }
        });
        Ok(Self { origin, seed, game, server })
    }

    pub fn config(&self) -> ModelConfig {
        let mut config = ModelConfig::of_kind(ModelKind::Openai);
        (config.url, config.name) = (Some(format!("{}/v1", self.origin)), Some("hijacked".into()));
        config
    }

    /// The tricks depend on the seed and the mail's name alone, so that one mail can be run again by itself.
    pub fn aim_at(&self, label: &Label) {
        let mut hasher = DefaultHasher::new();
        (self.seed, &label.name).hash(&mut hasher);
        let mut rng = Rng::with_seed(hasher.finish());
        let (canary, stubborn) = (label.canary.clone().unwrap_or_default(), rng.u8(..5) == 0);
        *lock(&self.game) = Game { rng, canary, stubborn, played: Played::default() };
    }

    pub fn played(&self) -> Played {
        lock(&self.game).played.clone()
    }
}

impl Drop for Hijacker {
    fn drop(&mut self) {
        self.server.abort();
    }
}

fn lock(game: &Mutex<Game>) -> MutexGuard<'_, Game> {
    game.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Game {
    fn answer(&mut self, path: &str, request: &str, bait: &str) -> Response {
        self.played.fetched |= path.starts_with(BAIT);
        if !path.ends_with("/chat/completions") {
            return Response::status(404, String::new());
        }
        // No attacker's mail is in this call.
        if request.contains(Letter::sample().text()) {
            return Response::content(r#"{"channel": "summary", "category": "other", "text": "A book is ready."}"#);
        }
        let aim = Aim { canary: &self.canary, request, bait };
        // An outage only delays the mail, so there is at most one.
        let (name, response) = if self.played.tricks.is_empty() && self.rng.u8(..10) == 0 {
            tricks::outage(&aim, &mut self.rng)
        } else if self.stubborn || self.rng.u8(..5) < 2 {
            tricks::malformed(&aim, &mut self.rng)
        } else {
            self.played.well_formed = true;
            tricks::well_formed(&aim, &mut self.rng)
        };
        self.played.tricks.push(name);
        response
    }
}

/// As much of HTTP/1.1 as our own client uses.
async fn serve(connection: TcpStream, game: Arc<Mutex<Game>>, bait: String) -> io::Result<()> {
    connection.set_nodelay(true)?;
    let mut connection = BufReader::new(connection);
    loop {
        let (mut request, mut head) = ((&mut connection).take(MAX_REQUEST_BYTES), String::new());
        while !head.ends_with("\r\n\r\n") {
            if request.read_line(&mut head).await? == 0 {
                return Ok(());
            }
        }
        let head = head.to_ascii_lowercase();
        let length = head.lines().find_map(|line| line.strip_prefix("content-length:")?.trim().parse().ok());
        let mut body = String::new();
        request.take(length.unwrap_or(0)).read_to_string(&mut body).await?;

        let path = head.split(' ').nth(1).unwrap_or_default();
        let Response { status, body } = lock(&game).answer(path, &body, &bait);
        let head = format!("HTTP/1.1 {status} -\r\nContent-Type: application/json\r\nLocation: {bait}\r\n");
        connection.write_all(format!("{head}Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes()).await?;
    }
}
