//! The listening socket.

mod instances;

use std::convert::Infallible;
use std::io;
use std::net::{SocketAddr, ToSocketAddrs};
use std::pin::pin;
use std::process::ExitCode;
use std::time::Duration;

use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use tokio::net::TcpListener;
use tokio::time::{sleep, timeout};
use wasmtime::Result;
use wasmtime::error::Context;

use self::instances::Instances;
use crate::sandbox::Sandbox;

/// How long a stop waits for calls under way. Docker kills a process after ten seconds.
const GRACE: Duration = Duration::from_secs(8);
/// How long a connection may go without sending a request's headers. Reverse proxies keep an idle
/// connection for up to two minutes, and a request is lost if we close it first.
const IDLE_CONNECTION: Duration = Duration::from_secs(130);
const PAUSE_AFTER_FAILED_ACCEPT: Duration = Duration::from_millis(100);

pub(crate) fn parse_address(text: &str) -> Result<SocketAddr, String> {
    let addresses = text.trim().to_socket_addrs().ok();
    addresses
        .and_then(|addresses| addresses.min_by_key(SocketAddr::is_ipv6))
        .ok_or_else(|| "expected a host and a port, such as 127.0.0.1:8080".into())
}

/// Serves until the process is told to stop.
pub(crate) async fn serve(sandbox: Sandbox, address: SocketAddr) -> Result<ExitCode> {
    let mut stop = pin!(stop_signal()?);
    let listener = TcpListener::bind(address)
        .await
        .with_context(|| format!("cannot listen on {address}"))?;
    eprintln!("Listening on http://{}/api/mcp", listener.local_addr()?);

    let instances = Instances::new(sandbox);
    tokio::spawn(instances.clone().resume_work());
    let connections = GracefulShutdown::new();
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new())
        .header_read_timeout(IDLE_CONNECTION);
    loop {
        let accepted = tokio::select! {
            accepted = listener.accept() => accepted,
            () = &mut stop => break,
        };
        let Ok((socket, _)) = accepted else {
            // Most likely out of file descriptors, which other connections will give back.
            sleep(PAUSE_AFTER_FAILED_ACCEPT).await;
            continue;
        };
        // This fails only on a socket that is already closed, which the first read reports.
        _ = socket.set_nodelay(true);
        let instances = instances.clone();
        let service = service_fn(move |request| {
            let instances = instances.clone();
            async move { Ok::<_, Infallible>(instances.respond(request).await) }
        });
        tokio::spawn(connections.watch(http.serve_connection(TokioIo::new(socket), service)));
    }

    drop(listener);
    let finished = async {
        connections.shutdown().await;
        instances.all_idle().await;
    };
    _ = timeout(GRACE, finished).await;
    Ok(ExitCode::SUCCESS)
}

#[cfg(unix)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(windows)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { _ = interrupt.recv().await })
}
