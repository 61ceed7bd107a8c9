//! HTTPS: where the certificate comes from.

#[cfg(feature = "acme")]
mod acme;
mod files;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use rustls::ServerConfig;
use rustls::crypto::CryptoProvider;
use rustls::server::ResolvesServerCert;
use tokio_rustls::TlsAcceptor;

#[cfg(feature = "acme")]
pub use self::acme::Acme;
pub use self::files::CertificateFiles;
use crate::error::Error;

/// How a server gets its certificate.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Tls {
    /// From two PEM files.
    Files {
        /// The certificate, and then those that vouch for it.
        certificate: PathBuf,
        /// Its private key.
        key: PathBuf,
    },
    /// From a certificate authority, which also renews it.
    #[cfg(feature = "acme")]
    Acme(Acme),
}

/// A source of certificates that has been checked.
pub enum Certificates {
    Files(CertificateFiles),
    #[cfg(feature = "acme")]
    Acme(Acme, PathBuf),
}

impl Certificates {
    #[cfg_attr(not(feature = "acme"), expect(unused_variables))]
    pub fn open(tls: &Tls, data: &Path) -> Result<Self, Error> {
        Ok(match tls {
            Tls::Files { certificate, key } => {
                Self::Files(CertificateFiles::open(certificate, key)?)
            }
            #[cfg(feature = "acme")]
            Tls::Acme(acme) => Self::Acme(acme.clone(), acme::make_folder(data)?),
        })
    }

    pub fn files(&self) -> Option<&CertificateFiles> {
        match self {
            Self::Files(files) => Some(files),
            #[cfg(feature = "acme")]
            Self::Acme(..) => None,
        }
    }

    /// With the work that keeps the certificate fresh.
    pub fn start(self) -> (TlsAcceptor, BoxFuture<'static, ()>) {
        match self {
            Self::Files(files) => (acceptor(files.resolver(), &[]), std::future::pending().boxed()),
            #[cfg(feature = "acme")]
            Self::Acme(acme, folder) => acme.start(folder),
        }
    }
}

/// Named here, since an embedder's build may have several.
#[expect(deprecated, reason = "the provider with post-quantum key exchange is far slower to build")]
fn provider() -> Arc<CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

fn acceptor(resolver: Arc<dyn ResolvesServerCert>, other_protocols: &[&[u8]]) -> TlsAcceptor {
    let mut config = ServerConfig::builder_with_provider(provider())
        .with_safe_default_protocol_versions()
        .expect("the provider supports them")
        .with_no_client_auth()
        .with_cert_resolver(resolver);
    config.alpn_protocols = vec![b"http/1.1".to_vec(), b"http/1.0".to_vec()];
    config.alpn_protocols.extend(other_protocols.iter().map(|name| name.to_vec()));
    Arc::new(config).into()
}
