//! A write whose HTTP request is dropped, as it is when the client leaves.

use std::cell::RefCell;
use std::rc::Rc;

use futures_channel::oneshot;
use futures_executor::block_on;
use futures_util::future::{LocalBoxFuture, pending};
use futures_util::{FutureExt, StreamExt, TryFutureExt};
use http::{Method, Request, Response};
use jiff::Timestamp;
use serde_json::json;

use crate::mcp::TaskQueue;
use crate::mcp::tests::{TOKEN, world};
use crate::ports::{Body, Clock, TransportError};
use crate::testing::ScriptedHttp;
use crate::web::Site;

/// No deadline ever passes.
struct StoppedClock(Timestamp);

impl Clock for StoppedClock {
    fn now(&self) -> Timestamp {
        self.0
    }

    fn sleep(&self, _: std::time::Duration) -> LocalBoxFuture<'static, ()> {
        pending().boxed_local()
    }
}

#[test]
fn a_dropped_request_stops_a_write_only_before_its_first_change() {
    for (slow_method, expected_writes) in [(Method::GET, 0), (Method::PATCH, 2)] {
        let (config, mut test, _) = world();
        let (release, released) = oneshot::channel::<()>();
        let (released, writes) = (released.shared(), Rc::new(RefCell::new(0)));
        let counted = writes.clone();
        test.ports.clock = Rc::new(StoppedClock(test.clock.now()));
        test.ports.http = Rc::new(ScriptedHttp(move |request: Request<Body>| {
            let text = if request.method() == Method::PATCH {
                *counted.borrow_mut() += 1;
                "OK".into()
            } else {
                // One record that passes for the book, its library and its finished progress.
                json!({
                    "id": "b", "libraryId": "l", "libraryItemId": "b", "mediaType": "book", "name": "Books",
                    "media": {"duration": 1000, "metadata": {"title": "Emma"}}, "folders": [],
                    "isFinished": true, "currentTime": 250, "duration": 1000, "startedAt": 1,
                }).to_string()
            };
            if request.method() != slow_method {
                return Ok(Response::new(text.into()));
            }
            let late = released
                .clone()
                .map_ok(|()| text.into())
                .map_err(|_| TransportError::Interrupted);
            Ok(Response::new(Body::Stream(
                late.into_stream().boxed_local(),
            )))
        }));
        let book = "00000000-0000-4000-8000-000000000000";
        let arguments = json!({"library_item_id": book, "is_finished": false, "current_time": 250});
        let params = json!({"name": "set_media_progress", "arguments": arguments});
        let call = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params});
        let request = Request::post("http://127.0.0.1/api/mcp")
            .header("authorization", format!("Bearer {TOKEN}"))
            .header("content-type", "application/json")
            .body(call.to_string().into());

        let site = Site::new(Ok(config), test.ports);
        let (begun, finish) = TaskQueue::channel();
        let response = site.handle_cancellable(request.unwrap(), begun);
        assert!(
            response.now_or_never().is_none(),
            "the call was not under way"
        );
        release.send(()).unwrap();
        block_on(finish);
        assert_eq!(*writes.borrow(), expected_writes);
    }
}
