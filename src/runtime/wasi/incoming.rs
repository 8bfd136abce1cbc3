//! The `wasi:http/incoming-handler` export.

use std::pin::pin;

use futures_channel::mpsc::unbounded;
use futures_util::StreamExt;
use futures_util::future::{OptionFuture, join, pending, select};
use http::Response;
use http::header::CONTENT_TYPE;
use wasi::http::types::{IncomingRequest, ResponseOutparam};
use wstd::http::request::try_from_incoming;
use wstd::http::server::Responder;

use super::background::Background;
use super::client::{from_wasi, to_wasi};
use super::setup::{config, ports};
use super::state::sweep_if_due;
use crate::mcp::TaskQueue;
use crate::outbound::header_text;
use crate::ports::Body;
use crate::web::Site;

struct Handler;

wasi::http::proxy::export!(Handler);

thread_local! {
    // The site is kept for hosts that reuse an instance.
    static SITE: std::rc::Rc<Site> = {
        let config = config();
        let ports = ports(config.as_ref().ok());
        Site::new(config, ports).into()
    };
}

impl wasi::exports::http::incoming_handler::Guest for Handler {
    fn handle(request: IncomingRequest, response: ResponseOutparam) {
        let responder = Responder::new(response);
        let request = match try_from_incoming(request) {
            Ok(request) => request.map(from_wasi),
            Err(error) => return responder.fail(error),
        };
        let site = SITE.with(Clone::clone);
        wstd::runtime::block_on(async {
            let (tasks, finish_tasks) = TaskQueue::channel();
            let respond = async {
                let response = site.handle_cancellable(request, tasks).await;
                let (response, events) = read_events_ahead(response);
                // This fails only when the client has gone, and dropping `events` then cancels the call.
                let send = responder.respond(response.map(to_wasi));
                select(pin!(send), pin!(join(events, pending::<()>()))).await;
            };
            join(respond, finish_tasks).await;
            if let Some(background) = site.server().and_then(|server| Background::of(server)) {
                background.finish_woken().await;
            }
        });
        sweep_if_due();
    }
}

/// Returns the response, and a future that fills its body if that is an event stream.
///
/// Such a body runs the call, which must go on while an event is being written. If a reply to the
/// call is ready and nothing takes it, `poll` returns at once each time, and the host never gets the
/// turn that it needs to finish the write.
fn read_events_ahead(mut response: Response<Body>) -> (Response<Body>, impl Future) {
    let content_type = header_text(response.headers(), CONTENT_TYPE).unwrap_or_default();
    let fill = content_type.starts_with("text/event-stream").then(|| {
        let (sender, events) = unbounded();
        let body = std::mem::replace(response.body_mut(), Body::Stream(events.boxed_local()));
        body.into_stream().for_each(move |event| {
            let _ = sender.unbounded_send(event);
            async {}
        })
    });
    (response, OptionFuture::from(fill))
}
