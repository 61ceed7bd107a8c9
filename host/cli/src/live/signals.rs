//! The signals that stop a server, or have it read its certificate again.

use std::io;

use roost_server::CertificateFiles;

/// Ready when the server is to stop. It listens from this call on, so that a signal is not missed
/// while the server starts.
#[cfg(unix)]
pub fn stop(certificate: Option<CertificateFiles>) -> io::Result<impl Future<Output = ()> + use<>> {
    use std::io::IsTerminal;

    use tokio::signal::unix::{SignalKind, signal};
    let (mut terminate, mut interrupt) =
        (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    let (mut hangup, had_terminal) = (signal(SignalKind::hangup())?, io::stdin().is_terminal());
    let terminal_lost = async move {
        loop {
            hangup.recv().await;
            // With no terminal to lose, as under `nohup`, a hang-up stops nothing.
            if had_terminal && (certificate.is_none() || !io::stdin().is_terminal()) {
                return;
            }
            match certificate.as_ref().map(CertificateFiles::reload) {
                Some(Ok(())) => tracing::info!("read the certificate again"),
                Some(Err(error)) => tracing::error!("{error}; the old certificate stays"),
                None => {}
            }
        }
    };
    Ok(async move {
        tokio::select! {
            () = terminal_lost => {}
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(not(unix))]
pub fn stop(_: Option<CertificateFiles>) -> io::Result<impl Future<Output = ()> + use<>> {
    Ok(async { _ = tokio::signal::ctrl_c().await })
}
