//! A certificate and its key in files, which can be read again while the server runs.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::RwLock;
use rustls::pki_types::pem::{self, PemObject};
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::{ClientHello, ResolvesServerCert};
use rustls::sign::CertifiedKey;

use crate::error::Error;

/// The files of [`Tls::Files`](super::Tls::Files), and what a server last read from them.
#[derive(Clone, Debug)]
pub struct CertificateFiles {
    certificate: PathBuf,
    key: PathBuf,
    current: Arc<Current>,
}

#[derive(Debug)]
struct Current(RwLock<Arc<CertifiedKey>>);

impl ResolvesServerCert for Current {
    fn resolve(&self, _: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        Some(self.0.read().clone())
    }
}

impl CertificateFiles {
    pub(super) fn open(certificate: &Path, key: &Path) -> Result<Self, Error> {
        let current = Arc::new(Current(RwLock::new(read(certificate, key)?)));
        Ok(Self { certificate: certificate.into(), key: key.into(), current })
    }

    pub(super) fn resolver(&self) -> Arc<dyn ResolvesServerCert> {
        self.current.clone()
    }

    /// Uses what the files now hold for new connections. If that fails, the old certificate stays.
    pub fn reload(&self) -> Result<(), Error> {
        let fresh = read(&self.certificate, &self.key)?;
        *self.current.0.write() = fresh;
        Ok(())
    }
}

fn read(certificate: &Path, key: &Path) -> Result<Arc<CertifiedKey>, Error> {
    let chain = CertificateDer::pem_file_iter(certificate)
        .and_then(Iterator::collect::<Result<Vec<_>, _>>)
        .and_then(|chain| if chain.is_empty() { Err(pem::Error::NoItemsFound) } else { Ok(chain) })
        .map_err(unreadable(certificate, "a certificate, such as fullchain.pem"))?;
    let secret = PrivateKeyDer::from_pem_file(key)
        .map_err(unreadable(key, "a private key without a passphrase, such as privkey.pem"))?;
    CertifiedKey::from_der(chain, secret, &super::provider()).map(Arc::new).map_err(|cause| {
        let cause = format!("it does not go with {}: {cause}", certificate.display());
        Error::Certificate { path: key.into(), cause }
    })
}

fn unreadable(path: &Path, wanted: &str) -> impl Fn(pem::Error) -> Error {
    move |cause| Error::Certificate {
        path: path.into(),
        cause: format!("{cause}; give a PEM file with {wanted}"),
    }
}
