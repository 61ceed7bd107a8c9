//! Getting and renewing a certificate by ACME, with the challenge that needs no port but the server's own.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use futures_util::future::BoxFuture;
use futures_util::{FutureExt, StreamExt};
use rustls::{ClientConfig, RootCertStore};
use rustls_acme::acme::{ACME_TLS_ALPN_NAME, LETS_ENCRYPT_PRODUCTION_DIRECTORY};
use rustls_acme::caches::DirCache;
use rustls_acme::{AcmeConfig, EventOk};
use tokio_rustls::TlsAcceptor;

use crate::error::Error;

/// A certificate to ask for. Asking agrees to the authority's terms of service.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Acme {
    /// The name at whose port 443 the authority will find this server.
    pub domain: String,
    /// The URL of the authority's directory.
    pub directory: String,
    /// Where the authority may write to the operator.
    pub email: Option<String>,
}

impl Acme {
    /// From Let's Encrypt.
    pub fn new(domain: impl Into<String>) -> Self {
        let directory = LETS_ENCRYPT_PRODUCTION_DIRECTORY.into();
        Self { domain: domain.into(), directory, email: None }
    }

    pub(super) fn start(self, folder: PathBuf) -> (TlsAcceptor, BoxFuture<'static, ()>) {
        let Self { domain, directory, email } = self;
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
        let client = ClientConfig::builder_with_provider(super::provider())
            .with_safe_default_protocol_versions()
            .expect("the provider supports them")
            .with_root_certificates(roots)
            .with_no_client_auth();
        let mut events = AcmeConfig::new_with_client_config([&domain], Arc::new(client))
            .directory(directory)
            .contact(email.map(|email| format!("mailto:{email}")))
            .cache(DirCache::new(folder))
            .state();
        let acceptor = super::acceptor(events.resolver(), &[ACME_TLS_ALPN_NAME]);
        let renew = async move {
            while let Some(event) = events.next().await {
                match event {
                    Ok(EventOk::DeployedNewCert) => {
                        tracing::info!("got a certificate for {domain}")
                    }
                    Ok(EventOk::DeployedCachedCert) => {
                        tracing::info!("using the stored certificate for {domain}");
                    }
                    Ok(_) => {}
                    Err(error) => tracing::error!(
                        "cannot get or keep a certificate for {domain}, and will try again: {}; \
                         check that port 443 of that name reaches this server",
                        error.to_string().escape_debug()
                    ),
                }
            }
        };
        (acceptor, renew.boxed())
    }
}

/// The keys in it are for their owner alone, and the library writes them as any other file.
pub fn make_folder(data: &Path) -> Result<PathBuf, Error> {
    let (path, mut builder) = (data.join("acme"), std::fs::DirBuilder::new());
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    match builder.recursive(true).create(&path) {
        Ok(()) => Ok(path),
        Err(cause) => Err(Error::File { path, cause }),
    }
}
