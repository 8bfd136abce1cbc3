//! The `wasi:http/incoming-handler` export.

use futures_util::future::join;
use wasi::http::types::{IncomingRequest, ResponseOutparam};
use wstd::http::request::try_from_incoming;
use wstd::http::server::Responder;

use super::background::Background;
use super::client::{from_wasi, to_wasi};
use super::setup::{config, ports};
use super::state::sweep_if_due;
use crate::mcp::TaskQueue;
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
                // This fails only when the client has gone.
                let _ = responder.respond(response.map(to_wasi)).await;
            };
            join(respond, finish_tasks).await;
            if let Some(background) = site.server().and_then(|server| Background::of(server)) {
                background.finish_woken().await;
            }
        });
        sweep_if_due();
    }
}
