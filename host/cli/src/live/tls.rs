//! The flags that turn on HTTPS.

use std::path::PathBuf;

use roost_server::{Acme, Tls};

#[derive(clap::Args)]
#[command(next_help_heading = "HTTPS")]
pub struct TlsFlags {
    /// Serve HTTPS with the certificate in this PEM file. SIGHUP reads it and its key again
    #[arg(long, value_name = "FILE", requires = "tls_key")]
    tls_cert: Option<PathBuf>,
    /// The PEM file with that certificate's private key
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
    /// Serve HTTPS with a certificate for this name, got and renewed by itself. Port 443 of the name
    /// must reach this server. This agrees to the certificate authority's terms of service
    #[arg(long, value_name = "DOMAIN", conflicts_with = "tls_cert", value_parser = parse_domain)]
    pub acme: Option<String>,
    /// The certificate authority to ask [default: Let's Encrypt]
    #[arg(long, value_name = "URL", requires = "acme")]
    acme_directory: Option<String>,
    /// Where the certificate authority may write to you
    #[arg(long, value_name = "ADDRESS", requires = "acme")]
    acme_email: Option<String>,
}

impl TlsFlags {
    pub fn choice(&self) -> Option<Tls> {
        if let Some((certificate, key)) = self.tls_cert.clone().zip(self.tls_key.clone()) {
            return Some(Tls::Files { certificate, key });
        }
        let mut acme = Acme::new(self.acme.clone()?);
        acme.directory = self.acme_directory.clone().unwrap_or(acme.directory);
        acme.email = self.acme_email.clone();
        Some(Tls::Acme(acme))
    }
}

fn parse_domain(text: &str) -> Result<String, &'static str> {
    match rustls::pki_types::DnsName::try_from(text) {
        Ok(_) => Ok(text.trim_end_matches('.').to_ascii_lowercase()),
        Err(_) => Err("write the name alone, such as play.example.com"),
    }
}
