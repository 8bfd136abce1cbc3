//! What Audiobookshelf answers: lenient records, the tools that work with them, covers, sessions,
//! and the diagnosis of a failure.
//!
//! The first line is `TOOL ARGUMENTS`. Then each `FIELD=JSON` changes that field in every recorded
//! reply. A line without `=` is the end of a path, and all that follows is the reply there.

use audiobookshelf_mcp::abs::api::auth::AuthClient;
use audiobookshelf_mcp::config::Secret;
use audiobookshelf_mcp::ports::Clock;
use audiobookshelf_mcp::testing::TestPorts;
use futures_executor::block_on;

use crate::world::{API_KEY, Conversation, Wire, assert_no_secret, config, first_line, recorded};

pub(crate) fn check(input: &[u8]) {
    let (call, mut rest) = first_line(input);
    let mut edits = Vec::new();
    let path_end = loop {
        let line;
        (line, rest) = first_line(rest);
        let line = String::from_utf8_lossy(line).into_owned();
        let Some((field, json)) = line.split_once('=') else {
            break line;
        };
        edits.push((field.into(), json.parse().unwrap_or_else(|_| json.into())));
    };
    if path_end == "/login" {
        return sign_in(Wire::parse(rest));
    }
    let mut reply = Wire::parse(rest);
    // A proxy may echo the request. The input itself does not have to spell the key for that.
    if let Ok(text) = str::from_utf8(&reply.body) {
        reply.body = text.replace("$KEY", API_KEY).into();
    }
    let mut conversation = Conversation::start(move |request| {
        if !path_end.is_empty() && request.uri().path().ends_with(&path_end) {
            return reply.response();
        }
        recorded::answer(&request, &edits)
    });
    conversation.call(&String::from_utf8_lossy(call));
    assert_no_secret(&conversation.into_output(), input);
}

fn sign_in(reply: Wire) {
    let test = TestPorts::new(move |_| Ok(reply.response()));
    let sessions = AuthClient::new(test.ports, config().upstream.unwrap());
    if let Ok(Some((_, session))) = block_on(sessions.log_in("ann", &Secret::new("password"))) {
        let now = test.clock.now();
        assert!(session.needs_renewal(now) || !session.has_expired(now));
        drop(block_on(sessions.renew(&session)));
    }
}
