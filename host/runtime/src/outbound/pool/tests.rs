use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::mpsc::{Receiver, channel};
use std::thread;

use super::*;
use crate::outbound::tls;

/// A server that answers the first `answers` requests on each connection, and hangs up on the
/// next. It reports each request as its connection's number and its method.
fn server(answers: usize) -> (String, Receiver<(usize, String)>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/", listener.local_addr().unwrap());
    let (report, requests) = channel();
    thread::spawn(move || {
        for (connection, socket) in listener.incoming().enumerate() {
            let socket = socket.unwrap();
            let mut lines = BufReader::new(&socket).lines().map_while(Result::ok);
            for count in 0..=answers {
                let head = Vec::from_iter(lines.by_ref().take_while(|line| !line.is_empty()));
                let Some((method, _)) = head.first().and_then(|line| line.split_once(' ')) else {
                    break;
                };
                report.send((connection, method.to_owned())).unwrap();
                if count < answers {
                    (&socket).write_all(b"HTTP/1.1 204 \r\n\r\n").unwrap();
                }
            }
        }
    });
    (url, requests)
}

fn direct() -> Pool {
    Pool::new(tls::unused(), None)
}

async fn send(pool: &Pool, method: Method, url: &str) -> Result<u16, Error> {
    let request = Request::builder().method(method).uri(url);
    let response = pool.send(request.body(WasiBody::default()).unwrap()).await;
    // Lets the connection's own task put it back in the pool.
    tokio::task::yield_now().await;
    Ok(response?.status().as_u16())
}

fn seen(requests: &Receiver<(usize, String)>) -> Vec<String> {
    let describe = |(connection, method)| format!("{method} on {connection}");
    requests.try_iter().map(describe).collect()
}

#[tokio::test]
async fn a_get_that_loses_a_kept_connection_is_sent_again() {
    let (url, requests) = server(1);
    let pool = direct();
    for _ in 0..2 {
        assert_eq!(send(&pool, Method::GET, &url).await.unwrap(), 204);
    }
    assert_eq!(seen(&requests), ["GET on 0", "GET on 0", "GET on 1"]);
}

#[tokio::test]
async fn a_write_that_loses_a_kept_connection_is_not_sent_again() {
    for method in [Method::POST, Method::PATCH, Method::DELETE] {
        let (url, requests) = server(1);
        let pool = direct();
        send(&pool, Method::GET, &url).await.unwrap();
        let outcome = send(&pool, method.clone(), &url).await;
        assert!(matches!(outcome, Err(Error::ConnectionTerminated)));
        assert_eq!(seen(&requests), ["GET on 0", &format!("{method} on 0")]);
    }
}

#[tokio::test]
async fn a_get_is_sent_again_only_once() {
    let (url, requests) = server(0);
    let outcome = send(&direct(), Method::GET, &url).await;
    assert!(matches!(outcome, Err(Error::ConnectionTerminated)));
    assert_eq!(seen(&requests), ["GET on 0", "GET on 1"]);
}

#[tokio::test]
async fn a_port_that_nothing_listens_on_is_a_refused_connection() {
    // Bound, so that nothing else takes the port, but not listening.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let url = format!("http://{}/", socket.local_addr().unwrap());
    let outcome = send(&direct(), Method::POST, &url).await;
    assert!(matches!(outcome, Err(Error::ConnectionRefused)));
}

#[tokio::test]
async fn a_name_that_cannot_exist_is_a_dns_error() {
    // A label holds 63 bytes, so the resolver refuses this one without asking any server.
    let url = format!("http://{}.invalid/", "a".repeat(64));
    let outcome = send(&direct(), Method::POST, &url).await;
    assert!(matches!(outcome, Err(Error::DnsError { .. })));
}

#[tokio::test]
async fn https_to_a_plain_server_is_a_tls_error() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("https://{}/", listener.local_addr().unwrap());
    thread::spawn(move || {
        let (mut socket, _) = listener.accept().unwrap();
        socket.write_all(b"HTTP/1.1 400 \r\n\r\n").unwrap();
        socket.read_to_end(&mut Vec::new())
    });
    let outcome = send(&direct(), Method::POST, &url).await;
    assert!(matches!(outcome, Err(Error::TlsProtocolError)));
}
