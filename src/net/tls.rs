//! Decides whether a server's certificate counts.

use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock};

use tokio_rustls::rustls::client::WebPkiServerVerifier;
use tokio_rustls::rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use tokio_rustls::rustls::crypto::{self, CryptoProvider};
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use tokio_rustls::rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme,
};

use super::Failure;
use crate::config::{Fingerprint, Trust};

pub fn crypto_provider() -> Arc<CryptoProvider> {
    Arc::new(crypto::aws_lc_rs::default_provider())
}

/// Passes a certificate that is pinned, or that one of the authorities vouches for.
#[derive(Debug)]
pub struct CertificateCheck {
    pins: Vec<Fingerprint>,
    private: Option<Arc<WebPkiServerVerifier>>,
    asks_system: bool,
    provider: Arc<CryptoProvider>,
    last_shown: Mutex<Option<Fingerprint>>,
}

impl CertificateCheck {
    pub fn new(trust: &Trust) -> Result<Self, Failure> {
        let provider = crypto_provider();
        let (pins, private) = match trust {
            Trust::System => (Vec::new(), None),
            Trust::Pin(pin) => (vec![*pin], None),
            Trust::CaFile(path) => {
                // A server may show the file's certificate itself, which path building refuses if it has CA=true.
                let (certificates, authority) = read_authority(path, &provider)?;
                (certificates, Some(authority))
            }
        };
        Ok(Self { pins, private, asks_system: *trust == Trust::System, provider, last_shown: Mutex::new(None) })
    }

    pub fn with_system_roots(self) -> Self {
        Self { asks_system: true, ..self }
    }

    pub fn client_config(self: &Arc<Self>) -> Result<ClientConfig, Failure> {
        let builder = ClientConfig::builder_with_provider(self.provider.clone())
            .with_safe_default_protocol_versions()
            .map_err(|error| Failure::Setup(format!("TLS is not available: {error}")))?;
        Ok(builder.dangerous().with_custom_certificate_verifier(self.clone()).with_no_client_auth())
    }

    /// The certificate of the last handshake.
    pub fn last_shown(&self) -> Option<Fingerprint> {
        *self.last_shown.lock().ok()?
    }

    fn algorithms(&self) -> crypto::WebPkiSupportedAlgorithms {
        self.provider.signature_verification_algorithms
    }

    /// Reading the system's roots takes longer than the rest of start-up, so it waits for the first use.
    fn system(&self) -> Result<&'static rustls_platform_verifier::Verifier, Error> {
        static SYSTEM: OnceLock<Option<rustls_platform_verifier::Verifier>> = OnceLock::new();
        let system = SYSTEM.get_or_init(|| rustls_platform_verifier::Verifier::new(self.provider.clone()).ok());
        system.as_ref().ok_or(CertificateError::UnknownIssuer.into())
    }
}

fn read_authority(
    path: &Path,
    provider: &Arc<CryptoProvider>,
) -> Result<(Vec<Fingerprint>, Arc<WebPkiServerVerifier>), Failure> {
    let fault = |why: &dyn std::fmt::Display| {
        Failure::Setup(format!("cannot use ca_file {}: {why}. It must hold certificates as PEM.", path.display()))
    };
    let text = std::fs::read(path).map_err(|error| fault(&error))?;
    let certificates: Vec<_> = CertificateDer::pem_slice_iter(text.trim_prefix(b"\xef\xbb\xbf"))
        .collect::<Result<_, _>>()
        .map_err(|_| fault(&"it is damaged"))?;
    let pins = certificates.iter().map(|certificate| Fingerprint::of(certificate)).collect();
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(certificates);
    let authority = WebPkiServerVerifier::builder_with_provider(Arc::new(roots), provider.clone()).build();
    Ok((pins, authority.map_err(|_| fault(&"there is no certificate in it"))?))
}

impl ServerCertVerifier for CertificateCheck {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        chain: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let shown = Fingerprint::of(certificate);
        if let Ok(mut last) = self.last_shown.lock() {
            *last = Some(shown);
        }
        if self.pins.contains(&shown) {
            return Ok(ServerCertVerified::assertion());
        }
        let ask =
            |authority: &dyn ServerCertVerifier| authority.verify_server_cert(certificate, chain, name, ocsp, now);
        match self.private.as_deref().map_or(Err(CertificateError::UnknownIssuer.into()), |private| ask(private)) {
            Err(_) if self.asks_system => ask(self.system()?),
            verdict => verdict,
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        crypto::verify_tls12_signature(message, certificate, signature, &self.algorithms())
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        crypto::verify_tls13_signature(message, certificate, signature, &self.algorithms())
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms().supported_schemes()
    }
}

/// Why a certificate did not count, and the next step.
pub fn explain(error: &CertificateError, trust: &Trust, shown: Option<Fingerprint>) -> String {
    use CertificateError::*;
    let shown = shown.map_or_default(|shown| shown.to_string());
    match (error, trust) {
        (_, Trust::Pin(_)) => {
            format!("is not the pinned one. If you know why it changed, set `pin_sha256 = \"{shown}\"`.")
        }
        (Expired | ExpiredContext { .. } | NotValidYet | NotValidYetContext { .. }, _) => {
            "has expired or is not valid yet. Renew it, or correct this machine's clock.".into()
        }
        (NotValidForName | NotValidForNameContext { .. }, _) => {
            "is made out to another name. Use the host name that is in the certificate.".into()
        }
        (_, Trust::CaFile(path)) => format!("is not issued by the CA in {}. Check `ca_file`.", path.display()),
        (_, Trust::System) => format!(
            "is not from a CA that this system trusts. For a private CA, set `ca_file`. \
             For a self-signed certificate, compare its SHA-256 and set `pin_sha256 = \"{shown}\"`."
        ),
    }
}
