//! The limits that the program sets itself.

use std::time::{Duration, Instant};

use host_tests::harness::{MCP_TOKEN, Server, modern, patiently};
use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use super::*;

async fn serving(abs: &Abs) -> Server {
    let launch = abs.launch_on(Runtime::ProgramHttp, abs.account("user"));
    launch.start().await
}

async fn sending(server: &Server, bytes: &str) -> TcpStream {
    let address = server.origin().unwrap().trim_start_matches("http://");
    let mut socket = TcpStream::connect(address).await.unwrap();
    // A server that refuses may close the connection first.
    socket.write_all(bytes.as_bytes()).await.ok();
    socket
}

async fn status_from(socket: &mut TcpStream) -> u16 {
    let mut start = [0; "HTTP/1.1 200".len()];
    let read = patiently("a status", socket.read_exact(&mut start)).await;
    read.unwrap();
    str::from_utf8(&start[9..]).unwrap().parse().unwrap()
}

#[tokio::test]
async fn the_513th_request_at_once_is_told_to_try_again() {
    let server = serving(&mocked().await).await;
    // The server asks for the body once an instance has taken the request.
    let head = format!(
        "POST /api/mcp HTTP/1.1\r\nhost: 127.0.0.1\r\nauthorization: Bearer {MCP_TOKEN}\r\n\
         content-type: application/json\r\ncontent-length: 2\r\nexpect: 100-continue\r\n\r\n"
    );
    let mut held = Vec::new();
    for _ in 0..512 {
        let mut socket = sending(&server, &head).await;
        assert_eq!(status_from(&mut socket).await, 100);
        held.push(socket);
    }
    let (http, ping) = (server.http(), modern(1, "tools/list", json!({})));
    let refused = http.post(&ping).await;
    assert_eq!(refused.status(), 503);
    assert_eq!(refused.headers()["retry-after"], "1");
    drop(held);
    let recovers = async { while http.post(&ping).await.status() != 200 {} };
    patiently("a free instance", recovers).await;
}

#[tokio::test]
async fn a_request_may_have_100_headers() {
    let server = serving(&mocked().await).await;
    for (count, status) in [(100, 200), (101, 431)] {
        let others = String::from_iter((1..count).map(|n| format!("x-{n}: a\r\n")));
        let request = format!("GET / HTTP/1.1\r\nhost: 127.0.0.1\r\n{others}\r\n");
        let mut socket = sending(&server, &request).await;
        assert_eq!(status_from(&mut socket).await, status);
    }
}

#[tokio::test]
async fn a_silent_connection_is_closed_after_130_seconds() {
    if !is_long_run() {
        return;
    }
    let server = serving(&mocked().await).await;
    let (started, mut rest) = (Instant::now(), Vec::new());
    let mut socket = sending(&server, "GET / HT").await;
    let closed = tokio::time::timeout(Duration::from_secs(250), socket.read_to_end(&mut rest));
    assert!(closed.await.is_ok());
    assert!(started.elapsed() >= Duration::from_secs(130));
}

/// Linux ignores a connection to a port whose queue is full, as a firewall would.
#[cfg(target_os = "linux")]
#[tokio::test]
async fn connecting_is_given_up_before_the_deadline_of_the_exchange() {
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let listener = socket.listen(0).unwrap();
    let address = listener.local_addr().unwrap();
    let _queued = TcpStream::connect(address).await.unwrap();
    let launch = capped(&mocked().await).set("AUDIOBOOKSHELF_URL", &format!("http://{address}"));
    let failure = launch.connect().await.refused("get_me", json!({})).await;
    assert_eq!(failure.code, "unreachable", "{}", failure.message);
}
