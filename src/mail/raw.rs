//! A mail as it arrived. Nothing in it is trusted.

use std::sync::Arc;

use jiff::Timestamp;

#[derive(Clone)]
pub struct RawMail {
    bytes: Arc<Vec<u8>>,
    arrived: Timestamp,
    full_size: u64,
    is_old: bool,
}

impl RawMail {
    /// A whole mail with CRLF line ends.
    pub fn new(bytes: Vec<u8>, arrived: Timestamp) -> Self {
        Self::start_of(bytes, 0, arrived)
    }

    /// The first `bytes` of a mail of `full_size` bytes.
    pub fn start_of(bytes: Vec<u8>, full_size: u64, arrived: Timestamp) -> Self {
        Self { full_size: full_size.max(bytes.len() as u64), bytes: Arc::new(bytes), arrived, is_old: false }
    }

    /// Marks a mail that is read long after it arrived, when DNS may no longer say what it said then.
    pub fn old(self) -> Self {
        Self { is_old: true, ..self }
    }

    pub fn is_old(&self) -> bool {
        self.is_old
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn arrived(&self) -> Timestamp {
        self.arrived
    }

    pub fn full_size(&self) -> u64 {
        self.full_size
    }

    /// Whether the end is missing: the mail is over the size limit, or the server would not hand it over.
    pub fn is_cut(&self) -> bool {
        self.full_size > self.bytes.len() as u64
    }
}
