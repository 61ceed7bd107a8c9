//! The flags that name a database, and a zone in it.

use std::net::SocketAddr;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use hyper::Uri;
use roost_host::zones::{Database, Zone};

const VARIABLE: &str = "ROOST_DATABASE";

/// The flag's database, or else the environment's, which keeps its password out of process lists.
pub fn database(flag: Option<&str>) -> Result<Database> {
    let url = flag.map(String::from).or_else(|| std::env::var(VARIABLE).ok());
    Ok(Database::new(&url.with_context(|| format!("a zone needs --database URL, or {VARIABLE}"))?)?)
}

#[derive(clap::Args)]
pub struct ZoneFlags {
    /// Be the zone of this name, and share players with the other zones in the database
    #[arg(long, value_name = "NAME", help_heading = "Zones")]
    pub zone: Option<String>,
    /// The zones' PostgreSQL, as postgres://USER:PASSWORD@HOST/NAME [default: $ROOST_DATABASE]
    #[arg(long, value_name = "URL", requires = "zone", help_heading = "Zones")]
    pub database: Option<String>,
    /// The address of this zone's web page, to which others send players [default: that of --listen]
    #[arg(long, value_name = "URL", requires = "zone", value_parser = parse_page, help_heading = "Zones")]
    public_url: Option<String>,
    /// How long this zone keeps its players while it cannot reach the database [default: 15]
    #[arg(long, value_name = "SECONDS", requires = "zone", help_heading = "Zones")]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=300))]
    lease: Option<u64>,
}

impl ZoneFlags {
    pub fn database(&self) -> Result<Option<Database>> {
        self.zone.as_ref().map(|_| database(self.database.as_deref())).transpose()
    }

    /// `page` is the address of the web page, as seen from this machine.
    pub fn zone(&self, address: SocketAddr, page: &str) -> Result<Option<Zone>> {
        let Some((name, database)) = self.zone.as_ref().zip(self.database()?) else {
            return Ok(None);
        };
        if self.public_url.is_none() && address.ip().is_unspecified() {
            bail!(
                "other zones need this one's address; add --public-url, as players would type it"
            );
        }
        let mut zone = Zone::new(database, name, self.public_url.as_deref().unwrap_or(page))?;
        zone.lease = self.lease.map_or(zone.lease, Duration::from_secs);
        Ok(Some(zone))
    }
}

/// Ends it with a slash, since the page finds its files beside itself.
fn parse_page(text: &str) -> Result<String, &'static str> {
    let is_page = |url: &Uri| {
        matches!(url.scheme_str(), Some("http" | "https")) && !text.contains(['?', '#', '@'])
    };
    let url = text
        .parse()
        .ok()
        .filter(is_page)
        .ok_or("write it as https://HOST/ or http://HOST:PORT/")?;
    Ok(format!("{}/", url.to_string().trim_end_matches('/')))
}
